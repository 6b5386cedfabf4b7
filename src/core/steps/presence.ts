import { remask } from '../../text/remask.ts';
import type { Context, Work } from '../context.ts';
import { type ApprovalRecord, isPending, type Push } from '../model/record.ts';
import { placeOf, SEATS, type Seat } from '../model/seats.ts';
import type { ShownQuery } from '../model/store-port.ts';
import { hasReceived, push, shownAt, unreceive } from './audience.ts';
import { isAudience } from './eligibility.ts';
import { edit } from './lifecycle.ts';

const YIELD_EVERY = 200;

/** Reads the cards of a place, newest first, outside any step and letting other work in between. */
export async function* browse(
  { store }: Context,
  place: string,
  which: ShownQuery['which'],
): AsyncGenerator<ApprovalRecord> {
  let read = 0;
  for await (const record of shownAt(store, place, which)) {
    yield record;
    if (++read % YIELD_EVERY === 0) await new Promise(setImmediate);
  }
}

/** The ids of the cards that `browse` finds to match, oldest first. Each may have changed since it was read. */
export async function findCards(
  context: Context,
  place: string,
  which: ShownQuery['which'],
  matches: (record: ApprovalRecord) => boolean,
): Promise<string[]> {
  const ids: string[] = [];
  for await (const record of browse(context, place, which)) if (matches(record)) ids.push(record.id);
  return ids.reverse();
}

/** Whether this seat should have the card, and does not. */
export function lacks(context: Context, record: ApprovalRecord, seat: Seat): boolean {
  return isPending(record) && !hasReceived(record, seat.key) && isAudience(context, record, seat);
}

/** Stores that a seat is present for the presence period. */
export function reportPresent({ context, tx, now }: Work, seat: Seat, process?: string): void {
  tx.put(SEATS, seat.key, { ...seat, process, presentUntil: now + context.limits.presenceMs });
}

/** Pushes a seat the open cards that it lacks, oldest first. */
export async function catchUp(work: Work, seat: Seat): Promise<void> {
  const lacking: string[] = [];
  for await (const record of shownAt(work.tx, placeOf(seat), 'open')) {
    if (lacks(work.context, record, seat)) lacking.push(record.id);
  }
  for (const id of lacking.reverse()) {
    await edit(work, id, (draft) => (isPending(draft) ? push(work, draft, [seat]) : undefined));
  }
}

/** The seat is gone, and its open cards count as not received. */
export async function reportAbsent(work: Work, seat: Seat): Promise<void> {
  work.tx.remove(SEATS, seat.key);
  const holding: string[] = [];
  for await (const record of shownAt(work.tx, placeOf(seat), 'open')) {
    if (hasReceived(record, seat.key)) holding.push(record.id);
  }
  const lost = (held: Push): boolean => held.seat === seat.key;
  for (const id of holding) {
    await edit(work, id, (draft) => (isPending(draft) ? unreceive(work, draft, lost) : undefined));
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
