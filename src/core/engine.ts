import type { Clock } from '../base/clock.ts';
import { CountersignError } from '../base/errors.ts';
import { timeOrderedId } from '../base/ids.ts';
import type { Limits } from '../base/limits.ts';
import type { Log } from '../base/log.ts';
import { type Context, harmless } from './context.ts';
import type { Policy } from './model/policy-port.ts';
import { type ApprovalRecord, canTellAsker, dueAt, isOver, isPending } from './model/record.ts';
import type { AuditEntry, Store } from './model/store-port.ts';
import type { Request } from './operations/intake.ts';
import { cancel, type SubmitOptions, type Submitted, submit } from './operations/submit.ts';
import { Feed } from './runtime/feed.ts';
import { Maintenance } from './runtime/maintenance.ts';
import { Surfaces } from './runtime/surfaces.ts';
import { Waiters, type WaitLimits } from './runtime/waiters.ts';
import { isVisibleTo, notFound, type Visibility } from './steps/lifecycle.ts';

export interface EngineOptions {
  store: Store;
  clock: Clock;
  log: Log;
  policy: Policy;
  limits: Limits;
  newId?(): string;
  /** Gets a copy of each audit entry that this process writes. */
  onAudit?(entry: AuditEntry): unknown;
}

/** The core of one process: it ties the steps, which only touch the store, to those who wait and listen here. */
export class Engine {
  readonly context: Context;
  readonly feed: Feed;
  readonly surfaces: Surfaces;
  readonly #lookListeners: (() => void)[] = [];
  /** The unsettled requests that this process awaits, as the feed last told of them. */
  readonly #awaited = new Map<string, ApprovalRecord>();
  #running?: { maintenance: Maintenance; waiters: Waiters };

  constructor({ onAudit, ...options }: EngineOptions) {
    this.context = {
      ...options,
      newId: options.newId ?? (() => timeOrderedId(options.clock.now())),
      narrowers: new Map(),
      lastWatchedAt: (id) => this.#running?.waiters.lastWatchedAt(id),
      committed: (entries, record) => {
        if (onAudit) for (const entry of entries) harmless(options.log, 'The audit sink', () => onAudit({ ...entry }));
        const due = record && dueAt(record);
        if (due !== undefined) this.#running?.maintenance.expect(due);
        this.feed.committed(entries, record);
      },
    };
    this.feed = new Feed(this.context);
    this.surfaces = new Surfaces(this.context);
    this.feed.subscribe((change) => {
      const { record } = change;
      if (!record) return;
      const { narrowers } = this.context;
      this.#trackAwaited(change.entry, record);
      if (isOver(record)) narrowers.delete(record.id);
      // The next in that session may be a request that only this process can judge.
      if (!change.local && !isPending(record) && narrowers.size > 0)
        this.#running?.maintenance.advance(record.ask.keys.session);
      this.#running?.waiters.changed(record);
      this.surfaces.changed(change, record);
    });
    options.store.onForeignWrite(() => this.#running?.maintenance.look());
  }

  async start(): Promise<void> {
    const { context } = this;
    if (this.#running) return;
    const process = context.newId();
    const maintenance = new Maintenance(context, this.feed, process, {
      onLook: () => {
        for (const listener of this.#lookListeners) listener();
      },
      onReturn: () => this.surfaces.reattach(),
    });
    this.#running = { maintenance, waiters: new Waiters(context) };
    context.run = { process, startedAt: context.clock.now() };
    await maintenance.start();
  }

  /** Cancels the requests that this process awaits. All others go on waiting in the store. */
  async stop(): Promise<void> {
    const running = this.#running;
    if (!running || !this.context.run) return;
    this.context.run = undefined;
    await running.maintenance.stop().catch((error) => {
      this.context.log.warn({ err: error }, 'Awaited requests could not be cancelled. The next start will do that');
    });
    await running.waiters.stop();
    this.#awaited.clear();
    this.surfaces.suspendAll();
    this.#running = undefined;
  }

  /** Calls back when the store has changed, at most about once a second unless another process says so. */
  onLook(listener: () => void): void {
    this.#lookListeners.push(listener);
  }

  /** Asks, then waits within the limits. */
  async ask(request: Request, options: WaitLimits & Pick<SubmitOptions, 'claim'>): Promise<Submitted> {
    const waiters = this.#waiters();
    this.surfaces.announce(request);
    let waiting: Promise<ApprovalRecord> | undefined;
    const submitted = await submit(this.context, request, {
      claim: options.claim,
      signal: request.awaited ? options.signal : undefined,
      onStored: (record) => {
        waiting = waiters.wait(record, options);
      },
    });
    return { ...submitted, record: (await waiting) ?? submitted.record };
  }

  async get(id: string, sees: Visibility, limits: WaitLimits): Promise<ApprovalRecord> {
    const waiters = this.#waiters();
    // A change may land while the record is being read.
    let changed: ApprovalRecord | undefined;
    const unsubscribe = this.feed.subscribe(({ record }) => {
      if (record?.id === id) changed = record;
    });
    try {
      const read = this.#awaited.get(id) ?? (await this.context.store.approval(id));
      if (!isVisibleTo(sees, read)) throw notFound();
      return waiters.wait(changed && !canTellAsker(read) ? changed : read, limits);
    } finally {
      unsubscribe();
    }
  }

  cancel(id: string, sees: Visibility): Promise<ApprovalRecord> {
    return cancel(this.context, id, sees);
  }

  #trackAwaited({ event }: AuditEntry, record: ApprovalRecord): void {
    const { id, ask } = record;
    const isNew = event === 'requested' && ask.process !== undefined && ask.process === this.context.run?.process;
    if (!isPending(record)) this.#awaited.delete(id);
    else if (isNew || this.#awaited.has(id)) this.#awaited.set(id, record);
  }

  #waiters(): Waiters {
    if (this.#running && this.context.run) return this.#running.waiters;
    throw new CountersignError('unavailable', 'The approval service is stopped.');
  }
}
