import type { Writer } from '../../core/engine.ts';
import { editionOf } from '../../core/model/edits.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import type { Seat } from '../../core/model/seats.ts';
import type { SurfaceTx } from '../../core/model/store-port.ts';
import { botsFor, type Route, routeKey, routeOf } from '../routing.ts';
import { type Shared, SURFACE } from '../shared.ts';
import { type Card, type CardItem, isOutdated, nextReminder } from './cards.ts';

const MAX_MENTIONS = 20;

type Writing = Pick<Writer, 'tx' | 'now'>;

/** The approvers whom a rule names, on the platform where it asks. */
export function namedApprovers({ engine }: Shared, record: ApprovalRecord): string[] {
  const { terms, ownerOnly, chat } = record.presentation;
  if (!Array.isArray(terms?.approvers) || ownerOnly) return [];
  const here = (engine.approversOf(record) ?? []).filter((who) => who.platform === chat?.platform);
  return here.map((who) => who.userId);
}

/** Puts a new card in the outbox. One for no seats is a copy that someone asked for. */
export function addCard(
  shared: Shared,
  { tx, now }: Writing,
  record: ApprovalRecord,
  route: Route,
  seats: Seat[],
  extra?: Pick<Card, 'quiet' | 'listed'>,
): CardItem {
  const original = seats.length > 0;
  // Those who are away have no seat, and are not alerted.
  const seated = new Set(seats.map(({ who }) => who.userId));
  const mention = namedApprovers(shared, record).filter((userId) => !original || seated.has(userId));
  const body: Card = {
    to: route.to,
    seats: seats.map(({ key }) => key),
    mention: mention.slice(0, MAX_MENTIONS),
    original,
    edition: editionOf(record) || undefined,
    ...extra,
    filesSent: 0,
    copies: [],
    failures: 0,
    remindAt: nextReminder({ original }, record, now),
  };
  const item = { id: shared.engine.newId(), approvalId: record.id, account: route.account, dueAt: now, body };
  tx.putOutbox(item);
  return item;
}

function routeKeyOf({ bots }: Shared, { account, body }: CardItem): string {
  return routeKey(bots, { account, to: body.to });
}

function seatsByChat({ bots }: Shared, seats: Seat[]): Map<string, { route: Route; seats: Seat[] }> {
  const chats = new Map<string, { route: Route; seats: Seat[] }>();
  for (const seat of seats) {
    const route = routeOf(bots, seat);
    if (!route) continue;
    const key = routeKey(bots, route);
    if (!chats.get(key)?.seats.push(seat)) chats.set(key, { route, seats: [seat] });
  }
  return chats;
}

function addSeats(tx: SurfaceTx, item: CardItem, seats: Seat[], now: number): void {
  const body = { ...item.body, seats: [...new Set([...item.body.seats, ...seats.map(({ key }) => key)])] };
  // Someone is here now, so a send that is being retried need not sit out its pause.
  tx.putOutbox({ ...item, body, dueAt: body.copies.length === 0 ? now : item.dueAt });
}

/** A chat gets one card, however many seats it has and however often they come back. */
export async function enqueue(
  shared: Shared,
  writing: Writing,
  record: ApprovalRecord,
  { seats, again }: { seats: Seat[]; again: boolean },
): Promise<void> {
  const earlier = again ? await writing.tx.outboxOf<Card>(record.id) : [];
  const usable = earlier.filter(
    ({ body }) => !body.listed && !isOutdated(body, record) && (!body.failed || body.copies.length > 0),
  );
  for (const [key, chat] of seatsByChat(shared, seats)) {
    const here = usable.filter((item) => routeKeyOf(shared, item) === key);
    const card = here.find(({ body }) => body.copies.length > 0) ?? here[0];
    if (card) addSeats(writing.tx, card, chat.seats, writing.now);
    else addCard(shared, writing, record, chat.route, chat.seats, { quiet: again ? undefined : record.status.quiet });
    const { account } = chat.route;
    for (const bot of botsFor(shared.bots, account)) writing.tx.afterCommit(() => bot.expect(account));
  }
}

/** A card that arrives after it was reported undelivered counts after all. */
export function countAsReceived(shared: Shared, writer: Writer, item: CardItem): Promise<void> {
  const chat = routeKeyOf(shared, item);
  return writer.offer(item.approvalId, (seat) => seat.surface === SURFACE && seatsByChat(shared, [seat]).has(chat));
}
