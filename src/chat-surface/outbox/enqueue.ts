import { sameIdentity } from '../../base/identity.ts';
import type { Identity } from '../../base/types.ts';
import type { Writer } from '../../core/engine.ts';
import { editionOf } from '../../core/model/edits.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import { type Seat, windowPlace } from '../../core/model/seats.ts';
import type { Destination } from '../adapter.ts';
import { accountKey } from '../bot.ts';
import { botsFor, type Route, routeKey, routeOf, windowAt } from '../routing.ts';
import { type Shared, SURFACE } from '../shared.ts';
import { type Card, type CardItem, isOutdated, nextReminder } from './cards.ts';
import { chatToTell, tellChat } from './waiting.ts';

const MAX_MENTIONS = 20;

type Writing = Pick<Writer, 'tx' | 'now'>;

/** The approvers whom a rule names for the chat at the end of this route. */
export function namedAt({ engine }: Shared, record: ApprovalRecord, route: Route): Identity[] {
  const window = windowAt(record, route);
  if (!window) return [];
  const panels = engine.eligibility
    .panelsOf(record)
    .filter(({ chat }) => chat && windowPlace(chat) === windowPlace(window));
  const here = panels.flatMap(({ people }) => people).filter(({ platform }) => platform === window.platform);
  return [...new Map(here.map((who) => [who.userId, who])).values()];
}

/** Those who are away have no seat, and are not alerted. */
function toMention(shared: Shared, record: ApprovalRecord, route: Route, seats: Seat[]): string[] {
  const seated = new Set(seats.map(({ who }) => who.userId));
  return namedAt(shared, record, route)
    .map(({ userId }) => userId)
    .filter((userId) => seats.length === 0 || seated.has(userId));
}

/** Where a DM has topics, its card goes to the one that the request came from. Such a DM has its person's id. */
function inAskingTopic({ ask: { chat } }: ApprovalRecord, { account, to }: Route): Destination {
  const isThere =
    chat?.threadId && 'userId' in to && to.userId === chat.chatId && account === accountKey(chat.platform, chat.selfId);
  return isThere ? { ...to, threadId: chat.threadId } : to;
}

/** Puts a new card in the outbox. One for no seats is a copy that someone asked for. */
export function addCard(
  shared: Shared,
  { tx, now }: Writing,
  record: ApprovalRecord,
  route: Route,
  seats: Seat[],
  extra?: Pick<Card, 'quiet' | 'listed' | 'thenTell'>,
): CardItem {
  const original = seats.length > 0;
  const body: Card = {
    to: original ? inAskingTopic(record, route) : route.to,
    agent: record.ask.keys.agent,
    seats: seats.map(({ key }) => key),
    mention: toMention(shared, record, route, seats).slice(0, MAX_MENTIONS),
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

/** `added`: people whom an escalation names here. A card that is there already alerts them by a reminder. */
function addSeats({ tx, now }: Writing, item: CardItem, seats: Seat[], added: string[]): void {
  const { mention, copies, remindAt } = item.body;
  const alerts = copies.length > 0 && added.some((userId) => !mention.includes(userId));
  const body = {
    ...item.body,
    seats: [...new Set([...item.body.seats, ...seats.map(({ key }) => key)])],
    mention: [...new Set([...mention, ...added])].slice(0, MAX_MENTIONS),
    remindAt: alerts ? now : remindAt,
  };
  // Someone is here now, so a send that is being retried need not sit out its pause.
  tx.putOutbox({ ...item, body, dueAt: copies.length === 0 || alerts ? now : item.dueAt });
}

function isAskersDm({ ask }: ApprovalRecord, { who, scope }: Seat): boolean {
  const isDirect = !!scope && 'selfId' in scope && who.platform === ask.chat?.platform;
  return isDirect && ask.origin.participants.some((asker) => sameIdentity(asker, who));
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
    ({ body }) =>
      !body.listed && !body.waiting && !isOutdated(body, record) && (!body.failed || body.copies.length > 0),
  );
  const toTell = again ? undefined : chatToTell(record);
  for (const [key, chat] of seatsByChat(shared, seats)) {
    const here = usable.filter((item) => routeKeyOf(shared, item) === key);
    const card = here.find(({ body }) => body.copies.length > 0) ?? here[0];
    if (card) {
      const added = record.presentation.escalated ? toMention(shared, record, chat.route, chat.seats) : [];
      addSeats(writing, card, chat.seats, added);
    } else {
      const thenTell = (toTell && chat.seats.some((seat) => isAskersDm(record, seat))) || undefined;
      addCard(shared, writing, record, chat.route, chat.seats, {
        quiet: again ? undefined : record.status.quiet,
        thenTell,
      });
    }
    const { account } = chat.route;
    for (const bot of botsFor(shared.bots, account)) writing.tx.afterCommit(() => bot.expect(account));
  }
  if (toTell && !seats.some((seat) => isAskersDm(record, seat))) tellChat(shared, writing, record, toTell);
}

/** A card that arrives after it was reported undelivered counts after all. */
export function countAsReceived(shared: Shared, writer: Writer, item: CardItem): Promise<void> {
  const chat = routeKeyOf(shared, item);
  return writer.offer(item.approvalId, (seat) => seat.surface === SURFACE && seatsByChat(shared, [seat]).has(chat));
}
