import type { Context, Work } from '../context.ts';
import { CLOCK_MARK, type ClockMark } from '../model/store-port.ts';
import { STANDING } from '../operations/standing-leases.ts';
import { followClock, type Permissions, type StepBack } from '../steps/clock-steps.ts';
import { GRANTS } from '../steps/grants.ts';

/** Less than this is the usual slewing, or the difference between two replicas. Smaller steps add up until they count. */
const SMALLEST_STEP_MS = 2000;

type Reading = Pick<ClockMark, 'boot' | 'bootedAt'> & { offset: number };

/**
 * Notices when the time of day is set, by comparing it with the monotonic clock, and has the store follow a step back.
 * The store's mark tells what has been followed, so that a step counts once however many processes see it.
 */
export class ClockWatch {
  readonly #context: Context;
  readonly #permissions: Permissions[];
  readonly #onStep: (isBack: boolean) => void;
  /** Stands for the boot, on a clock that knows of none. */
  readonly #process = crypto.randomUUID();
  #followed: Reading;
  /** When the clock was last seen to agree with that, on the monotonic clock. */
  #steadyAt: number;
  #starting?: { alone: boolean };

  constructor(context: Context, permissions: Permissions[], onStep: (isBack: boolean) => void) {
    this.#context = context;
    this.#permissions = [GRANTS, STANDING, ...permissions];
    this.#onStep = onStep;
    this.#followed = this.#read(context.clock.now());
    this.#steadyAt = context.clock.monotonic();
  }

  /** The clock may have been set while no process ran. The next step finds out. */
  starting(alone: boolean): void {
    this.#starting = { alone };
  }

  /** Whether stored times cannot be trusted until `follow` has been committed. */
  isDue(now: number): boolean {
    const monotonic = this.#context.clock.monotonic();
    if (this.#starting || Math.abs(now - monotonic - this.#followed.offset) >= SMALLEST_STEP_MS) return true;
    this.#steadyAt = monotonic;
    return false;
  }

  async follow(work: Work): Promise<void> {
    const { tx, now } = work;
    const reading = this.#read(now);
    const ownMs = this.#followed.bootedAt - reading.bootedAt;
    const [mark] = await tx.documents(CLOCK_MARK);
    const step = await this.#unfollowed(work, reading, mark, ownMs);
    const isBack = step.backMs >= SMALLEST_STEP_MS / 2;
    if (isBack) await followClock(work, step, this.#permissions);
    const { boot, bootedAt } = reading;
    const { auditSeq } = await tx.head();
    tx.put(CLOCK_MARK, '', { boot, bootedAt, at: now, auditSeq, backMs: Math.max(0, ownMs, step.backMs) });
    const before = this.#followed;
    tx.afterCommit(() => {
      // Each step of a batch comes here.
      if (this.#followed !== before) return;
      this.#followed = reading;
      this.#steadyAt = now - reading.offset;
      this.#starting = undefined;
      this.#tell(isBack ? step : { backMs: ownMs }, reading.offset - before.offset);
    });
  }

  async #unfollowed(work: Work, reading: Reading, mark: ClockMark | undefined, ownMs: number): Promise<StepBack> {
    const backMs = mark?.boot === reading.boot ? mark.bootedAt - reading.bootedAt : ownMs - this.#shared(work, mark);
    // Beside a process that runs, a write from the future only shows that its clock differs from ours.
    const behindMs = this.#starting?.alone ? (await lastWriteAt(work, mark)) - work.now : 0;
    return behindMs > Math.max(0, backMs) + SMALLEST_STEP_MS ? { backMs: behindMs, atLeast: true } : { backMs };
  }

  /** What another machine or container has followed since we last looked is the step that we see. */
  #shared({ now }: Work, mark: ClockMark | undefined): number {
    const unseenMs = this.#context.clock.monotonic() - this.#steadyAt;
    return mark && mark.at <= now && now - mark.at <= unseenMs + 1 ? mark.backMs : 0;
  }

  #tell({ backMs, atLeast }: StepBack, forwardMs: number): void {
    const { log } = this.#context;
    const isBack = backMs >= SMALLEST_STEP_MS / 2;
    if (isBack) {
      const message = atLeast
        ? 'The clock is behind the last write. Nothing tells how much time has passed, so timed permissions have ended'
        : 'The clock has stepped back. Waits and permissions keep their length';
      log.warn({ seconds: Math.round(backMs / 1000) }, message);
    } else if (forwardMs >= SMALLEST_STEP_MS) {
      log.info({ seconds: Math.round(forwardMs / 1000) }, 'The clock has stepped forward, or the machine has slept');
    }
    this.#onStep(isBack);
  }

  #read(now: number): Reading {
    const { clock } = this.#context;
    const monotonic = clock.monotonic();
    const { boot, ms } = clock.uptime?.() ?? { boot: this.#process, ms: monotonic };
    return { boot, bootedAt: Math.round(now - ms), offset: now - monotonic };
  }
}

/** The audit keeps the times that it was written with, so an entry from before the mark says nothing. */
async function lastWriteAt({ tx }: Work, mark: ClockMark | undefined): Promise<number> {
  const { auditSeq } = await tx.head();
  const [latest] = await tx.auditAfter(Math.max(auditSeq - 1, mark?.auditSeq ?? 0), 1);
  return Math.max(latest?.at ?? 0, mark?.at ?? 0);
}
