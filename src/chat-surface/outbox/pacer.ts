import type { SteadyClock } from '../../base/clock.ts';
import { sleep } from '../../base/clock.ts';
import type { Pace } from '../adapter.ts';

const TIDY_ABOVE = 10_000;

/** Keeps one bot's calls within its platform's rate limits. */
export class Pacer {
  readonly #clock: SteadyClock;
  /** When each limit's whole burst is available again. */
  readonly #restedAt = new Map<string, number>();

  constructor(clock: SteadyClock) {
    this.#clock = clock;
  }

  /** Waits for a turn under each limit. Resolves to whether it had to wait. */
  async take(paces: Pace[], signal?: AbortSignal): Promise<boolean> {
    let waited = false;
    // The slowest first, so that a chat that must wait holds no turn of a limit that all chats share.
    for (const { key, burst, everyMs } of paces.toSorted((a, b) => b.everyMs - a.everyMs)) {
      const now = this.#clock.monotonic();
      const restedAt = Math.max(this.#restedAt.get(key) ?? now, now) + everyMs;
      this.#restedAt.set(key, restedAt);
      const waitMs = restedAt - burst * everyMs - now;
      if (waitMs > 0) await sleep(this.#clock, waitMs, signal);
      waited ||= waitMs > 0;
    }
    if (this.#restedAt.size > TIDY_ABOVE) this.#tidy();
    return waited;
  }

  #tidy(): void {
    const now = this.#clock.monotonic();
    for (const [key, restedAt] of this.#restedAt) if (restedAt <= now) this.#restedAt.delete(key);
  }
}
