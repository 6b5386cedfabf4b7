// A review lists the requests of one queue. It is kept as a card of the last of them, and each of the others wakes it too.

import { toApproval } from '../../core/model/approval.ts';
import { contentHashOf } from '../../core/model/edits.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import { isPending } from '../../core/model/record.ts';
import type { Message } from '../adapter.ts';
import type { Bot } from '../bot.ts';
import { buttonData } from '../buttons.ts';
import { seatAtCard } from '../routing.ts';
import type { Shared } from '../shared.ts';
import type { Listed } from '../views/types.ts';
import type { Job } from './cards.ts';

/** No platform takes so long a message, and drawing it only to find that out would be slow. */
const TOO_MANY_CHARS = 64_000;

export function fitsOneMessage({ views }: Shared, { adapter }: Bot, batch: ApprovalRecord[], token: string): boolean {
  let chars = 0;
  for (const { ask } of batch) {
    chars += JSON.stringify(ask.facts).length;
    if (chars > TOO_MANY_CHARS) return false;
  }
  const listed = batch.map((record) => ({ approval: toApproval(record) }));
  return !!views.review(listed, { format: adapter, dataOf: (action) => buttonData(action, token) });
}

/** Whether this card offers `Review all`. */
export async function canReview(shared: Shared, bot: Bot, { item, record }: Job): Promise<boolean> {
  const { engine } = shared;
  const { to } = item.body;
  if (!record.status.behind || !isPending(record)) return false;
  const here = seatAtCard(bot, record, to, 'userId' in to ? to.userId : '');
  const batch = here ? await engine.batchOf(record, (open) => engine.eligibility.covers(open, here)) : [];
  return batch.length > 1 && fitsOneMessage(shared, bot, batch, item.id);
}

export function composeReview({ views }: Shared, { adapter }: Bot, { item, listed: records = [] }: Job): Message {
  const hashes = new Map(item.body.listed?.map(({ approvalId, contentHash }) => [approvalId, contentHash]));
  const listed = records.map(
    (one): Listed => ({ approval: toApproval(one), edited: hashes.get(one.id) !== contentHashOf(one) }),
  );
  const options = {
    format: adapter,
    dataOf: (action: Parameters<typeof buttonData>[0]) => buttonData(action, item.id),
  };
  const isOpen = listed.some(({ approval, edited }) => approval.state === 'pending' && !edited);
  return (isOpen && views.review(listed, options)) || views.endedReview(listed, options);
}
