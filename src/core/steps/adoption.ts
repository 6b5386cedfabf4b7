// A library program that is restarted with other owners counts as another program. It gets a detached request back by
// asking for the same call again, and not at its start: a namesake on the same store must not take over its cards.

import type { Work } from '../context.ts';
import type { ApprovalRecord, Ask } from '../model/format.ts';
import { isPending, queueOf } from '../model/record.ts';
import { isNewcomer, offer } from './audience.ts';
import { isForeign } from './eligibility.ts';
import { edit } from './lifecycle.ts';
import { peopleOf } from './presentation.ts';
import { advanceQueue } from './queue.ts';

/** The turn is the owners' only because the request named nobody. */
function hasDefaultOrigin({ origin, requester }: Ask): boolean {
  return origin.kind === 'hand' && !requester;
}

/** Makes another program's open, detached request this one's, so that today's approvers are asked. */
export async function adopt(work: Work, record: ApprovalRecord, again: Ask): Promise<ApprovalRecord> {
  const { context, tx } = work;
  const { id, ask } = record;
  if (!ask.detached || !isPending(record) || !isForeign(context, ask)) return record;
  const { origin } = hasDefaultOrigin(ask) && hasDefaultOrigin(again) ? again : ask;
  tx.redact({ ...record, ask: { ...ask, program: context.program, origin } });
  await edit(work, id, (draft) => {
    draft.presentation = { ...draft.presentation, ...peopleOf(context, draft, draft.presentation) };
    return offer(work, draft, isNewcomer);
  });
  const queue = queueOf(record);
  if (queue !== undefined) await advanceQueue(work, queue);
  return (await tx.approval(id)) ?? record;
}
