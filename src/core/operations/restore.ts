import { type Context, transact } from '../context.ts';
import { BACKUP } from '../model/store-port.ts';
import { finish } from '../steps/draft.ts';
import { edit } from '../steps/lifecycle.ts';

/**
 * A backup cannot know which of its approvals were used after it was made, so its first start revokes them all. An
 * open request stays, since it needs a person's answer anew.
 */
export async function recoverFromBackup(context: Context): Promise<void> {
  if (!(await context.store.document(BACKUP, ''))) return;
  const revoked = await transact(context, async (work) => {
    const approvalIds: string[] = [];
    // Another process may have started meanwhile.
    if (!(await work.tx.document(BACKUP, ''))) return approvalIds;
    work.tx.remove(BACKUP, '');
    for (const id of await work.tx.live('all')) {
      await edit(work, id, (draft) => {
        const { lease, outcome } = draft.status;
        if (!lease || outcome !== undefined) return;
        draft.status.lease = { ...lease, status: 'revoked' };
        finish(work, draft, 'unknown');
        approvalIds.push(id);
      });
    }
    return approvalIds;
  });
  if (revoked.length === 0) return;
  const cause = 'This store is a backup. Its unfinished approvals are revoked, as their calls may have run since';
  context.log.warn({ approvalIds: revoked }, cause);
}
