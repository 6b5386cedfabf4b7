// Which seats hold a card: giving it to them, and counting it as lost.

import type { Work } from '../context.ts';
import type { ApprovalRecord, Push } from '../model/format.ts';
import { hasReceived, isPending, windowsOf } from '../model/record.ts';
import { EVERYWHERE, OWNERS, type ReportedSeat, SEATS, type Seat, windowPlace } from '../model/seats.ts';
import { audit, type Draft } from './draft.ts';
import { isForeign, periodsFor } from './eligibility.ts';
import { escalate } from './escalation.ts';
import { otherPlacesOf, shownAt } from './places.ts';
import { startWait } from './sending.ts';
import { isAudience } from './where-asked.ts';

/** Chooses among the seats that are present and lack this card. */
export type SeatFilter = (seat: Seat, record: ApprovalRecord) => boolean;

/** The ids of the records that match, oldest first. */
export async function idsOf(
  newestFirst: AsyncIterable<ApprovalRecord>,
  matches: (record: ApprovalRecord) => boolean,
): Promise<string[]> {
  const ids: string[] = [];
  for await (const record of newestFirst) if (matches(record)) ids.push(record.id);
  return ids.reverse();
}

/** An open card keeps a seat present after its report has lapsed. Without one the seat is dropped. */
async function lingers({ tx }: Work, seat: ReportedSeat): Promise<boolean> {
  const known = seat.keptBy === undefined ? undefined : await tx.approval(seat.keptBy);
  if (known && isPending(known) && hasReceived(known, seat.key)) return true;
  for await (const record of shownAt(tx, seat, 'open')) {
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
  const { place, escalated } = record.presentation;
  const places = escalated ? new Set([place, OWNERS, ...windowsOf(record).map(windowPlace)]) : [place];
  const reported: ReportedSeat[] = [];
  for (const each of [EVERYWHERE, ...places]) reported.push(...(await tx.documents(SEATS, each)));
  const live: Seat[] = [];
  const stored: Seat[] = [];
  for (const seat of reported) {
    if (!isAudience(context, record, seat)) continue;
    if (now < seat.presentUntil || (await lingers(work, seat))) (seat.process ? live : stored).push(seat);
  }
  const inChat = (await context.storedSurface?.present(tx, record, stored)) ?? [];
  return [...live, ...inChat.filter((seat) => isAudience(context, record, seat))];
}

/** The same, after as many steps of its escalation as it takes to find anyone. */
export async function reachAudience(work: Work, draft: Draft): Promise<Seat[]> {
  let seats = await presentAudience(work, draft);
  while (seats.length === 0 && escalate(work, draft)) seats = await presentAudience(work, draft);
  return seats;
}

/** Unless its rule says how long, those whom the last step adds get the usual time. */
function waitMsOf({ context }: Work, draft: Draft): number {
  const { terms, periods } = draft.presentation;
  const usualMs = draft.ask.detached ? context.limits.detachedWaitMs : context.limits.waitMs;
  const waitMs = (isForeign(context, draft.ask) ? periods?.waitMs : undefined) ?? usualMs;
  return terms?.waitMs ?? (terms?.escalate?.at(-1)?.afterMs ?? 0) + waitMs;
}

/** Gives the card to these seats. The first push starts the wait. */
export async function push(work: Work, draft: Draft, seats: Seat[]): Promise<void> {
  const { context, tx, now } = work;
  const { status, ask } = draft;
  const again = status.pushedAt !== undefined;
  if (!again) {
    status.pushedAt = now;
    status.expiresAt = Math.min(now + waitMsOf(work, draft), ask.deadline ?? Infinity);
  }
  const { storedSurface } = context;
  const outboxed = seats.filter((seat) => seat.surface === storedSurface?.name);
  const added = seats.map(
    (seat): Push => ({ seat: seat.key, who: seat.who, received: true, outboxed: outboxed.includes(seat) || undefined }),
  );
  status.pushes = [...status.pushes.filter((old) => !seats.some((seat) => seat.key === old.seat)), ...added];
  status.otherPlaces = otherPlacesOf(context, draft, status.otherPlaces);
  status.graceUntil = undefined;
  status.undelivered = undefined;
  audit(work, draft, again ? 'pushed-again' : 'pushed');
  if (outboxed.length < seats.length) startWait(work, draft);
  else if (!again)
    status.sendBy = Math.min((status.expiresAt ?? now) + context.limits.graceMs, ask.deadline ?? Infinity);
  if (!storedSurface || (outboxed.length === 0 && !ask.chat)) return;
  status.outboxed = true;
  await storedSurface.push(tx, draft, outboxed, { now, again });
}

/** Offers an open card again, to the wanted seats that are present and lack it. Resolves to whether there were any. */
export async function offer(work: Work, draft: Draft, wanted: SeatFilter): Promise<boolean> {
  if (!isPending(draft) || draft.status.pushedAt === undefined) return false;
  const present = await presentAudience(work, draft);
  const seats = present.filter((seat) => !hasReceived(draft, seat.key) && wanted(seat, draft));
  if (seats.length > 0) await push(work, draft, seats);
  return seats.length > 0;
}

export function isNewcomer(seat: Seat, { status }: ApprovalRecord): boolean {
  return !status.pushes.some((old) => old.seat === seat.key);
}

/** A vote is not thrown away, nor a long wait cut short, because the people who had the card said `away`. */
function outlastsAway({ context }: Work, { status: { pushes, votes, pushedAt = 0, expiresAt = 0 } }: Draft): boolean {
  return pushes.some(({ away }) => away) && (votes.length > 0 || expiresAt - pushedAt > context.limits.presenceMs);
}

/** Counts these pushes as not received. If that leaves nobody with the card, it escalates, or the grace period starts. */
export async function unreceive(work: Work, draft: Draft, lost: (push: Push) => boolean, away?: true): Promise<void> {
  const { status } = draft;
  if (!status.pushes.some((old) => old.received && lost(old))) return;
  status.pushes = status.pushes.map((old) =>
    old.received && lost(old) ? { ...old, received: false, away: old.outboxed && away } : old,
  );
  if (status.pushes.some((old) => old.received)) return;
  do {
    if (await offer(work, draft, isNewcomer)) return;
  } while (escalate(work, draft));
  if (!outlastsAway(work, draft)) status.graceUntil = work.now + periodsFor(work.context, draft).graceMs;
}

/** Takes an open card from seats that have gone. One that has come back meanwhile keeps it. */
export async function withdraw(work: Work, draft: Draft, gone: (push: Push) => boolean): Promise<void> {
  if (!isPending(draft)) return;
  const present = await presentAudience(work, draft);
  await unreceive(work, draft, (held) => gone(held) && !present.some((seat) => seat.key === held.seat), true);
}
