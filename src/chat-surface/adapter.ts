import type { Log } from '../base/log.ts';
import type { Attachment, Message } from './message.ts';

export type { Log } from '../base/log.ts';
export type { Attachment, Block, Button, Message, Span } from './message.ts';

/** A group, channel, topic, thread or DM. For a thread, `chatId` is its parent. */
export interface Address {
  chatId: string;
  threadId?: string;
}

/** A chat, or the bot's DM with one person, which on Telegram may have topics. */
export type Destination = Address | { userId: string; threadId?: string };

/** A message that the platform holds, in the terms that an edit needs. */
export interface Posted {
  chatId: string;
  messageId: string;
}

/** The `ref` of a note that replies to this message. A message's id is unique only within its chat. */
export function replyRef({ chatId, messageId }: Posted): string {
  return `${chatId}:${messageId}`;
}

/** What became of a call to the platform. The message names the cause and the fix, and never holds a token. */
export class PlatformError extends Error {
  override readonly name = 'PlatformError';
  /**
   * `passing`: not done, try again. `unknown`: it may have been done. `lasting`: a person must act.
   * `credentials`: the token or the app's set-up is refused.
   */
  readonly kind: 'passing' | 'unknown' | 'lasting' | 'credentials';
  readonly retryAfterMs?: number;
  /** The chat's new id, if it has moved. */
  readonly movedTo?: string;

  constructor(kind: PlatformError['kind'], message: string, details: { retryAfterMs?: number; movedTo?: string } = {}) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = details.retryAfterMs;
    this.movedTo = details.movedTo;
  }
}

/** Something that a person did. Bots and anonymous stand-ins are never passed on. */
export interface Act {
  user: { userId: string; name?: string };
  chat: Address;
  /** The chat is this person's DM with the bot. */
  direct: boolean;
}

export interface TextPrompt {
  /** Shaped like a button's data. */
  id: string;
  /** At most 24 characters. */
  title: string;
  /** At most 45 characters. */
  label: string;
  /**
   * The text to start from, at most `MAX_INITIAL_CHARS` long and one that sanitising leaves alone. Where a platform
   * cannot fill it in, it is shown to be copied.
   */
  initial?: string;
}

/** What Slack's modal holds. The other platforms take more. */
export const MAX_INITIAL_CHARS = 3000;

/** The surface ends every tap with exactly one of `answer` and `promptText`, after one `defer` if it is slow. */
export interface Tap extends Act {
  data: string;
  /** Absent when the platform does not say which message was tapped. */
  message?: Posted;
  /** The platform itself says that this message has this button, whatever the tapper's client claims. */
  vouched?: boolean;
  /** Keeps the tap answerable past the platform's deadline. */
  defer(): Promise<void>;
  /**
   * Acknowledges the tap. The text is ours, 200 characters at most, and only the tapper sees it. `toastOnly`: the card
   * is about to say the same, so a platform whose answers are messages shows nothing.
   */
  answer(text?: string, options?: { toastOnly?: boolean }): Promise<void>;
  /** Acknowledges the tap and asks for a text. Resolves to the `ref` that the note will carry. */
  promptText(prompt: TextPrompt): Promise<string>;
}

/** A text that a person typed into a modal of ours, or as a reply to a message of ours. */
export interface Note extends Omit<Act, 'chat' | 'direct'> {
  ref: string;
  text: string;
  /** Acknowledges the note with a text of ours, as privately as the platform allows. */
  answer(text: string): Promise<void>;
}

export interface Command extends Act {
  /** In lower case, without a slash or the bot's name. A bare or unknown subcommand is passed on as `help`. */
  name: string;
  argument: string;
  /** Keeps the command answerable past the platform's deadline. */
  defer(): Promise<void>;
  /** Answers without buttons, as privately as the platform allows. Called once. */
  reply(message: Message): Promise<void>;
}

export interface Kept {
  id: number;
  text: string;
}

