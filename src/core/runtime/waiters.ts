import { Alarm } from '../../base/alarm.ts';
import { timeOfDay } from '../../base/clock.ts';
import { CountersignError, messageOf } from '../../base/errors.ts';
import { harmless } from '../../base/log.ts';
import type { Claimant, Context, Waiting } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { canTellAsker, endOf, isPending, notFound } from '../model/record.ts';
import { editAll } from '../operations/change.ts';
import { takeBack } from '../steps/waiting-claims.ts';

export interface WaitLimits {
  /** Default: until it ends. */
  waitMs?: number;
  signal?: AbortSignal;
}

interface Waiter {
  record: ApprovalRecord;
  claimant?: Claimant;
  done(): void;
  fail(error: unknown): void;
}

/** One failed commit is tried again before anyone is told. */
const OVERDUE_MS = 1000;

/** Those who wait on an approval in this process. While they do, an attached request stays alive. */
export class Waiters implements Waiting {
  readonly #context: Context;
  readonly #byId = new Map<string, Set<Waiter>>();
  /** Attached requests that were waited on since the last heartbeat, and the monotonic time when a wait last began or ended. */
  readonly #attached = new Map<string, number>();
  readonly #heartbeat: Alarm;
  readonly #reread: Alarm;
  /** Why deadlines cannot be applied, while that lasts. */
  #fault?: unknown;
  #stopped = false;

  constructor(context: Context) {
    this.#context = context;
    this.#heartbeat = new Alarm(context, 'Keeping attached requests alive', () => this.#storeWatching());
    this.#reread = new Alarm(context, 'Reading the awaited requests again', () => this.#readAll());
  }

  lastWatchedAt(id: string): number | undefined {
    const { clock } = this.#context;
    const at = this.#attached.get(id);
    return this.#byId.has(id) ? clock.now() : at === undefined ? undefined : timeOfDay(clock, at);
  }

  /** The latest to come, whose connection is the likeliest to be alive. */
  claimantOf(id: string): Claimant | undefined {
    let latest: Claimant | undefined;
    for (const { claimant } of this.#byId.get(id) ?? []) latest = claimant ?? latest;
    return latest;
  }

  claimed(id: string, claimant: Claimant): void {
    for (const waiter of this.#byId.get(id) ?? []) if (waiter.claimant === claimant) claimant.took = true;
    if (claimant.took) return;
    const giveUp = (): Promise<void> => editAll(this.#context, [id], (work, draft) => takeBack(work, draft, claimant));
    harmless(this.#context.log, 'Taking back a lease', giveUp);
  }

  /** Resolves with the latest record once its asker can be told, the time is up, or the signal aborts. */
  wait(record: ApprovalRecord, { waitMs, signal }: WaitLimits, claimant?: Claimant): Promise<ApprovalRecord> {
    const { id } = record;
    if (canTellAsker(record) || signal?.aborted || this.#stopped) return Promise.resolve(record);
    if (this.#isStuck(record)) return Promise.reject(this.#stuckError());
    this.#keepAlive(record);
    if (waitMs === 0) return Promise.resolve(record);
    return new Promise((resolve, reject) => {
      const others = this.#byId.get(id) ?? new Set();
      const done = (): void => {
        cancelTimer?.();
        signal?.removeEventListener('abort', done);
        others.delete(waiter);
        if (others.size === 0) this.#byId.delete(id);
        if (isPending(waiter.record)) this.#keepAlive(waiter.record);
        else this.#attached.delete(id);
        resolve(waiter.record);
      };
      const waiter: Waiter = {
        record,
        claimant,
        done,
        fail(error) {
          reject(error);
          done();
        },
      };
      const cancelTimer = waitMs === undefined ? undefined : this.#context.clock.after(waitMs, done);
      signal?.addEventListener('abort', done);
      this.#byId.set(id, others.add(waiter));
    });
  }

  changed(record: ApprovalRecord): void {
    for (const waiter of this.#byId.get(record.id) ?? []) {
      waiter.record = record;
      if (canTellAsker(record)) waiter.done();
    }
  }

  /** While nothing can be stored no request can end, so those who wait past a deadline are told why. */
  sweptWith(fault: unknown): void {
    this.#fault = fault;
    if (fault === undefined) return;
    for (const waiters of this.#byId.values()) {
      for (const waiter of waiters) if (this.#isStuck(waiter.record)) waiter.fail(this.#stuckError());
    }
  }

  /** For when what this process has heard may no longer be so. */
  readAgain(): void {
    this.#reread.ring();
  }

  /** Ends every wait with what is known. */
  async stop(): Promise<void> {
    this.#stopped = true;
    for (const waiters of this.#byId.values()) for (const waiter of waiters) waiter.done();
    await Promise.all([this.#heartbeat.stop(), this.#reread.stop()]);
  }

  #isStuck(record: ApprovalRecord): boolean {
    if (this.#fault === undefined || !isPending(record)) return false;
    return this.#context.clock.now() >= endOf(record) + OVERDUE_MS;
  }

  #stuckError(): CountersignError {
    const message = `The request's time is up, and its ending cannot be stored. ${messageOf(this.#fault)}`;
    return new CountersignError('unavailable', message);
  }

  async #readAll(): Promise<void> {
    for (const [id, waiters] of [...this.#byId]) {
      const record = await this.#context.store.approval(id);
      if (record) this.changed(record);
      else for (const waiter of waiters) waiter.fail(notFound());
    }
  }

  async #storeWatching(): Promise<void> {
    const { graceMs } = this.#context.limits;
    const before = new Map(this.#attached);
    const ended = [...before.keys()].filter((id) => !this.#byId.has(id));
    await editAll(this.#context, [...before.keys()], (_, { id, status }) => {
      if (status.abandonAt === undefined) return;
      status.abandonAt = Math.max(status.abandonAt, (this.lastWatchedAt(id) ?? 0) + graceMs);
    });
    for (const id of ended) {
      if (!this.#byId.has(id) && this.#attached.get(id) === before.get(id)) this.#attached.delete(id);
    }
    if (this.#attached.size > 0) this.#heartbeat.ringIn(graceMs / 3);
  }

  #keepAlive({ id, status }: ApprovalRecord): void {
    if (status.abandonAt === undefined) return;
    const { clock, limits } = this.#context;
    // One that is in the map has a heartbeat coming.
    if (!this.#attached.has(id)) this.#heartbeat.ringAt(status.abandonAt - (limits.graceMs * 2) / 3);
    this.#attached.set(id, clock.monotonic());
  }
}
