import { Alarm } from '../../base/alarm.ts';
import type { Context } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { canTellAsker, isPending } from '../model/record.ts';
import { editAll } from '../operations/change.ts';

export interface WaitLimits {
  /** Default: until it ends. */
  waitMs?: number;
  signal?: AbortSignal;
}

interface Waiter {
  record: ApprovalRecord;
  done(): void;
}

/** Those who wait on an approval in this process. While they do, an attached request stays alive. */
export class Waiters {
  readonly #context: Context;
  readonly #byId = new Map<string, Set<Waiter>>();
  /** Attached requests that were waited on since the last heartbeat, and when a wait last began or ended. */
  readonly #attached = new Map<string, number>();
  readonly #heartbeat: Alarm;
  #stopped = false;

  constructor(context: Context) {
    this.#context = context;
    this.#heartbeat = new Alarm(context, 'Keeping attached requests alive', () => this.#storeWatching());
  }

  lastWatchedAt(id: string): number | undefined {
    return this.#byId.has(id) ? this.#context.clock.now() : this.#attached.get(id);
  }

  /** Resolves with the latest record once its asker can be told, the time is up, or the signal aborts. */
  wait(record: ApprovalRecord, { waitMs, signal }: WaitLimits): Promise<ApprovalRecord> {
    const { id } = record;
    if (canTellAsker(record) || signal?.aborted || this.#stopped) return Promise.resolve(record);
    this.#keepAlive(record);
    if (waitMs === 0) return Promise.resolve(record);
    return new Promise((resolve) => {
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
      const waiter: Waiter = { record, done };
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

  /** Ends every wait with what is known. */
  async stop(): Promise<void> {
    this.#stopped = true;
    for (const waiters of this.#byId.values()) for (const waiter of waiters) waiter.done();
    await this.#heartbeat.stop();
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
    this.#attached.set(id, clock.now());
  }
}
