import { type Context, transact } from '../context.ts';
import { type Grant, toGrant } from '../model/approval.ts';
import type { GrantRecord } from '../model/format.ts';
import { isExpired } from '../model/permission.ts';
import { DAEMON, libraryProgram, programName } from '../model/program.ts';
import type { Actor } from '../model/seats.ts';
import { GRANTS, removeGrant } from '../steps/grants.ts';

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
    removeGrant(work, grantId, actor);
    return true;
  });
}

/** Revokes each grant in force that is chosen, and resolves to their number. */
export function revokeGrants(context: Context, isChosen: (grant: Grant) => boolean, actor?: Actor): Promise<number> {
  return transact(context, async (work) => {
    const chosen = (await work.tx.documents(GRANTS)).filter((grant) => !isExpired(grant, work.now) && isChosen(grant));
    for (const { id } of chosen) removeGrant(work, id, actor);
    return chosen.length;
  });
}

/** A grant from format 1 names no program. It is the daemon's, or that of a library program for its agent. */
function mayBeOf(grant: GrantRecord, program: string): boolean {
  const holder = grant.program ?? (program === DAEMON ? DAEMON : libraryProgram(grant.scope, []));
  return programName(holder) === programName(program);
}

/**
 * Revokes the grants of whoever is no longer an owner, so that they do not return with that person. Another program on
 * this store has other owners, and its grants are left alone. A grant from format 1, or of a library program that names no
 * agent, may be either's. It is marked, and revoked once the script that marked it has its issuer as an owner again.
 */
export function revokeOrphanedGrants(context: Context): Promise<void> {
  // As of now: by the time of the write, another reload may have brought the owner back.
  const { policy, program, script } = context;
  const name = programName(program);
  const mark = script ? `${name} ${script}` : name;
  return transact(context, async (work) => {
    for (const grant of await work.tx.documents(GRANTS)) {
      if (!mayBeOf(grant, program)) continue;
      const { disownedBy = [] } = grant;
      const isOurs = grant.program === program || (grant.program !== undefined && grant.scope.agent !== 'default');
      if (policy.isOwner(grant.issuer)) {
        // A program that each release moves to a new folder may have been any of the other scripts.
        const hasMoved = grant.script !== undefined && grant.script !== script;
        if (disownedBy.some((by) => (hasMoved ? programName(by) === name : by === mark))) removeGrant(work, grant.id);
        else if (grant.program !== program || grant.script !== script)
          work.tx.put(GRANTS, grant.id, { ...grant, program, script });
      } else if (isOurs) removeGrant(work, grant.id);
      else if (!disownedBy.includes(mark))
        work.tx.put(GRANTS, grant.id, { ...grant, disownedBy: [...disownedBy, mark] });
    }
  });
}
