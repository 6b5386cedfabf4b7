import type { Work } from '../context.ts';
import { type ApprovalRecord, isPending, type Push } from '../model/record.ts';
import { EVERYWHERE, placeOf, type ReportedSeat, SEATS, type Seat } from '../model/seats.ts';
import type { Reader, ShownQuery } from '../model/store-port.ts';
import { audit, type Draft } from './draft.ts';
import { isAudience } from './eligibility.ts';

const PAGE = 100;

/** The pushed approvals of a place, newest first, a page in memory at a time. */
export async function* shownAt(
  reader: Reader,
  place: string,
  which: ShownQuery['which'],
): AsyncGenerator<ApprovalRecord> {
  let beforeSeq: number | undefined;
  do {
    const page = await reader.shown({ which, place: place === EVERYWHERE ? undefined : place, beforeSeq, limit: PAGE });
    yield* page;
    beforeSeq = page[PAGE - 1]?.seq;
  } while (beforeSeq !== undefined);
}

export function hasReceived({ status }: ApprovalRecord, seatKey: string): boolean {
  return status.pushes.some((push) => push.seat === seatKey && push.received);
}

/** An open card keeps a seat present after its report has lapsed. Without one the seat is dropped. */
async function lingers({ tx }: Work, seat: ReportedSeat): Promise<boolean> {
  const known = seat.keptBy === undefined ? undefined : await tx.approval(seat.keptBy);
  if (known && isPending(known) && hasReceived(known, seat.key)) return true;
  for await (const record of shownAt(tx, placeOf(seat), 'open')) {
    if (!hasReceived(record, seat.key)) continue;
    tx.put(SEATS, seat.key, { ...seat, keptBy: record.id });
    return true;
  }
  tx.remove(SEATS, seat.key);
  return false;
}

/** The seats that are present and could be shown this approval. */
export async function presentAudience(work: Work, record: ApprovalRecord): Promise<Seat[]> {
  const { context, tx, now } = work;
  const reported = [...(await tx.documents(SEATS, EVERYWHERE)), ...(await tx.documents(SEATS, record.ask.keys.place))];
  const live: Seat[] = [];
  const stored: Seat[] = [];
  for (const seat of reported) {
    if (!isAudience(context, record, seat)) continue;
    if (now < seat.presentUntil || (await lingers(work, seat))) (seat.process ? live : stored).push(seat);
  }
  const standing = (await context.storedSurface?.present(tx, record, stored)) ?? [];
  return [...live, ...standing.filter((seat) => isAudience(context, record, seat))];
}

/** Gives the card to these seats. The first push starts the wait. */
export async function push(work: Work, draft: Draft, seats: Seat[]): Promise<void> {
  const { context, tx, now } = work;
  const { status, ask } = draft;
  const again = status.pushedAt !== undefined;
  if (!again) {
    status.pushedAt = now;
    status.expiresAt = Math.min(now + (ask.terms?.waitMs ?? context.limits.waitMs), ask.deadline ?? Infinity);
  }
  const { storedSurface } = context;
  const outboxed = seats.filter((seat) => seat.surface === storedSurface?.name);
  const added = seats.map(
    (seat): Push => ({ seat: seat.key, who: seat.who, received: true, outboxed: outboxed.includes(seat) || undefined }),
  );
  status.pushes = [...status.pushes.filter((old) => !seats.some((seat) => seat.key === old.seat)), ...added];
  status.graceUntil = undefined;
  status.undelivered = undefined;
  audit(work, draft, again ? 'pushed-again' : 'pushed');
  if (outboxed.length === 0) return;
  status.outboxed = true;
  await storedSurface?.push(tx, draft, outboxed, { now, again });
}

/** Pushes an open card to whoever is present and has never had it. Resolves to whether there was anyone. */
export async function pushToNewcomers(work: Work, draft: Draft): Promise<boolean> {
  const present = await presentAudience(work, draft);
  const newcomers = present.filter((seat) => !draft.status.pushes.some((old) => old.seat === seat.key));
  if (newcomers.length > 0) await push(work, draft, newcomers);
  return newcomers.length > 0;
}

/** Counts these pushes as not received. If that leaves nobody with the card, the grace period starts. */
export async function unreceive(work: Work, draft: Draft, lost: (push: Push) => boolean): Promise<void> {
  const { status } = draft;
  if (!status.pushes.some((old) => old.received && lost(old))) return;
  status.pushes = status.pushes.map((old) => (lost(old) ? { ...old, received: false } : old));
  if (status.pushes.some((old) => old.received) || (await pushToNewcomers(work, draft))) return;
  status.graceUntil = work.now + work.context.limits.graceMs;
}
