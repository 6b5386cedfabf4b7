// The core's front door: all that the rest of the product may do with an approval. Each method hands over to an
// operation (operations/), which runs steps (steps/) on records (model/). runtime/ holds what lives in memory.

import { type Clock, type SteadyClock, steady } from '../base/clock.ts';
import { CountersignError } from '../base/errors.ts';
import { timeOrderedId } from '../base/ids.ts';
import type { Limits } from '../base/limits.ts';
import { harmless, type Log } from '../base/log.ts';
import type { Drift } from '../base/preview.ts';
import type { CallOutcome, RunResult } from '../base/types.ts';
import { type Context, mend, transact } from './context.ts';
import type { NamedAgent } from './model/agents.ts';
import type { Grant } from './model/approval.ts';
import type { ApprovalRecord } from './model/format.ts';
import type { Replay } from './model/leases.ts';
import type { Policy } from './model/policy-port.ts';
import { anyProcessRuns } from './model/processes.ts';
import { dueAt, isOver, queueOf, type Target } from './model/record.ts';
import type { Actor, StoredSurface } from './model/seats.ts';
import type { AuditEntry, Reader, Store } from './model/store-port.ts';
import { Cards } from './operations/cards.ts';
import {
  claim,
  finishClaim,
  type LeaseRequest,
  moveLease,
  releaseClaim,
  renewClaim,
  type Taken,
} from './operations/claim.ts';
import { Eligibility } from './operations/eligibility.ts';
import { listGrants, revokeGrant, revokeGrants, revokeOrphanedGrants } from './operations/grants.ts';
import type { Request } from './operations/intake.ts';
import { answeredAtTerminal } from './operations/keyboard.ts';
import { setPaused } from './operations/pause.ts';
import { StandingLeases } from './operations/standing-leases.ts';
import { cancel, discard, endTurn, type Submitted } from './operations/submit.ts';
import { Writer } from './operations/writer.ts';
import { Asking, type AskOptions } from './runtime/asking.ts';
import { type Change, Feed } from './runtime/feed.ts';
import { Maintenance } from './runtime/maintenance.ts';
import { Mending } from './runtime/mending.ts';
import { retireTheDead } from './runtime/processes.ts';
import { Sessions } from './runtime/sessions.ts';
import { Surfaces } from './runtime/surfaces.ts';
import { Waiters, type WaitLimits } from './runtime/waiters.ts';
import { isNewcomer } from './steps/audience.ts';
import { batchOf } from './steps/batches.ts';
import { type BudgetUse, budgetsUsed } from './steps/budgets.ts';
import type { Permissions } from './steps/clock-steps.ts';
import { leaseMsOf } from './steps/draft.ts';

export type { CanAnswer } from './context.ts';
export type { Attendance, Sink } from './runtime/attendance.ts';
export type { Surface } from './runtime/surfaces.ts';
export type { Group } from './steps/eligibility.ts';
export type { Change, LeaseRequest, Request, Writer };

/** What a reload replaces. */
export interface Configuration {
  policy: Policy;
  limits: Limits;
  agents?: ReadonlyMap<string, NamedAgent>;
}

export interface EngineOptions extends Configuration, Pick<Context, 'digestKeys' | 'isShared' | 'script'> {
  store: Store;
  clock: Clock;
  log: Log;
  /** Equal for all processes that share settings, and so may judge each other's requests. */
  program: string;
  /** Stored permissions besides the core's own, which must not outlast their time either. */
  permissions?: Permissions[];
  newId?(): string;
  /** Gets a copy of each audit entry that this process writes. */
  onAudit?(entry: AuditEntry): unknown;
}

export class Engine {
  readonly clock: SteadyClock;
  readonly log: Log;
  /** For reading. Writing goes through the methods below. */
  readonly store: Reader & Pick<Store, 'lock'>;
  /** The surfaces that live in this process. */
  readonly surfaces: Surfaces;
  /** Finding cards, offering them to seats, and withdrawing them. */
  readonly cards: Cards;
  /** Who is asked about a request, and who may answer it. */
  readonly eligibility: Eligibility;
  readonly standingLeases: StandingLeases;
  /** The live sessions of coding agents. */
  readonly sessions: Sessions;
  private readonly context: Context;
  readonly #feed: Feed;
  readonly #mending: Mending;
  readonly #asking: Asking;
  readonly #lookListeners: (() => void)[] = [];
  readonly #lossListeners = new Set<(auditSeq: number) => void>();
  #running?: { maintenance: Maintenance; waiters: Waiters };

