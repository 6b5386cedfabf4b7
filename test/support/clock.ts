import type { Clock } from '../../src/base/clock.ts';

/** Time that passes only when told to. */
export class FakeClock implements Clock {
  #now = Date.UTC(2027, 0, 1, 9);
  #stepped = 0;
  /** Raise it for a reboot, or another machine. */
  boots = 0;
  #timers = new Set<{ at: number; callback: () => void }>();

  now() {
    return this.#now + this.#stepped;
  }

  monotonic() {
    return this.#now;
  }

  uptime() {
    return { boot: `${this.boots}`, ms: this.#now };
  }

  /** Sets the time of day forward or back. No time passes. */
  step(ms: number) {
    this.#stepped += ms;
  }

  after(ms: number, callback: () => void) {
    const timer = { at: this.#now + ms, callback };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  /** Moves the time without firing a timer, as when the process is busy or frozen. */
  skip(ms: number) {
    this.#now += ms;
  }

  /** Moves the time, and fires the timers that are then due. */
  advance(ms: number) {
    this.skip(ms);
    const due = [...this.#timers].filter((timer) => timer.at <= this.#now).sort((a, b) => a.at - b.at);
    for (const timer of due) if (this.#timers.delete(timer)) timer.callback();
  }
}
