import { announce, type Context, transact } from '../context.ts';
import { type Grant, toGrant } from '../model/approval.ts';
import { isExpired } from '../model/permission.ts';
import type { Actor } from '../model/seats.ts';
import { actorFields } from '../steps/draft.ts';
import { GRANTS } from '../steps/grants.ts';

/** The grants in force, oldest first. */
export async function listGrants({ store, clock }: Context): Promise<Grant[]> {
  const now = clock.now();
  return (await store.documents(GRANTS))
    .filter((grant) => !isExpired(grant, now))
    .map(toGrant)
    .sort((a, b) => a.createdAt - b.createdAt);
}

/** Resolves to false if there is no such grant. */
export function revokeGrant(context: Context, grantId: string, actor?: Actor): Promise<boolean> {
  return transact(context, async (work) => {
    if (!(await work.tx.document(GRANTS, grantId))) return false;
    work.tx.remove(GRANTS, grantId);
    announce(work, { event: 'grant-revoked', grantId, ...actorFields(actor) });
    return true;
  });
}
