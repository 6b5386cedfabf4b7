import type { SteadyClock } from '../base/clock.ts';
import { CountersignError } from '../base/errors.ts';
import type { Limits } from '../base/limits.ts';
import type { Log } from '../base/log.ts';
import type { Call, Identity } from '../base/types.ts';
import type { NamedAgent } from './model/agents.ts';
import type { ApprovalRecord, Keys } from './model/format.ts';
import type { DigestKeys } from './model/keyed-digests.ts';
import type { Policy } from './model/policy-port.ts';
import type { StoredSurface } from './model/seats.ts';
import type { AuditEntry, AuditFields, Store, Tx } from './model/store-port.ts';

export type CanAnswer = (who: Identity) => boolean;

/** The claim of a waiting asker. Its call is the raw one that it asked with, and is never stored. */
export interface Claimant {
  claimId: string;
  call: Call;
  /** Set once the lease is durably this asker's. */
  took?: true;
}

/** What a step may know of those who wait in this process. */
export interface Waiting {
  /** When someone last waited on this attached request, if the store may not know of it yet. */
  lastWatchedAt(id: string): number | undefined;
  claimantOf(id: string): Claimant | undefined;
  /** Told when a claimant's lease has been committed. */
  claimed(id: string, claimant: Claimant): void;
}

/** What the parts of the core share. Nothing outside the core sees it. */
export interface Context {
  readonly store: Store;
  readonly clock: SteadyClock;
  readonly log: Log;
  readonly program: string;
  /** Stands for the file that a library program was started from. */
  readonly script?: string;
  readonly digestKeys?: DigestKeys;
  /** Other machines can reach it, so the agent `default` may be anyone. */
  readonly isShared?: boolean;
  newId(): string;
  /** All three are replaced when the configuration is reloaded. */
  policy: Policy;
  limits: Limits;
  agents?: ReadonlyMap<string, NamedAgent>;
  storedSurface?: StoredSurface;
  /** Set while the service runs. It started at that monotonic time. */
  run?: { process: string; startedAt: number };
  /** Set while the requests that were open at a pause are being cancelled. */
  pausing?: Promise<void>;
  /** The `canAnswer` functions of the requests that this process made, by approval id, until each is over. */
  readonly narrowers: Map<string, CanAnswer>;
  /** Set from a start until the last wait has ended. */
  waiting?: Waiting;
  /** Mends what a step must not meet: a clock that was set back, or a store that went back. Nearly always, nothing. */
  beforeStep(work: Work): Promise<void> | undefined;
  needsMending(): boolean;
  /** Told of each commit of this process. */
  committed(entries: AuditEntry[], record?: ApprovalRecord): void;
}

/** One step inside one transaction. Time stands still within it. */
export interface Work {
  readonly context: Context;
  readonly tx: Tx;
  readonly now: number;
}

/** Runs a step. One that returns an error keeps what it wrote, and the error is thrown once that is durable. */
export async function transact<T>(
  context: Context,
  step: (work: Work) => Promise<T | CountersignError>,
  arriving?: Keys,
): Promise<T> {
  const result = await context.store.write((tx) => {
    const work = { context, tx, now: context.clock.now() };
    return context.beforeStep(work)?.then(() => step(work)) ?? step(work);
  }, arriving);
  if (result instanceof CountersignError) throw result;
  return result;
}

/** Does now what the next step would do first. */
export async function mend(context: Context): Promise<void> {
  if (context.needsMending()) await transact(context, async () => {});
}

/** Audits something that is about no approval. */
export function announce({ context, tx, now }: Work, fields: Omit<AuditFields, 'at'>): void {
  const entry = tx.audit({ at: now, ...fields });
  tx.afterCommit(() => context.committed([entry]));
}
