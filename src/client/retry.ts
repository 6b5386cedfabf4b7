import { CountersignError } from '../base/errors.ts';

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;

export interface RetryOptions {
  /** The time after which the fault is passed on. */
  until: number;
  signal?: AbortSignal;
  /** Lets the process exit while it waits to try again. */
  background?: boolean;
}

/** Whether the daemon is restarting or busy, so that the same step may work a moment later. */
function isPassing(error: unknown): boolean {
  return error instanceof CountersignError && (error.code === 'unreachable' || error.code === 'unavailable');
}

/** Repeats a step that failed with `fault`, for as long as its faults are passing ones. */
export async function retryAfter<T>(fault: unknown, step: () => Promise<T>, options: RetryOptions): Promise<T> {
  let latest = fault;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    if (!isPassing(latest) || Date.now() >= options.until) throw latest;
    // Spread out, so that the waiters of a restarted daemon do not all come back at once.
    await pause(pauseMs * (0.5 + Math.random() / 2), options);
    if (options.signal?.aborted) throw latest;
    try {
      return await step();
    } catch (error) {
      latest = error;
    }
  }
}

/** Resolves after `ms`, or as soon as the signal aborts. */
export function pause(ms: number, { signal, background }: Omit<RetryOptions, 'until'>): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const timer = setTimeout(wake, ms);
    if (background) timer.unref();
    signal?.addEventListener('abort', wake);
    function wake(): void {
      clearTimeout(timer);
      signal?.removeEventListener('abort', wake);
      resolve();
    }
  });
}
