// Who counts as present in chat, and who can be reached there at all.

import { isGroup, sameIdentity, TERMINAL } from '../base/identity.ts';
import type { Chat, Identity } from '../base/types.ts';
import type { Engine } from '../core/engine.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import { hasReceived, nextEscalation, quorumOf } from '../core/model/record.ts';
import { placeOf, type Seat, windowPlace } from '../core/model/seats.ts';
import type { Reader } from '../core/model/store-port.ts';
import { awayTest } from './away.ts';
import { accountKey } from './bot.ts';
import { botsFor, directSeat, routeOf, windowSeat } from './routing.ts';
import type { Shared } from './shared.ts';

function groupSeats(engine: Engine, record: ApprovalRecord): Seat[] {
  return engine.eligibility.groupsOf(record).map(({ id, chat }) => windowSeat(chat, id.userId));
}

/** Whether the request is put to a group in the chat where this seat is. Everyone there sees its card. */
export function asksGroupAt(engine: Engine, record: ApprovalRecord, seat: Seat): boolean {
  return engine.eligibility.groupsOf(record).some(({ chat }) => windowPlace(chat) === placeOf(seat));
}

/** Gives someone who is here the cards that did not reach this chat. */
export async function offerMissed(engine: Engine, seat: Seat): Promise<void> {
  const { store, cards } = engine;
  const lacks = (record: ApprovalRecord): boolean =>
    (!hasReceived(record, seat.key) && engine.eligibility.isAudience(record, seat)) ||
    groupSeats(engine, record).some(({ key }) => !hasReceived(record, key));
  const missed = await cards.find(seat, 'missed', lacks);
  if (missed.length === 0 || (await awayTest(engine, store))(seat.who)) return;
  await cards.offer(missed, (one) => one.key === seat.key || (isGroup(one.who) && placeOf(one) === placeOf(seat)));
}

/** The participants of a hand turn have just typed in its chat, which counts if it is asked there. */
export function typedBy({ ask: { chat, origin }, presentation }: ApprovalRecord): Seat[] {
  if (!chat || origin.kind !== 'hand' || presentation.ownerOnly || presentation.place !== windowPlace(chat)) return [];
  return origin.participants.filter((who) => who.platform === chat.platform).map((who) => windowSeat(chat, who.userId));
}

function hasBot({ bots }: Shared, { platform, selfId }: Chat): boolean {
  return botsFor(bots, accountKey(platform, selfId)).length > 0;
}

function ownersSeats({ engine, bots }: Shared, record: ApprovalRecord): Seat[] {
  const { chat } = record.presentation;
  const owners = engine.eligibility.approversOf(record) ?? engine.policy.owners();
  return (chat ? [chat] : bots).flatMap((account) =>
    owners.filter((who) => who.platform === account.platform).map((who) => directSeat(account, who.userId)),
  );
}

/** One DM is enough, through the bot that the request has already, or else the platform's first. */
function ownSeat(shared: Shared, { presentation: { chat } }: ApprovalRecord, who: Identity): Seat[] {
  const isChats = chat?.platform === who.platform && hasBot(shared, chat);
  const account = isChats ? chat : shared.bots.find(({ platform }) => platform === who.platform);
  return account ? [directSeat(account, who.userId)] : [];
}

/** Those who count as present without a word: owners in their DMs, and named approvers where they are asked. */
function impliedSeats(shared: Shared, record: ApprovalRecord): Seat[] {
  const { engine } = shared;
  const named = engine.eligibility
    .panelsOf(record)
    .flatMap(({ chat, people }) =>
      people.flatMap((who) => (who.platform === chat?.platform ? windowSeat(chat, who.userId) : [])),
    );
  const direct = engine.eligibility.askedDirectly(record).flatMap((who) => ownSeat(shared, record, who));
  return [
    ...(record.presentation.ownerOnly ? ownersSeats(shared, record) : []),
    ...named,
    ...groupSeats(engine, record),
    ...direct,
  ];
}

export async function presentSeats(
  shared: Shared,
  reader: Reader,
  record: ApprovalRecord,
  reported: Seat[],
): Promise<Seat[]> {
  const isAway = await awayTest(shared.engine, reader);
  const byKey = new Map([...impliedSeats(shared, record), ...reported].map((seat) => [seat.key, seat]));
  return [...byKey.values()].filter((seat) => routeOf(shared.bots, seat) && !isAway(seat.who));
}

/** Names the bot that is missing, if too few approvers can be reached without it. */
export function whyUnreachable(shared: Shared, record: ApprovalRecord, present: Seat[]): string | undefined {
  const { engine, bots } = shared;
  const { chat } = record.presentation;
  const routed = impliedSeats(shared, record).filter(
    (seat) => routeOf(bots, seat) && engine.eligibility.isAudience(record, seat),
  );
  const reached = new Set([...present, ...routed].map(({ who }) => engine.policy.personOf(who)));
  if (reached.size >= quorumOf(record) || nextEscalation(record) || engine.surfaces.hasOwn()) return undefined;
  if (routed.some(({ who }) => isGroup(who))) return undefined;
  const lacksBot = (platform: string): boolean => !bots.some((bot) => bot.platform === platform);
  if (chat && !hasBot(shared, chat)) {
    return `this service runs no ${chat.platform} bot${lacksBot(chat.platform) ? '' : ` with the selfId ${chat.selfId}`}`;
  }
  const stranded = engine.eligibility
    .approversOf(record)
    ?.find(
      (who) => lacksBot(who.platform) && !sameIdentity(who, TERMINAL) && !reached.has(engine.policy.personOf(who)),
    );
  return stranded && `one is on ${stranded.platform}, where this service runs no bot`;
}
