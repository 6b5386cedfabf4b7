import { announce, type Context, transact } from '../context.ts';
import { REFUSALS } from '../model/refusals.ts';
import { type Actor, actorFields, withdraw } from '../steps/draft.ts';
import { editAll } from '../steps/lifecycle.ts';

/** While paused, opening a record withdraws it. This opens them all, in case the process that paused died halfway. */
export async function withdrawAll(context: Context): Promise<void> {
  await editAll(context, await context.store.live('all'), () => {});
}

/** While paused every call is refused, and open cards and unclaimed leases are withdrawn. */
export async function setPaused(context: Context, paused: boolean, actor?: Actor): Promise<void> {
  const live = await transact(context, async (work) => {
    if (work.tx.paused !== paused) {
      work.tx.setPaused(paused);
      announce(work, { event: paused ? 'paused' : 'resumed', ...actorFields(actor) });
    }
    return paused ? work.tx.live('all') : [];
  });
  // A resume may come before the last of them is reached.
  await editAll(context, live, (work, draft) => withdraw(work, draft, REFUSALS.paused));
}
