import { DAY_MS, HOUR_MS, MINUTE_MS } from './time-units.ts';

/** The settable limits. */
export interface Limits {
  waitMs: number;
  presenceMs: number;
  graceMs: number;
  leaseMs: number;
  /** How long a detached request waits, and how long its approval can then be claimed. */
  detachedWaitMs: number;
  detachedLeaseMs: number;
  cards: number;
  perMs: number;
  cooldownMs: number;
  /** Unsettled requests that one agent may have. */
  open: number;
  /** How long a settled request is kept. Unset: for ever. */
  keepMs?: number;
  /** If it is longer: how long the audit is kept, and each request without its facts. */
  keepAuditMs?: number;
  /** How long a coding agent's terminal stays untouched before the end of a turn is told. Unset: it never is. */
  idleMs?: number;
}

const WEEK_MS = 7 * DAY_MS;

export const DEFAULT_LIMITS: Limits = {
  waitMs: 5 * MINUTE_MS,
  presenceMs: 10 * MINUTE_MS,
  graceMs: 30_000,
  leaseMs: 10 * MINUTE_MS,
  detachedWaitMs: WEEK_MS,
  detachedLeaseMs: WEEK_MS,
  cards: 30,
  perMs: 10 * MINUTE_MS,
  cooldownMs: MINUTE_MS,
  open: 200_000,
  idleMs: MINUTE_MS,
};

export const MAX_BODY_BYTES = 4 * 1024 * 1024;
/** A longer shell line is not parsed. */
export const LONGEST_LINE = 131_072;
export const MAX_CONSEQUENCES = 50;
export const MAX_PATCH_CHARS = 1024 * 1024;
export const MAX_DEPTH = 64;
/** Different keys in one body. Parsing more would hold the event loop for too long, and cannot be split up. */
export const MAX_KEYS = 200_000;
export const MAX_QUEUED = 100;
export const MAX_IDENTICAL_OPEN = 3;
/** The requests that can be answered together. */
export const MAX_BATCH = MAX_QUEUED + 1;
/** The arguments that a rule may call editable: their buttons must fit under a card. */
export const MAX_EDITABLE = 7;
export const MAX_EDITS = 20;
export const MAX_EDIT_CHARS = 4096;
export const NOTE_HOLD_MS = MINUTE_MS;
export const HOUR_GRANT_MS = HOUR_MS;
