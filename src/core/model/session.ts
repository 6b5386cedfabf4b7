import { HOUR_MS } from '../../base/time-units.ts';
import type { Origin, Scope } from '../../base/types.ts';
import type { ApprovalRecord, TurnEnding } from './format.ts';
import type { Collection } from './store-port.ts';

/** What a coding agent last said of one of its sessions. Its text is masked. */
export interface SessionRecord {
  /** Equal to `keys.session` of its requests. */
  key: string;
  id: string;
  title?: string;
  scope: Scope;
  origin?: Origin;
  /** `stuck`: it asks something at its terminal, for which there is no card. */
  state: 'working' | 'stuck' | 'idle';
  since: number;
  /** When a person last typed a prompt there. */
  typedAt: number;
  /** How many replies from chat it has gone on with in a row. */
  replies?: number;
  /** What to tell at that time, unless the session has moved on. */
  due?: { at: number; ending: TurnEnding; text: string };
  /** The notice whose reply the agent waits for. */
  noticeId?: string;
}

/** A live session, as `/status` and the console list it. */
export interface LiveSession extends Pick<SessionRecord, 'id' | 'title' | 'since'> {
  agent: string;
  project?: string;
  state: SessionRecord['state'] | 'waiting';
  /** While waiting: its oldest open approval, question or notice. */
  waitsFor?: ApprovalRecord;
}

/** An agent that is killed reports no end. */
const SILENT_FOR_MS = 12 * HOUR_MS;

export const SESSIONS: Collection<SessionRecord> = { name: 'session', expiryOf: forgottenAt };

export function forgottenAt({ since }: SessionRecord): number {
  return since + SILENT_FOR_MS;
}

/** Whether the request is the session's own, or a sub-agent's. */
export function isFrom({ key }: Pick<SessionRecord, 'key'>, { ask }: ApprovalRecord): boolean {
  return ask.keys.session === key || ask.keys.parents.includes(key);
}
