export interface Clock {
  now(): number;
  /** Calls back once, after `ms`. Returns a function that cancels. */
  after(ms: number, callback: () => void): () => void;
  /** Milliseconds from any start, on a clock that nobody sets. Default: `now`, less its steps back. */
  monotonic?(): number;
  /** Time since the machine's boot, sleep included, and a name for that boot. It tells of a step across a restart. */
  uptime?(): { boot: string; ms: number };
}

export type SteadyClock = Clock & Required<Pick<Clock, 'monotonic'>>;

// Node fires a longer timer at once. Whoever is woken early looks at the time and sleeps again.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function realClock({ keepsProcessAlive }: { keepsProcessAlive: boolean }): SteadyClock {
  return {
    now: () => Date.now(),
    monotonic: () => performance.now(),
    after(ms, callback) {
      const timer = setTimeout(callback, Math.min(Math.max(ms, 0), LONGEST_TIMER_MS));
      if (!keepsProcessAlive) timer.unref();
      return () => clearTimeout(timer);
    },
  };
}

export const systemClock = realClock({ keepsProcessAlive: true });

/** Lets the process exit while one of its timers is set. */
export const backgroundClock = realClock({ keepsProcessAlive: false });

/** Gives a clock a monotonic reading, if it has none. */
export function steady(clock: Clock): SteadyClock {
  if (clock.monotonic) return clock as SteadyClock;
  let last = clock.now();
  let total = last;
  function monotonic(): number {
    const now = clock.now();
    total += Math.max(0, now - last);
    last = now;
    return total;
  }
  function after(ms: number, callback: () => void): () => void {
    const waitMs = Math.min(ms, LONGEST_TIMER_MS);
    const end = monotonic() + waitMs;
    return clock.after(waitMs, () => {
      // The timer proves that this much time has passed, whatever `now` says.
      total = Math.max(monotonic(), end);
      callback();
    });
  }
  return { now: () => clock.now(), monotonic, after };
}

/** What today's clock would have read at this monotonic time. */
export function timeOfDay(clock: SteadyClock, monotonic: number): number {
  return clock.now() - Math.round(clock.monotonic() - monotonic);
}

/** Resolves after `ms`, or as soon as the signal aborts. */
export function sleep(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const wake = (): void => {
      cancel();
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const cancel = clock.after(ms, wake);
    signal?.addEventListener('abort', wake);
  });
}
