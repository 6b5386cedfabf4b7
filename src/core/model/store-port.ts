// What the core needs of a database.

import type { CallOutcome, Decision, Source, State } from '../../base/types.ts';
import type { ApprovalRecord, Keys, Question } from './format.ts';
import type { HistoryReader, HistoryWriter } from './history-port.ts';
import type { QuestionState } from './question.ts';
import type { Presented } from './record.ts';

export type AuditEvent =
  | 'requested'
  | 'pushed'
  | 'pushed-again'
  | 'sent-late'
  | 'escalated'
  | 'voted'
  | 'picked'
  | 'edited'
  | 'settled'
  | 'corrected'
  | 'note-closed'
  | 'claimed'
  | 'released'
  | 'finished'
  | 'discarded'
  | 'grant-issued'
  | 'grant-used'
  | 'grant-revoked'
  | 'lease-issued'
  | 'lease-used'
  | 'lease-revoked'
  | 'paused'
  | 'resumed'
  | 'owner-added'
  | 'owner-removed'
  | 'reloaded'
  | 'trimmed';

/** Metadata only: never a reason, an argument, a fingerprint or a lease's id. */
export interface AuditFields {
  at: number;
  event: AuditEvent;
  /** The correlation id. */
  approvalId?: string;
  tenant?: string;
  agent?: string;
  tool?: string;
  /** Stands in place of `tool` for a request that is no approval. */
  kind?: Question['kind'];
  rule?: string;
  state?: State | QuestionState;
  source?: Source;
  decision?: Decision;
  outcome?: CallOutcome;
  actor?: string;
  /** Who asked: identities, with commas between. */
  requester?: string;
  /** The person whom the event is about, where that is not the actor. */
  subject?: string;
  surface?: string;
  registrant?: string;
  grantId?: string;
  /** Of the rules that a reload brought. */
  digest?: string;
  /** `SEQ:HASH` of the last row that was deleted. */
  checkpoint?: string;
}

export interface AuditEntry extends AuditFields {
  seq: number;
}

/** The audit's rows up to `seq` are deleted, and its chain goes on from `hash`. */
export interface Checkpoint {
  seq: number;
  hash: string;
  at: number;
}

export const CHECKPOINT: Collection<Checkpoint> = { name: 'audit-checkpoint' };

/** Present in a store that was upgraded from format 1. `at`: when `keep` first saw it. */
export const UPGRADED: Collection<{ at?: number }> = { name: 'upgraded' };

/** Present in a copy that `backup` made, until its first start. */
export const BACKUP: Collection<true> = { name: 'backup' };

/** The `lineage` of the database that last held this store. */
export const LINEAGE: Collection<string> = { name: 'lineage' };

/** How the clock stood at the last start or step. Stored deadlines go by that clock. */
export interface ClockMark {
  boot: string;
  /** The time of day less the uptime. It changes only when the clock is set. */
  bootedAt: number;
  at: number;
  auditSeq: number;
  /** The step back that was seen then. */
  backMs: number;
}

export const CLOCK_MARK: Collection<ClockMark> = { name: 'clock' };

/** A kind of small JSON document, such as grants or seats. */
export interface Collection<T> {
  name: string;
  /** Documents are listed by this. */
  groupOf?(document: T): string;
  /** When it may be swept away. Readers still check. */
  expiryOf?(document: T): number | undefined;
}

/** A message that a surface keeps true. Any change to its approval that a person can see makes it due. */
export interface OutboxItem<Body = unknown> {
  id: string;
  approvalId: string;
  /** Only the process that holds this bot account works on it. */
  account: string;
  dueAt?: number;
  body: Body;
}

/** Approvals that were pushed, newest first. */
export interface ShownQuery {
  /** `missed`: open, and some seat did not receive it. */
  which: 'open' | 'missed' | 'settled';
  /** Everywhere, if absent. */
  place?: string;
  beforeSeq?: number;
  limit: number;
}

/** Newest first. */
export interface AskedQuery {
  by: { agent: string } | { session: string };
  state?: State;
  beforeSeq?: number;
  limit: number;
}

