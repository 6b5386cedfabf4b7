import { backoffMs } from '../base/backoff.ts';
import { backgroundClock, sleep, systemClock } from '../base/clock.ts';
import { CountersignError } from '../base/errors.ts';

const RETRY = { firstMs: 50, longestMs: 1000 };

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
  const clock = options.background ? backgroundClock : systemClock;
  // On the monotonic clock from here on.
  const until = process.uptime() + (options.until - Date.now()) / 1000;
  for (let tries = 0; ; tries++) {
    if (!isPassing(latest) || process.uptime() >= until) throw latest;
    // Spread out, so that the waiters of a restarted daemon do not all come back at once.
    await sleep(clock, backoffMs(RETRY, tries) * (0.5 + Math.random() / 2), options.signal);
    if (options.signal?.aborted) throw latest;
    try {
      return await step();
    } catch (error) {
      latest = error;
    }
  }
}