  constructor({ onAudit, permissions = [], ...options }: EngineOptions) {
    this.clock = steady(options.clock);
    this.log = options.log;
    this.store = options.store;
    this.context = {
      ...options,
      clock: this.clock,
      newId: options.newId ?? (() => timeOrderedId(options.clock.now())),
      narrowers: new Map(),
      needsMending: () => this.#mending.isNeeded(),
      beforeStep: (work) => this.#mending.beforeStep(work),
      committed: (entries, record) => {
        if (onAudit) for (const entry of entries) harmless(options.log, 'The audit sink', () => onAudit({ ...entry }));
        const due = record && dueAt(record);
        if (due !== undefined) this.#running?.maintenance.expect(due);
        this.#feed.committed(entries, record);
      },
    };
    this.#feed = new Feed(this.context);
    this.#mending = new Mending(this.context, permissions, () => {
      this.#running?.maintenance.expect(this.clock.now());
      if (this.#running) this.#mending.tellOfStep();
    });
    this.surfaces = new Surfaces(this.context);
    this.cards = new Cards(this.context);
    this.eligibility = new Eligibility(this.context);
    this.standingLeases = new StandingLeases(this.context);
    this.sessions = new Sessions(this.context);
    this.#asking = new Asking(this.context, this.#feed, this.surfaces, () => this.#waiters());
    this.#feed.subscribe((change) => this.#hear(change));
    options.store.onForeignWrite(() => this.#running?.maintenance.look());
    options.store.onLostCommits(({ from, to }) => this.#goBack(from, to));
  }

  // Running

  get policy(): Policy {
    return this.context.policy;
  }

  get limits(): Limits {
    return this.context.limits;
  }

  get isRunning(): boolean {
    return this.context.run !== undefined;
  }

  /** What the settings say of this agent's key. */
  namedAgent(agent: string): NamedAgent | undefined {
    return this.context.agents?.get(agent);
  }

  newId(): string {
    return this.context.newId();
  }

  configure(configuration: Configuration): void {
    Object.assign(this.context, configuration);
  }

  /** Takes the one surface that is called inside an approval's own transaction. */
  attach(surface: StoredSurface): void {
    this.context.storedSurface = surface;
  }

  /** Mends what happened while no process ran: a clock that was set back, or a restore. It comes before any other step. */
  async recover(): Promise<void> {
    this.#mending.starting(!(await anyProcessRuns(this.store, this.store)));
    await this.mend();
  }

  /** Comes before a stored deadline is compared with the clock outside a step. */
  mend(): Promise<void> {
    return mend(this.context);
  }

  /** Cancels what died with another process. A running engine does this by itself. */
  retireTheDead(): Promise<void> {
    return retireTheDead(this.context);
  }

  async start(): Promise<void> {
    const { context } = this;
    if (this.#running) return;
    const process = context.newId();
    const maintenance = new Maintenance(context, this.#feed, process, {
      onLook: () => {
        this.#mending.noteProgress();
        for (const listener of this.#lookListeners) listener();
      },
      onReturn: () => this.surfaces.reattach(),
      onSweep: (fault) => this.#running?.waiters.sweptWith(fault),
    });
    this.#running = { maintenance, waiters: new Waiters(context) };
    context.waiting = this.#running.waiters;
    context.run = { process, startedAt: context.clock.monotonic() };
    await maintenance.start();
    this.#mending.tellOfStep();
    await this.sessions.start();
  }

  /** Cancels the requests that this process awaits. All others go on waiting in the store. */
  async stop(): Promise<void> {
    const running = this.#running;
    if (!running || !this.context.run) return;
    this.context.run = undefined;
    this.sessions.stop();
    await running.maintenance.stop().catch((error) => {
      this.log.warn({ err: error }, 'Awaited requests could not be cancelled. The next start will do that');
    });
    await running.waiters.stop();
    this.#mending.noteProgress();
    this.#asking.forget();
    this.surfaces.suspendAll();
    this.#running = undefined;
    this.context.waiting = undefined;
  }

  // Listening

  /** Calls back for each audit entry of any process. Returns the function that stops listening. */
  subscribe(listener: (change: Change) => void): () => void {
    return this.#feed.subscribe(listener);
  }

  /** Calls back when the store has changed, at most about once a second unless another process says so. */
  onLook(listener: () => void): void {
    this.#lookListeners.push(listener);
  }

  /** Calls back when the time of day has been set back, so that stored times may lie in the future. */
  onStepBack(listener: () => void): void {
    this.#mending.onStepBack(listener);
  }

  /** Calls back when the audit has gone back to this entry. Returns the function that stops listening. */
  onLostCommits(listener: (auditSeq: number) => void): () => void {
    this.#lossListeners.add(listener);
    return () => this.#lossListeners.delete(listener);
  }

  /** Resolves once the subscribers have heard all that other processes have stored so far. */
  async catchUp(): Promise<void> {
    await this.#feed.catchUp((await this.store.head()).auditSeq);
  }

  // Asking

  /** Asks, then waits within the limits. */
  ask(request: Request, options: AskOptions): Promise<Submitted> {
    return this.#asking.ask(request, options);
  }

  /** Finds a request, then waits within the limits. */
  get(target: Target, limits: WaitLimits): Promise<ApprovalRecord> {
    return this.#asking.get(target, limits);
  }

  /** Ends the request, or revokes its lease if nobody is running the call. */
  cancel(target: Target): Promise<ApprovalRecord> {
    return cancel(this.context, target);
  }

  /** Ends or corrects a request whose asker has had its answer from the keyboard. */
  answeredAtTerminal(target: Target, outcome?: CallOutcome): Promise<ApprovalRecord> {
    return answeredAtTerminal(this.context, target, outcome);
  }

  /** Makes a pending request vanish. */
  discard(target: Target): Promise<void> {
    return discard(this.context, target);
  }

  /** Cancels what a turn still waits for, and refuses what it asks from now on. Resolves to how many were cancelled. */
  endTurn(agentKey: string, turnId: string, sessionId?: string): Promise<number> {
    return endTurn(this.context, agentKey, turnId, sessionId);
  }

  // Running the call

  /** Takes the lease for one runner, if this is the very call that was approved and the approval still holds. */
  claim(target: Target, replay: Replay, claimId: string): Promise<Taken> {
    return claim(this.context, target, replay, claimId);
  }

  renew(target: Target, claimId: string): Promise<ApprovalRecord> {
    return renewClaim(this.context, target, claimId);
  }

  /** The call did not start, and can be claimed again unless something has `changed`. */
  release(target: Target, claimId: string, changed?: Drift): Promise<ApprovalRecord> {
    return releaseClaim(this.context, target, claimId, changed);
  }

  finish(target: Target, claimId: string, result: RunResult): Promise<ApprovalRecord> {
    return finishClaim(this.context, target, claimId, result);
  }

  moveLease(target: Target, request: LeaseRequest): Promise<ApprovalRecord> {
    return moveLease(this.context, target, request);
  }

  leaseMsOf(record: ApprovalRecord): number {
    return leaseMsOf(this.context, record);
  }

  // Answering

  /** Runs a surface's work in one transaction. It may be run again, and an error that it returns is thrown. */
  write<T>(change: (writer: Writer) => Promise<T | CountersignError>): Promise<T> {
    return transact(this.context, (work) => change(new Writer(work)));
  }

  /** The open approvals of this one's queue that are wanted, oldest first. None, if they are too many for one list. */
  batchOf(
    record: ApprovalRecord,
    wanted: (record: ApprovalRecord) => boolean,
    reader: Reader = this.store,
  ): Promise<ApprovalRecord[]> {
    return batchOf(reader, record, wanted);
  }

  // The owners' switches

  /** While paused every call is refused, and open cards and unclaimed leases are cancelled. */
  setPaused(paused: boolean, actor?: Actor): Promise<void> {
    return setPaused(this.context, paused, actor);
  }

  /** Each rule's budget, and how much of it is used in the period that ends now. */
  budgets(): Promise<BudgetUse[]> {
    return budgetsUsed(this.context);
  }

  /** The grants in force, oldest first. */
  listGrants(): Promise<Grant[]> {
    return listGrants(this.context);
  }

  /** Resolves to false if there is no such grant. */
  revokeGrant(grantId: string, actor?: Actor): Promise<boolean> {
    return revokeGrant(this.context, grantId, actor);
  }

  /** Resolves to how many were chosen. */
  revokeGrants(isChosen: (grant: Grant) => boolean, actor?: Actor): Promise<number> {
    return revokeGrants(this.context, isChosen, actor);
  }

  /** Ends for good the grants of whoever is no longer an owner. */
  revokeOrphanedGrants(): Promise<void> {
    return revokeOrphanedGrants(this.context);
  }

  #hear(change: Change): void {
    const { entry, record, local } = change;
    if (!record) return;
    const { id } = record;
    this.#asking.changed(entry, record);
    if (isOver(record)) this.context.narrowers.delete(id);
    // The next in that session may be a request that the other process could not judge.
    const queue = !local && entry.event === 'settled' && queueOf(record);
    if (queue) this.#running?.maintenance.advance(queue);
    // Likewise, it could not tell whom the asker's own function lets in.
    if (!local && entry.event === 'escalated' && this.context.narrowers.has(id)) {
      harmless(this.log, 'Escalating', () => this.cards.offer([id], isNewcomer));
    }
    this.#running?.waiters.changed(record);
    this.surfaces.changed(change, record);
  }

  #goBack(from: number, to: number): void {
    const cause = 'The database has lost commits, as after a failover to a standby that lagged, or a restore';
    this.log.error({ auditSeq: to, was: from }, cause);
    this.#mending.noteLoss();
    this.#feed.goBackTo(to);
    for (const listener of this.#lossListeners) listener(to);
    this.#asking.forget();
    this.#running?.waiters.readAgain();
    this.#running?.maintenance.look();
  }

  #waiters(): Waiters {
    if (this.#running && this.context.run) return this.#running.waiters;
    throw new CountersignError('unavailable', 'The approval service is stopped.');
  }
}
