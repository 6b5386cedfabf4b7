import { backgroundClock, sleep } from './clock.ts';
import type { Log } from './log.ts';

const PATIENCE_MS = 300;

/** Waits a moment for work that is nearly always short. If it takes longer it goes on alone, and a failure is logged. */
export async function waitBriefly(work: Promise<unknown>, log: Log, what: string): Promise<void> {
  const done = new AbortController();
  await Promise.race([work, sleep(backgroundClock, PATIENCE_MS, done.signal)]).finally(() => done.abort());
  work.catch((error) => log.error({ err: error }, `${what} failed`));
}
