import type { Account, Adapter } from '../chat-surface/adapter.ts';

/** One secret that a platform's bot needs. */
export interface Token {
  variable: string;
  label: string;
  /** Keeps another platform's token from being sent to this one. Whether a token is good is for its platform to say. */
  shape: RegExp;
  /** Spots this token in another's variable, where `shape` is too loose to tell. */
  strictShape?: RegExp;
  /** The shape, in words. */
  looks: string;
  /** Where it comes from, for a newcomer. */
  steps(): string[] | Promise<string[]>;
  /** The same in a few words, for someone who has set the platform's other token but not this one. */
  ifMissing?: string;
}

/**
 * What the configuration, `init`, `doctor` and `serve` know of a platform. Every entry is loaded wherever a
 * configuration is read, so it imports its adapter, and any package, only once it needs them.
 */
export interface PlatformEntry<Options = unknown> {
  title: string;
  /** What setting it up takes, for someone who is choosing. */
  hint: string;

  /** In the order in which people get them. The last is the bot token, by which the platform says who the bot is. */
  tokens: [...Token[], Token];
  /** Tokens that the platform also issues, and that people paste by mistake. */
  wrongTokens?: { shape: RegExp; problem: string }[];
  urlVariable: string;
  /** Gives the bot's command another name. */
  commandVariable?: string;

  userId: { shape: RegExp; example: string; label: string };
  chatId: { shape: RegExp; example: string };
  /** The groups of people that a role may name, by an example of each. */
  groups: Record<string, RegExp>;

  /** A command of the bot's, as people type it. */
  spell(command: string): string;
  /** What people do with the link to the bot. */
  linkVerb: 'Open' | 'Invite';
  /** How to send the bot `command`, which holds the pairing code. */
  pairing(account: Account, command: string, code: string): string[];
  /** What an owner who has not paired must do before cards reach them. */
  newOwnerNote?: string;

  /** The adapter's options, from the value of each token's variable. */
  options(read: (token: Token) => string, apiUrl: string | undefined, command?: string): Options;
  /** Loads the SDK, and resolves to a function that makes the adapter. */
  load(options: Options): Promise<() => Adapter>;
}
