import { toApproval } from '../../core/model/approval.ts';
import { contentHashOf } from '../../core/model/edits.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import { cardOf, type Drawing, ON_A_PAGE } from './items.ts';
import type { Review } from './protocol.ts';

/** Nobody reads more than this before one tap. */
const MOST_CHARS = 200_000;

/** The open requests of this one's queue that the visitor may answer, oldest first, those without a card included. */
export async function reviewOf(drawing: Drawing, record: ApprovalRecord): Promise<Review> {
  const { engine, views, seat } = drawing;
  const batch = await engine.batchOf(record, (open) => engine.eligibility.isAudience(open, seat));
  const chars = batch.reduce((sum, { ask }) => sum + JSON.stringify(ask.facts).length, 0);
  if (batch.length < 2 || chars > MOST_CHARS) return { parts: [] };
  const approvals = batch.map((open) => ({ approval: toApproval(open) }));
  // The chat's list says once what they share. Where it would have to cut one, each gets its whole card.
  const list = views.review(approvals, ON_A_PAGE);
  return {
    parts: list ? [{ blocks: list.blocks, files: [] }] : await Promise.all(batch.map((open) => cardOf(drawing, open))),
    listed: batch.map((open) => ({ approvalId: open.id, contentHash: contentHashOf(open) })),
  };
}
