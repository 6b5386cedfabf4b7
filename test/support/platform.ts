import type { Adapter, Address, Destination } from '../../src/chat-surface/adapter.ts';

/** A message as a person in the chat would see it now. The fake keeps this object up to date. */
export interface Seen {
  /** `{ userId }` for a DM. */
  where: Destination;
  /** The visible text, after the platform's own parsing and alterations. Empty for a file. */
  text: string;
  /** Labels of the live buttons. */
  buttons: string[];
  file?: { name: string; content: string };
  /** User ids (or `everyone`) that the send or any edit alerted. */
  pinged: string[];
  /** Whatever the platform would make a link, a preview or a bot command of. */
  linked: string[];
  edits: number;
  /** The body of the last send or edit. */
  payload: unknown;
}

export interface Tapped {
  /** What only the tapper saw. */
  reply?: string;
  /** Present if the bot asked for a text. Resolves to the bot's answer. */
  submitNote?(text: string): Promise<string>;
}

export type Fault =
  | 'rate-limit' // with a wait of one second
  | 'server-error' // not applied
  | 'reset-before'
  | 'reset-after' // applied, but the answer is lost
  | 'refuse' // for good
  | 'hang';

/** A strict loopback stand-in for one platform with one bot. It refuses what the platform refuses. */
export interface FakePlatform {
  platform: 'telegram' | 'slack' | 'discord';
  selfId: string;
  /** The variables that point `serve` at this fake. */
  env: Record<string, string>;
  /** Four people who are in every group and accept DMs. Any other well-formed id works too. */
  users: [string, string, string, string];
  group: Address;
  /** A topic or thread inside `group`. */
  thread: Address;
  otherGroup: Address;
  /** The chat id of the bot's DM with this person. */
  directChat(userId: string): Address;
  /** A new adapter on the real SDK, pointed here. */
  adapter(): Adapter;

  /** Public messages, in order of arrival. */
  messages: Seen[];
  /** Requests that the platform would have refused as malformed. */
  violations: string[];
  /** The command names in the platform's own menu. */
  menu(): string[];
  /** Resolves with the first truthy result, checked now and after each request or socket event. */
  until<T>(check: () => T): Promise<NonNullable<T>>;
  /** Whether a poll or socket of the bot is open. */
  listening(): boolean;

  /**
   * Taps the button whose label ends with `label`, even one that an edit has removed. Resolves once the bot has
   * acknowledged the tap and given its private reply, if it gives one. `fields` are laid over the event.
   */
  tap(
    userId: string,
    message: Seen,
    label: string,
    options?: { name?: string; redeliver?: boolean; in?: Destination; fields?: object },
  ): Promise<Tapped>;
  /** Resolves to the visible text of the bot's answer. */
  command(userId: string, where: Destination, name: string, argument?: string): Promise<string>;
  say(userId: string, where: Destination, text: string, options?: { replyTo?: Seen }): Promise<void>;

  /** A group of people, as a role names it. It starts empty. */
  team: string;
  /** Makes these, and nobody else, the people of `team`. For Telegram they are the admins of `group`. */
  setTeam(userIds: string[]): void;
  /** Takes this person out of every chat, though they can still see its cards. */
  removeMember(userId: string): void;

  /** Refuses every send to this place, as when the bot is blocked or kicked. Returns the undo. */
  block(where: Destination): () => void;
  failNext(call: 'send' | 'file' | 'edit' | 'member', fault: Fault, times?: number): void;
  /** From now on the platform refuses the bot's token. */
  revokeToken(): void;
  /** Ends the bot's poll or socket, or leaves it open and silent. */
  dropConnection(how: 'close' | 'silence'): void;
  close(): Promise<void>;
}
