import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import type { Address, Destination } from '../../../src/chat-surface/adapter.ts';
import type { FakeKit } from '../fake-kit.ts';
import type { Seen } from '../platform.ts';
import type { Button, Modal } from './blocks.ts';
import { type Drawn, draw } from './draw.ts';
import { Malformed, Refusal } from './refusal.ts';

/** The fake app is installed from the manifest that we ship. */
export const MANIFEST = parse(readFileSync(new URL('../../../deploy/slack-manifest.yaml', import.meta.url), 'utf8'));
export const SELF_ID = 'U0COUNTER';
export const BOT_ID = 'B0COUNTER';
export const APP_ID = 'A0COUNTER';
export const TEAM_ID = 'T0EXAMPLE';
export const USER_GROUP = 'S0MODS';
// An Enterprise Grid member's id starts with W.
export const USERS: [string, string, string, string] = ['U0ANA', 'U0BO', 'W0CY', 'U0DI'];
export const BOT_TOKEN = ['xoxb', '1', '2', 'madeUpBotToken'].join('-');
export const APP_TOKEN = ['xapp', '1', APP_ID, '3', 'madeUpAppToken'].join('-');

export interface Stored {
  chat: Address;
  ts: string;
  seen: Seen;
  drawn: Drawn;
  /** Every button that it has ever had. */
  buttons: Button[];
}

/** What a tap or a command lets the bot do, and what the bot has done with it. */
export interface Interaction {
  userId: string;
  at: number;
  message?: Stored;
  replies: string[];
  modal?: Modal;
}

export const directChat = (userId: string): Address => ({ chatId: `D${userId}` });
export const chatOf = (where: Destination) => ('userId' in where ? directChat(where.userId) : where);

/** The state of one workspace. */
export class Workspace {
  readonly kit: FakeKit;
  readonly scopes = new Set<string>(MANIFEST.oauth_config.scopes.bot);
  readonly revoked = new Set<string>();
  readonly stored = new Map<string, Stored>();
  readonly bySeen = new WeakMap<Seen, Stored>();
  /** By the id that serves as both its trigger id and the end of its response URL. */
  readonly interactions = new Map<string, Interaction>();
  /** What `chat.postEphemeral` showed. */
  readonly whispers: { userId: string; where: Destination; text: string }[] = [];
  userGroup: string[] = [];
  readonly members = new Set<string>(USERS);
  private counter = 0;

  constructor(kit: FakeKit) {
    this.kit = kit;
  }

  nextId(prefix: string) {
    return `${prefix}${++this.counter}`;
  }

  /** Ends in a zero, which is lost if it is ever treated as a number. */
  nextTs() {
    return `${1_798_000_000 + ++this.counter}.000100`;
  }

  /** The place that a `channel` and a `thread_ts` name, if the bot may post there. */
  place(channel: unknown, threadTs: unknown): Destination {
    const chatId = String(channel);
    if (!/^([CG]|D[UW])[A-Z0-9]{2,}$/.test(chatId)) throw new Refusal('channel_not_found');
    if (threadTs !== undefined && !/^\d{10}\.\d{6}$/.test(String(threadTs))) throw new Malformed('invalid_thread_ts');
    const chat = chatId.startsWith('D') ? { userId: chatId.slice(1) } : { chatId };
    const where = threadTs === undefined ? chat : { chatId, threadId: String(threadTs) };
    if (this.kit.isBlocked(chat) || this.kit.isBlocked(where)) {
      throw new Refusal('userId' in chat ? 'user_disabled' : 'not_in_channel');
    }
    return where;
  }

  post(where: Destination, body: Record<string, unknown>): Stored {
    const drawn = draw(body);
    const seen = this.kit.post({
      where,
      payload: payloadOf(body, drawn),
      text: drawn.text,
      buttons: labelsOf(drawn),
      pinged: [...new Set(drawn.pinged)],
      linked: drawn.linked,
    });
    const stored = { chat: chatOf(where), ts: this.nextTs(), seen, drawn, buttons: [...drawn.buttons] };
    this.stored.set(stored.ts, stored);
    this.bySeen.set(seen, stored);
    return stored;
  }

  /** An edit alerts nobody, and one without `blocks` drops them. */
  update(stored: Stored, body: Record<string, unknown>) {
    const drawn = draw(body);
    const isRich = ({ blocks }: Drawn) => blocks.some(({ type }) => type === 'rich_text');
    if (isRich(stored.drawn) && drawn.blocks.length > 0 && !isRich(drawn)) throw new Malformed('block_mismatch');
    stored.drawn = drawn;
    stored.buttons.push(...drawn.buttons);
    Object.assign(stored.seen, {
      payload: payloadOf(body, drawn),
      text: drawn.text,
      buttons: labelsOf(drawn),
      linked: drawn.linked,
      edits: stored.seen.edits + 1,
    });
  }
}

const labelsOf = (drawn: Drawn) => drawn.buttons.map((button) => button.text.text);
const payloadOf = (body: object, { blocks }: Drawn) => ({ ...body, blocks });
