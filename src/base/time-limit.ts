import { type Context, createContext, runInContext } from 'node:vm';

let context: Context | undefined;

/** Runs synchronous work, and says whether it finished in time. Only `vm` can interrupt code that does not yield. */
export function finishesWithin(timeoutMs: number, work: () => void): boolean {
  if (timeoutMs < 1) return false;
  context ??= createContext();
  context.work = work;
  try {
    runInContext('work()', context, { timeout: Math.ceil(timeoutMs) });
    return true;
  } catch {
    return false;
  } finally {
    context.work = undefined;
  }
}
