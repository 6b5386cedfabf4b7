import { waitIfFew } from '../../base/background.ts';
import { announce, type Context, transact } from '../context.ts';
import { REFUSALS } from '../model/refusals.ts';
import type { Actor } from '../model/seats.ts';
import { actorFields, cancelUnstarted } from '../steps/draft.ts';
import { editAll } from './change.ts';

/** While paused, opening a record cancels it. This opens them all, in case the process that paused died halfway. */
export async function cancelAll(context: Context): Promise<void> {
  await editAll(context, await context.store.live('all'), () => {});
}

/** While paused every call is refused, and open cards and unclaimed leases are cancelled. */
export async function setPaused(context: Context, paused: boolean, actor?: Actor): Promise<void> {
  // What was open at the pause must not come back to life.
  if (!paused) await context.pausing?.catch(() => {});
  const live = await transact(context, async (work) => {
    if (work.tx.paused !== paused) {
      work.tx.setPaused(paused);
      announce(work, { event: paused ? 'paused' : 'resumed', ...actorFields(actor) });
    }
    return paused ? work.tx.live('all') : [];
  });
  if (!paused) return;
  // Nothing can be approved or claimed from here on. Another process may resume before the last of them is reached.
  context.pausing = editAll(context, live, (work, draft) => cancelUnstarted(work, draft, REFUSALS.paused));
  await waitIfFew(live.length, context.pausing, context.log, 'Cancelling the open requests');
}
