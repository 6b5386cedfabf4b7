// An asker that waits in this process can have its claim made in the step that approves its call.

import type { Claimant, Work } from '../context.ts';
import { awaitsRunner } from '../model/record.ts';
import { move, objectionToClaim, takeLease, verdictAtClaim } from './claims.ts';
import type { Draft } from './draft.ts';
import { periodsFor } from './eligibility.ts';

/** Claims a call that has just been approved. Whatever stands in the way is left for an ordinary claim to meet and name. */
export async function claimForWaiter(work: Work, draft: Draft): Promise<void> {
  const { context, tx } = work;
  const { id, status } = draft;
  const { run, waiting } = context;
  const claimant = awaitsRunner(draft) && !status.edits && run && waiting?.claimantOf(id);
  if (!claimant) return;
  const verdict = verdictAtClaim(context, draft, claimant.call);
  if ((await objectionToClaim(work, draft, verdict)) || (await takeLease(work, draft, claimant, verdict))) return;
  status.lease &&= { unheard: true, ...status.lease };
  tx.afterCommit(() => waiting?.claimed(id, claimant));
}

/** Its asker left during that commit. If it has come back for the lease meanwhile, it keeps it. */
export function takeBack(work: Work, draft: Draft, { claimId }: Claimant): void {
  const { ask, status } = draft;
  if (!status.lease?.unheard || status.lease.claimId !== claimId || move(work, draft, 'abortDispatch')) return;
  if (ask.attached) status.abandonAt = work.now + periodsFor(work.context, draft).graceMs;
}
