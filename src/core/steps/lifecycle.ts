// How every step opens and closes an approval.

import type { Work } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { isPending, queueOf } from '../model/record.ts';
import { REFUSALS } from '../model/refusals.ts';
import { giveBack } from './budgets.ts';
import { applyDeadlines } from './deadlines.ts';
import { cancelUnstarted, type Draft, draftOf, write } from './draft.ts';
import { advanceQueue, countBehind } from './queue.ts';

/** A draft of the record, with all that time and a pause have done to it. */
export async function currentDraft(work: Work, record: ApprovalRecord): Promise<Draft> {
  const draft = draftOf(record);
  await applyDeadlines(work, draft);
  if (work.tx.paused) cancelUnstarted(work, draft, REFUSALS.paused);
  return draft;
}

/** Writes a draft and, if it has just settled, gives the next request of its queue its turn. */
export async function save(work: Work, draft: Draft): Promise<ApprovalRecord> {
  const record = write(work, draft);
  const { stored } = draft;
  if (record.status.spent && record.status.outcome === 'never-ran' && stored?.status.outcome !== 'never-ran') {
    await giveBack(work, record);
  }
  const closed = stored && isPending(stored) && !isPending(record);
  const joined = !stored && isPending(record) && (record.status.pushedAt === undefined || record.ask.anonymous);
  const key = queueOf(record);
  if (key !== undefined && closed) await advanceQueue(work, key);
  else if (key !== undefined && joined) await countBehind(work, await work.tx.queue(key));
  return record;
}

/** Changes one approval inside a step. */
export async function edit(work: Work, id: string, change: (draft: Draft) => unknown): Promise<void> {
  const record = await work.tx.approval(id);
  if (!record) return;
  const draft = await currentDraft(work, record);
  await change(draft);
  await save(work, draft);
}
