// Storing that a seat is present.

import type { Context, Work } from '../context.ts';
import { SEATS, type Seat } from '../model/seats.ts';
import type { Reader } from '../model/store-port.ts';

/** A seat's presence is stored again only after this share of the period, so that a chatty group costs few writes. */
const REFRESH_SHARE = 1 / 20;

/** Stores that a seat is present for the presence period. With a `process`, the seat ends with it. */
export function reportPresent({ context, tx, now }: Work, seat: Seat, process?: string): void {
  tx.put(SEATS, seat.key, { ...seat, process, presentUntil: now + context.limits.presenceMs });
}

/** Only a window's seats go by activity. */
export async function isStale({ limits }: Context, reader: Reader, seat: Seat, now: number): Promise<boolean> {
  if (!seat.scope || !('window' in seat.scope)) return false;
  const fresh = now + limits.presenceMs * (1 - REFRESH_SHARE);
  return ((await reader.document(SEATS, seat.key))?.presentUntil ?? 0) < fresh;
}

/** Stores that the people in these seats have just done something. */
export async function reportActivity(work: Work, seats: Seat[]): Promise<void> {
  for (const seat of seats) if (await isStale(work.context, work.tx, seat, work.now)) reportPresent(work, seat);
}