/** Where an adapter keeps, through a crash, what it has taken from the platform and must hold back from a user's bot. */
export interface Backlog {
  keep(kept: Kept): Promise<void>;
  drop(id: number): Promise<void>;
  /** Takes over what processes that have ended still kept, in the order of the ids. */
  adopt(): Promise<Kept[]>;
}

/** Handlers never reject. An adapter does not let one event wait for another's handler. */
export interface AdapterEvents {
  readonly backlog?: Backlog;
  tap(tap: Tap): Promise<void>;
  command(command: Command): Promise<void>;
  /** Resolves to false if no prompt or question of ours has this `ref`: the text is then an ordinary message. */
  note(note: Note): Promise<boolean>;
  activity(act: Act): Promise<void>;
  moved(fromChatId: string, toChatId: string): Promise<void>;
}

export interface MenuEntry {
  name: string;
  description: string;
  directOnly: boolean;
  /** The name of its one argument. */
  argument?: string;
}

export interface Account {
  /** The bot's user id. */
  selfId: string;
  name: string;
  /** A link that opens a DM with the bot, or invites it to a server. */
  link?: string;
}

export interface Health {
  connected: boolean;
  /** Why not, and what to do. */
  problem?: string;
}

export interface Finding {
  problem: string;
  fix: string;
}

/** A rate limit: `burst` calls at once, then one each `everyMs`. Calls that name one key share it. */
export interface Pace {
  key: string;
  burst: number;
  everyMs: number;
}

/** What the card's builder must know of a platform. */
export interface Format {
  /** Whether the platform takes this message and shows all of it, measured as it would be sent. */
  fits(message: Message): boolean;
  /** Whether this sanitised foreign text would be drawn other than it is. */
  alters(text: string): boolean;
  /** A reply to one of our messages arrives with no further set-up, so a card may invite one. */
  readonly takesReplies?: boolean;
}

/**
 * One bot account. An adapter knows its platform's wire format and nothing about approvals. Each call makes one
 * attempt within a deadline, and fails only with a `PlatformError`. Retries and pacing belong to the surface.
 */
export interface Adapter extends Format {
  readonly platform: string;
  /** It rides on the user's own bot, which it neither starts nor stops. */
  readonly attached: boolean;
  /** A thread can also be named by its own id alone, as a chat. */
  readonly threadsAreChats?: boolean;
  /** How this platform's people type one of our commands, such as `/pending`. */
  spell(command: string): string;
  pace(call: 'send' | 'edit', to: Destination): Pace[];

  /** Checks the token. Sends and edits work without `listen`. */
  identify(): Promise<Account>;
  /**
   * Starts receiving, registers the menu, and from then on stays connected by itself. Resolves once connected or
   * after the first failure, and rejects only for `credentials`. It may be called again after `stop`.
   */
  listen(events: AdapterEvents, options: { menu: MenuEntry[]; log: Log }): Promise<void>;
  stop(): Promise<void>;
  health(): Health;

  /** `key` (25 characters at most) is the same when a send is repeated, for platforms that can drop the repeat. */
  send(to: Destination, message: Message, key: string): Promise<Posted>;
  /** Resolves once the file is in the chat. */
  sendFile(to: Destination, file: Attachment, key: string): Promise<void>;
  /** An edit that changes nothing succeeds. It never alerts anyone. */
  edit(posted: Posted, message: Message): Promise<void>;

  /** Fails as `send` would, where the platform can tell without posting. */
  reach(to: Destination): Promise<void>;
  /** Asks whether this person is now in a group that its entry names, such as the `admins` of this chat. */
  isMember?(userId: string, group: string, chat: Address): Promise<boolean>;
  /** Looks for missing scopes and for whatever else would take the bot's taps. Changes nothing. */
  diagnose(): Promise<Finding[]>;
  /** Called synchronously, in the caller's async context, when code in this process starts to await an approval. */
  awaiting?(): void;
}
