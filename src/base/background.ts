import type { Log } from './log.ts';

/** So many are changed in a tenth of a second. */
const FEW = 1000;

/** Waits for work on a few requests. Work on more goes on alone, so that whoever asked for it is answered at once. */
export async function waitIfFew(count: number, work: Promise<void>, log: Log, what: string): Promise<void> {
  if (count <= FEW) return work;
  work.catch((error) => log.error({ err: error }, `${what} failed`));
}
