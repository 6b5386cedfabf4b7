// A new grant also answers the requests that were already waiting.

import type { Context, Work } from '../context.ts';
import { rawCall } from '../model/edits.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { partsOfOffer } from '../model/permission.ts';
import { callOf, isPending } from '../model/record.ts';
import { verdictWithoutBudgets } from './budgets.ts';
import { isForeign } from './eligibility.ts';
import { findGrants, useGrants } from './grants.ts';
import { pressureOn } from './judge.ts';
import { edit } from './lifecycle.ts';
import { claimForWaiter } from './waiting-claims.ts';

/** Approves, oldest first, each open or queued request of this one's agent that its grants complete. */
export async function settleCovered(work: Work, { ask, presentation }: ApprovalRecord): Promise<void> {
  const { context, tx } = work;
  const given = new Set(partsOfOffer(presentation.grant).map(({ key }) => key));
  const open = await tx.asked({ by: { agent: ask.keys.agent }, state: 'pending', limit: tx.openCount(ask.keys.agent) });
  for (const seq of open.reverse()) {
    const record = await tx.approvalAt(seq);
    if (!record || !partsOfOffer(record.presentation.grant).some(({ key }) => given.has(key))) continue;
    if (isForeign(context, record.ask) || (await findGrants(work, record)).length === 0) continue;
    await edit(work, record.id, async (draft) => {
      if (!isPending(draft) || !offerStands(context, draft) || (await pressureOn(work, draft)).denied) return;
      if (await useGrants(work, draft)) await claimForWaiter(work, draft);
    });
  }
}

/** If its rules have changed, the claim would refuse the grant, so the request is better left to a person. */
function offerStands(context: Context, { ask, presentation }: ApprovalRecord): boolean {
  const call = rawCall(ask);
  if (call) {
    const verdict = verdictWithoutBudgets(context, call);
    return verdict.action === 'ask' && verdict.grant?.key === presentation.grant?.key;
  }
  // Rules never judge masked text. The claim will judge the raw call.
  const { matched } = presentation;
  if (!matched) return true;
  const verdict = context.policy.decideAgain(callOf(ask, ask.tool, {}), matched);
  return verdict.action === 'ask' && verdict.matched.every((ref, index) => ref?.content === matched[index]?.content);
}
