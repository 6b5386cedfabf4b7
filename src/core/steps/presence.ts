// What a seat's coming and going does to the open cards.

import { remask } from '../../text/remask.ts';
import type { Work } from '../context.ts';
import type { ApprovalRecord, Push } from '../model/format.ts';
import { hasReceived, isPending } from '../model/record.ts';
import { SEATS, type Seat } from '../model/seats.ts';
import { idsOf, offer, unreceive, withdraw } from './audience.ts';
import { edit } from './lifecycle.ts';
import { shownAt } from './places.ts';
import { isAudience } from './where-asked.ts';

function openCards({ tx }: Work, seat: Seat, matches: (record: ApprovalRecord) => boolean): Promise<string[]> {
  return idsOf(shownAt(tx, seat, 'open'), matches);
}

/** Offers a seat the open cards that it lacks, oldest first. */
export async function catchUp(work: Work, seat: Seat): Promise<void> {
  const lacks = (record: ApprovalRecord): boolean =>
    !hasReceived(record, seat.key) && isAudience(work.context, record, seat);
  for (const id of await openCards(work, seat, lacks)) {
    await edit(work, id, (draft) => offer(work, draft, ({ key }) => key === seat.key));
  }
}

/** The seat is gone, and its open cards count as not received. */
export async function reportAbsent(work: Work, seat: Seat): Promise<void> {
  work.tx.remove(SEATS, seat.key);
  for (const id of await openCards(work, seat, (record) => hasReceived(record, seat.key))) {
    await edit(work, id, (draft) => withdraw(work, draft, (held) => held.seat === seat.key));
  }
}

export function reportUndelivered(work: Work, approvalId: string, seatKeys: string[], why = ''): Promise<void> {
  const lost = (held: Push): boolean => held.received && seatKeys.includes(held.seat);
  return edit(work, approvalId, (draft) => {
    if (!isPending(draft) || !draft.status.pushes.some(lost)) return undefined;
    draft.status.undelivered = remask(why);
    return unreceive(work, draft, lost);
  });
}
