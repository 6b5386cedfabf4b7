// Answering the requests of one queue together, those that have no card yet included.

import { MAX_BATCH } from '../../base/limits.ts';
import { maskSecrets } from '../../text/mask.ts';
import type { Work } from '../context.ts';
import { type Answer, type AnswerResult, type BatchAnswer, refused } from '../model/answer.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { isApproval, isPending, queueOf } from '../model/record.ts';
import { REFUSALS } from '../model/refusals.ts';
import type { Seat } from '../model/seats.ts';
import type { Reader } from '../model/store-port.ts';
import { count, objectionToAnswer } from './answers.ts';
import { type Draft, refuse, write } from './draft.ts';
import { ineligibility } from './eligibility.ts';
import { currentDraft } from './lifecycle.ts';
import { advanceQueue, isOursToAdvance, takeTodaysTerms } from './queue.ts';

/** The open approvals of this request's queue that are wanted, oldest first. None, if they are too many for one list. */
export async function batchOf(
  reader: Reader,
  record: ApprovalRecord,
  wanted: (record: ApprovalRecord) => boolean,
): Promise<ApprovalRecord[]> {
  const key = queueOf(record);
  const queue = key === undefined ? [] : await reader.queue(key);
  const batch: ApprovalRecord[] = [];
  for (const { id } of queue.length > MAX_BATCH ? [] : queue) {
    const open = await reader.approval(id);
    if (open && isPending(open) && isApproval(open) && wanted(open)) batch.push(open);
  }
  return batch;
}

/** A queued request is approved under today's rules, as if its turn had come. */
function judgeOutOfTurn(work: Work, draft: Draft): void {
  const { context } = work;
  const { presentation } = draft;
  if (!isOursToAdvance(context, draft)) {
    draft.presentation = { ...presentation, provisional: true };
    return;
  }
  const verdict = takeTodaysTerms(context, draft);
  const refusal =
    verdict?.action === 'deny'
      ? REFUSALS.byRule(verdict.rule, verdict.reason && maskSecrets(verdict.reason))
      : ineligibility(context, draft);
  if (refusal) refuse(work, draft, refusal);
  // Under a quorum it stays queued, and is judged once more.
  else
    draft.presentation = {
      ...draft.presentation,
      matched: verdict?.action === 'ask' ? verdict.matched : presentation.matched,
    };
}

async function answerListed(work: Work, draft: Draft, seat: Seat, answer: Answer): Promise<AnswerResult> {
  const object = (): AnswerResult | undefined => objectionToAnswer(work, draft, seat, answer, { queuedToo: true });
  if (answer.decision === 'approve' && draft.status.pushedAt === undefined && !object()) judgeOutOfTurn(work, draft);
  const result = object() ?? { ok: true };
  if (result.ok) await count(work, draft, seat, answer);
  return result;
}

/** Gives one answer to each listed request, as it was shown. Resolves to what became of each. */
export async function respondAll(work: Work, seat: Seat, { listed, ...given }: BatchAnswer): Promise<AnswerResult[]> {
  const results: AnswerResult[] = [];
  const queues = new Set<string | undefined>();
  for (const shown of listed) {
    const record = await work.tx.approval(shown.approvalId);
    const draft = record && (await currentDraft(work, record));
    results.push(draft ? await answerListed(work, draft, seat, { ...given, ...shown }) : refused('not-found'));
    if (draft) queues.add(queueOf(write(work, draft)));
  }
  // Only now, so that none of the listed gets a card on its way out.
  for (const key of queues) if (key !== undefined) await advanceQueue(work, key);
  return results;
}
