import { Alarm } from '../../base/alarm.ts';
import { HOUR_MS } from '../../base/time-units.ts';
import { type Context, mend, transact } from '../context.ts';
import type { Lock } from '../model/store-port.ts';
import { editAll } from '../operations/change.ts';
import { cancelAll } from '../operations/pause.ts';
import { applyKeep } from '../operations/retention.ts';
import { advanceQueue, nextUp } from '../steps/queue.ts';
import type { Feed } from './feed.ts';
import { enrol, retire, retireTheDead } from './processes.ts';

const LOOK_EVERY_MS = 1000;
const TIDY_EVERY_MS = HOUR_MS;
const SWEEP_PAGE = 200;

export interface MaintenanceHooks {
  /** The store has been written to since the last look, perhaps by another process. */
  onLook(): void;
  /** This process was cut off from the store for a while, and may have been taken for dead. */
  onReturn(): Promise<void>;
  /** Deadlines have been applied, or could not be for this fault. */
  onSweep(fault?: unknown): void;
}

/** The work that nobody asks for, during one run of the service: deadlines, other processes, tidying. */
export class Maintenance {
  readonly #context: Context;
  readonly #feed: Feed;
  readonly #process: string;
  readonly #hooks: MaintenanceHooks;
  readonly #sweep: Alarm;
  readonly #look: Alarm;
  readonly #patrol: Alarm;
  readonly #tidy: Alarm;
  readonly #advance: Alarm;
  readonly #sessionsToAdvance = new Set<string>();
  readonly #mend: Alarm;
  #lock?: Lock;
  #version = '';

  constructor(context: Context, feed: Feed, process: string, hooks: MaintenanceHooks) {
    this.#context = context;
    this.#feed = feed;
    this.#process = process;
    this.#hooks = hooks;
    this.#sweep = new Alarm(context, 'Settling deadlines', () =>
      this.#settleDue().then(hooks.onSweep, (fault) => {
        hooks.onSweep(fault);
        throw fault;
      }),
    );
    this.#mend = new Alarm(context, 'Following the clock or a restore', () => mend(context));
    this.#look = new Alarm(context, 'Reading the database', () => this.#lookForChanges());
    this.#patrol = new Alarm(context, 'Checking on other processes', () => this.#checkProcesses());
    this.#tidy = new Alarm(context, 'Tidying the database', () => this.#tidyUp());
    this.#advance = new Alarm(context, 'Moving a queue on', () => this.#advanceQueues());
  }

  async start(): Promise<void> {
    const head = await this.#context.store.head();
    this.#feed.startAfter(head.auditSeq);
    this.#lock = await enrol(this.#context, this.#process);
    if (head.paused) await cancelAll(this.#context);
    // Another program may have closed a card of ours while we were down, and could not give the next its turn.
    for (const key of await this.#context.store.queuedSessions()) this.#sessionsToAdvance.add(key);
    if (this.#sessionsToAdvance.size > 0) this.#advance.ringIn(LOOK_EVERY_MS);
    this.#look.ring();
    this.#patrol.ringIn(LOOK_EVERY_MS);
    this.#tidy.ring();
  }

  expect(dueAt: number): void {
    this.#sweep.ringAt(dueAt);
  }

  look(): void {
    this.#look.ring();
  }

  advance(sessionKey: string): void {
    this.#sessionsToAdvance.add(sessionKey);
    this.#advance.ring();
  }

  async stop(): Promise<void> {
    const alarms = [this.#sweep, this.#look, this.#patrol, this.#tidy, this.#advance, this.#mend];
    await Promise.all(alarms.map((alarm) => alarm.stop()));
    await retire(this.#context, this.#process).finally(() => this.#lock?.release());
  }

  async #settleDue(): Promise<void> {
    const { store, clock } = this.#context;
    const soonest = await store.soonestDue(SWEEP_PAGE);
    const due = soonest.filter(({ dueAt }) => dueAt <= clock.now()).map(({ id }) => id);
    // Opening a record applies its deadlines.
    await editAll(this.#context, due, () => {});
    if (soonest[0]) this.#sweep.ringAt(soonest[0].dueAt);
  }

  async #advanceQueues(): Promise<void> {
    const context = this.#context;
    const sessions = [...this.#sessionsToAdvance];
    this.#sessionsToAdvance.clear();
    try {
      for (const key of sessions) {
        // Nearly always the queue has moved on already, and a read finds that out without the write lock.
        if (!(await nextUp(context, context.store, await context.store.queue(key)))) continue;
        await transact(context, (work) => advanceQueue(work, key));
      }
    } catch (error) {
      for (const key of sessions) this.#sessionsToAdvance.add(key);
      throw error;
    }
  }

  async #lookForChanges(): Promise<void> {
    const head = await this.#context.store.head();
    if (this.#context.needsMending()) this.#mend.ring();
    const { auditSeq } = head;
    // After a loss of commits, a version can come twice.
    const version = `${head.version} ${head.auditHash}`;
    if (version !== this.#version) {
      await this.#feed.catchUp(auditSeq);
      const [soonest] = await this.#context.store.soonestDue(1);
      if (soonest) this.expect(soonest.dueAt);
      this.#hooks.onLook();
      this.#version = version;
    }
    this.#look.ringIn(LOOK_EVERY_MS);
  }

  async #checkProcesses(): Promise<void> {
    if (!this.#lock?.held()) {
      this.#lock = await enrol(this.#context, this.#process);
      if (this.#lock) await this.#hooks.onReturn();
    } else await retireTheDead(this.#context, this.#process);
    this.#patrol.ringIn(LOOK_EVERY_MS);
  }

  async #tidyUp(): Promise<void> {
    // First, so that the time that it takes does not put off the next.
    this.#tidy.ringIn(Math.max(LOOK_EVERY_MS, Math.min(TIDY_EVERY_MS, this.#context.limits.keepMs ?? Infinity)));
    await transact(this.#context, async ({ tx, now }) => tx.sweepDocuments(now));
    await applyKeep(this.#context);
  }
}