export interface Reader {
  readonly history: HistoryReader;
  approval(id: string): Promise<ApprovalRecord | undefined>;
  approvalAt(seq: number): Promise<ApprovalRecord | undefined>;
  shown(query: ShownQuery): Promise<ApprovalRecord[]>;
  /** The unsettled requests of a queue, oldest first. Of a very long one, only its start. */
  queue(key: string): Promise<{ id: string; pushed: boolean }[]>;
  /** The keys of the queues in which a request waits for its card. */
  queuedSessions(): Promise<string[]>;
  /** Their `seq`s. */
  asked(query: AskedQuery): Promise<number[]>;
  /** Oldest first. */
  approvalsAfter(seq: number, limit: number): Promise<ApprovalRecord[]>;
  /** Ids of the approvals that can still change, newest first. */
  live(filter: { turn: string } | { process: string } | 'all'): Promise<string[]>;
  /** Soonest first. */
  soonestDue(limit: number): Promise<{ id: string; dueAt: number }[]>;
  document<T>(collection: Collection<T>, key: string): Promise<T | undefined>;
  /** The whole collection, without a group. */
  documents<T>(collection: Collection<T>, group?: string): Promise<readonly T[]>;
  outboxItem<Body>(id: string): Promise<OutboxItem<Body> | undefined>;
  outboxOf<Body>(approvalId: string): Promise<OutboxItem<Body>[]>;
  /** The items that became due after `after`, soonest first. */
  outboxDue<Body>(account: string, after: { dueAt: number; id: string }, limit: number): Promise<OutboxItem<Body>[]>;
  auditAfter(seq: number, limit: number): Promise<AuditEntry[]>;
  head(): Promise<Head>;
}

/** The one row that every write locks. */
export interface Head {
  /** Rises with each commit. */
  version: number;
  auditSeq: number;
  auditHash: string;
  paused: boolean;
  /** Unsettled requests, by agent. */
  open: Record<string, number>;
}

/** What stands in a new card's way. */
export interface Pressure {
  /** Unsettled requests in the session. */
  inSession: number;
  /** Unsettled identical calls. */
  twins: number;
  /** Whether a person has denied an identical call lately. */
  denied: boolean;
  /** Cards that count toward the cap. While they are fewer than `cap`, it may be any number from theirs to below that. */
  cards: number;
}

/** The part of a transaction that cannot change an approval. */
export interface SurfaceTx extends Reader {
  readonly historyWriter: HistoryWriter;
  put<T>(collection: Collection<T>, key: string, document: T): void;
  remove<T>(collection: Collection<T>, key: string): void;
  putOutbox(item: OutboxItem): void;
  afterCommit(callback: () => void): void;
}

/** Transactions run one after another, across processes too, so a read followed by a write is a compare-and-set. */
export interface Tx extends SurfaceTx {
  readonly paused: boolean;
  /** Differs in a restored dump and after a failover. Absent where the database cannot tell. */
  readonly lineage?: string;
  setPaused(paused: boolean): void;
  openCount(agentKey: string): number;
  approvalOfCall(callKey: string): Promise<ApprovalRecord | undefined>;
  /** Comes before each first push. */
  pressure(request: Presented, since: { pushed: number; denied: number }, cap?: number): Promise<Pressure>;
  /** Fails if the id is taken. */
  insert(record: ApprovalRecord): void;
  /** Writes the status and the presentation; the ask stays as it was. */
  update(record: ApprovalRecord, previous: ApprovalRecord): void;
  /** The one way to change an ask. */
  redact(record: ApprovalRecord): void;
  /** Deletes a request that has ended, with its cards. */
  erase(record: ApprovalRecord): void;
  /** Deletes a page of the oldest rows, if they are within both bounds and intact. Resolves to the last of them. */
  trimAudit(bounds: {
    beforeSeq: number;
    until: number;
  }): Promise<Omit<Checkpoint, 'at'> | { brokenAt: number } | undefined>;
  sweepDocuments(now: number): void;
  /** Replaces each document for which `change` gives one, and has it swept that much earlier. */
  retime<T>(collection: Collection<T>, backMs: number, change: (document: T) => T | undefined): Promise<void>;
  /** Makes the outbox due that much earlier, and dates back the cards and denials that count as `pressure`. */
  retimeRows(since: { pushed: number; denied: number }, backMs: number): void;
  wakeOutbox(approvalId: string, now: number): void;
  audit(fields: AuditFields): AuditEntry;
}

export interface Lock {
  /** False once the database may have given it to someone else. */
  held(): boolean;
  release(): Promise<void>;
}

export interface Store extends Reader {
  /**
   * Resolves once the work is durable. Concurrent calls share a commit, and the work may be run again if a neighbour
   * fails, so it must touch the world only through `afterCommit`. A database fault is a `CountersignError`.
   * `arriving` are the keys of a request that the work may store, which can then be looked up with its neighbours'.
   */
  write<T>(work: (tx: Tx) => Promise<T>, arriving?: Keys): Promise<T>;
  /** Takes a lock that ends with this process, or resolves to undefined if it is taken. */
  lock(name: string, options?: { once?: boolean }): Promise<Lock | undefined>;
  /** Calls back when another process may have written. A lost call loses nothing: look at `head` now and then. */
  onForeignWrite(callback: () => void): void;
  /** Calls back when the database lacks commits that this process has seen, with the audit's length then and now. */
  onLostCommits(callback: (lost: { from: number; to: number }) => void): void;
  /** Notes outside the database how far it has come, so that a later process can tell an older copy. */
  noteProgress(): void;
  close(): Promise<void>;
}
