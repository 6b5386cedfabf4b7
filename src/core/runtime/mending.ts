import type { Context, Work } from '../context.ts';
import type { Permissions } from '../steps/clock-steps.ts';
import { ClockWatch } from './clock-watch.ts';
import { Recovery } from './recovery.ts';

/** What comes before any step: following a clock that was set, and then recovering a store that went back. */
export class Mending {
  readonly #context: Context;
  readonly #clockWatch: ClockWatch;
  readonly #recovery = new Recovery();
  readonly #stepListeners: (() => void)[] = [];
  /** The listeners have yet to hear of it. */
  #hasSteppedBack = false;

  constructor(context: Context, permissions: Permissions[], onClockStep: () => void) {
    this.#context = context;
    this.#clockWatch = new ClockWatch(context, permissions, (isBack) => {
      this.#hasSteppedBack ||= isBack;
      onClockStep();
    });
  }

  /** The clock may have been set while no process ran. */
  starting(alone: boolean): void {
    this.#clockWatch.starting(alone);
  }

  isNeeded(): boolean {
    return this.#recovery.isOutstanding || this.#clockWatch.isDue(this.#context.clock.now());
  }

  beforeStep(work: Work): Promise<void> | undefined {
    const following = this.#clockWatch.isDue(work.now) ? this.#clockWatch.follow(work) : undefined;
    if (!this.#recovery.isDue(work)) return following;
    return Promise.resolve(following).then(() => this.#recovery.recover(work));
  }

  noteLoss(): void {
    this.#recovery.noteLoss();
  }

  /** The old note is the only sign of a loss, until that has been mended. */
  noteProgress(): void {
    if (!this.#recovery.isOutstanding) this.#context.store.noteProgress();
  }

  onStepBack(listener: () => void): void {
    this.#stepListeners.push(listener);
  }

  /** Tells the listeners if the clock has stepped back since they last heard. */
  tellOfStep(): void {
    if (this.#hasSteppedBack) for (const listener of this.#stepListeners) listener();
    this.#hasSteppedBack = false;
  }
}
