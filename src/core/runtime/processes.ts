import { type Context, transact } from '../context.ts';
import { lockProcess, PROCESSES } from '../model/processes.ts';
import { isPending } from '../model/record.ts';
import { REFUSALS } from '../model/refusals.ts';
import { SEATS } from '../model/seats.ts';
import type { Lock } from '../model/store-port.ts';
import { editAll } from '../operations/change.ts';
import { refuse } from '../steps/draft.ts';
import { reportAbsent } from '../steps/presence.ts';

export async function enrol(context: Context, process: string): Promise<Lock | undefined> {
  const lock = await lockProcess(context.store, process);
  try {
    if (lock) await transact(context, async ({ tx }) => tx.put(PROCESSES, process, process));
    return lock;
  } catch (error) {
    await lock?.release();
    throw error;
  }
}

/** Ends what cannot outlive a process: the requests that it awaits, and the seats whose sinks it holds. */
export async function retire(context: Context, process: string): Promise<void> {
  // Newest first, so that no queued request is pushed on its way out.
  const awaited = await transact(context, ({ tx }) => tx.live({ process }));
  await editAll(context, awaited, (work, draft) =>
    isPending(draft) ? refuse(work, draft, REFUSALS.shutdown) : undefined,
  );
  await transact(context, async (work) => {
    const seats = (await work.tx.documents(SEATS)).filter((seat) => seat.process === process);
    for (const seat of seats) work.tx.remove(SEATS, seat.key);
    for (const seat of seats) await reportAbsent(work, seat);
    work.tx.remove(PROCESSES, process);
  });
}

export async function retireTheDead(context: Context, own?: string): Promise<void> {
  for (const process of await context.store.documents(PROCESSES)) {
    const lock = process === own ? undefined : await lockProcess(context.store, process);
    if (lock) await retire(context, process).finally(() => lock.release());
  }
}
