export interface Clock {
  now(): number;
  /** Calls back once, after `ms`. Returns a function that cancels. */
  after(ms: number, callback: () => void): () => void;
}

// Node fires a longer timer at once. Whoever is woken early looks at the time and sleeps again.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function realClock({ keepsProcessAlive }: { keepsProcessAlive: boolean }): Clock {
  return {
    now: () => Date.now(),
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
