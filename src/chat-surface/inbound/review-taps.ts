// `Review all`, `Approve all` and `Deny all`.

import { contentHashOf } from '../../core/model/edits.ts';
import { isPending } from '../../core/model/record.ts';
import type { Tap } from '../adapter.ts';
import type { Bot } from '../bot.ts';
import type { Pressed } from '../buttons.ts';
import { addCard } from '../outbox/enqueue.ts';
import { fitsOneMessage } from '../outbox/reviews.ts';
import type { Shared } from '../shared.ts';
import { type Decided, onCard, refusalNotice } from './taps.ts';

/** Posts the requests that wait with this card and that the tapper may answer. The list is fixed from here on. */
export function review(shared: Shared, bot: Bot, tap: Tap, { token }: Pressed): Promise<Decided> {
  const { engine } = shared;
  return onCard(shared, bot, tap, token, async (writer, { item, record }, seat) => {
    if (!engine.eligibility.isAudience(record, seat)) return { notice: 'forbidden' };
    const batch = await engine.batchOf(record, (open) => engine.eligibility.isAudience(open, seat), writer.tx);
    const last = batch.at(-1);
    if (!last || batch.length < 2) return { notice: 'review-alone' };
    if (!fitsOneMessage(shared, bot, batch, token)) return { notice: 'review-too-long' };
    const open = await writer.watchInOutbox(last.id);
    if (!open) return { notice: 'review-alone' };
    for (const { id } of batch) await writer.watchInOutbox(id, last.id);
    const listed = batch.map((one) => ({ approvalId: one.id, contentHash: contentHashOf(one) }));
    const route = { account: item.account, to: item.body.to };
    return { notice: 'review-follows', item: addCard(shared, writer, open, route, [], { listed }) };
  });
}

export function answerAll(shared: Shared, bot: Bot, tap: Tap, { action, token }: Pressed): Promise<Decided> {
  const decision = action === 'approve-all' ? 'approve' : 'deny';
  return onCard(shared, bot, tap, token, async (writer, { item }, seat) => {
    const { listed } = item.body;
    if (!listed) return { notice: 'not-found' };
    const results = await writer.answerAll(seat, { listed, decision, name: tap.user.name });
    const refusals = results.filter((result) => !result.ok);
    if (refusals[0] && refusals.length === listed.length) return { notice: refusalNotice(refusals[0]) };
    if (refusals.length > 0) return { notice: 'batch-partly' };
    for (const { approvalId } of listed) {
      const now = await writer.tx.approval(approvalId);
      if (now && isPending(now)) return { notice: 'batch-voted' };
    }
    return { notice: decision === 'approve' ? 'batch-approved' : 'batch-denied' };
  });
}
