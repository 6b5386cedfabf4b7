import type { Work } from '../context.ts';
import { draftOf, finish, write } from '../steps/draft.ts';
import { revokeCounted } from './standing-leases.ts';

/**
 * A store that went back in time cannot know which of its approvals were used since, so all are revoked, a lapsed one
 * too. An open request stays, since it needs a person's answer anew. Resolves to their ids.
 */
export async function revokeUnfinished(work: Work): Promise<string[]> {
  const revoked: string[] = [];
  for (const id of await work.tx.live('all')) {
    const record = await work.tx.approval(id);
    const lease = record?.status.lease;
    if (!lease || record.status.outcome !== undefined) continue;
    const draft = draftOf(record);
    draft.status.lease = { ...lease, status: 'revoked' };
    finish(work, draft, 'unknown');
    write(work, draft);
    revoked.push(id);
  }
  return [...revoked, ...(await revokeCounted(work))];
}
