// Who counts as present in chat, and what their coming and going asks of the core.

import { formatIdentity } from '../base/identity.ts';
import type { Identity } from '../base/types.ts';
import type { Engine } from '../core/engine.ts';
import type { ApprovalRecord, Push } from '../core/model/format.ts';
import { hasReceived } from '../core/model/record.ts';
import type { Seat } from '../core/model/seats.ts';
import { EVERYWHERE, placeOf, windowPlace } from '../core/model/seats.ts';
import type { Collection, Reader } from '../core/model/store-port.ts';
import { namedApprovers } from './outbox/enqueue.ts';
import { directSeat, routeOf, windowSeat } from './routing.ts';
import type { Shared } from './shared.ts';
import { SURFACE } from './shared.ts';

/** The identities that said `away`. It holds for all of that person's. */
const AWAY: Collection<Identity> = { name: 'away' };

export async function awayTest({ policy }: Engine, reader: Reader): Promise<(who: Identity) => boolean> {
  const away = new Set((await reader.documents(AWAY)).map((who) => policy.personOf(who)));
  return (who) => away.size > 0 && away.has(policy.personOf(who));
}

/** Gives someone who is here the cards that did not reach this chat. */
export async function offerMissed(engine: Engine, seat: Seat): Promise<void> {
  const { store, cards } = engine;
  const place = placeOf(seat);
  const [anyMissed] = await store.shown({ which: 'missed', place, limit: 1 });
  if (!anyMissed || (await awayTest(engine, store))(seat.who)) return;
  const lacks = (record: ApprovalRecord): boolean => !hasReceived(record, seat.key) && engine.isAudience(record, seat);
  await cards.offer(await cards.find(place, 'missed', lacks), ({ key }) => key === seat.key);
}

/** The participants of a hand turn have just typed in its chat, which counts if it is asked there. */
export function typedBy({ ask: { chat, origin }, presentation }: ApprovalRecord): Seat[] {
  if (!chat || origin.kind !== 'hand' || presentation.ownerOnly || presentation.place !== windowPlace(chat)) return [];
  return origin.participants.filter((who) => who.platform === chat.platform).map((who) => windowSeat(chat, who.userId));
}

/** Those who count as present without a word: owners in their DMs, and named approvers where their rule asks. */
function impliedSeats(shared: Shared, record: ApprovalRecord): Seat[] {
  const { engine, bots } = shared;
  const { chat, ownerOnly } = record.presentation;
  if (!ownerOnly) return chat ? namedApprovers(shared, record).map((userId) => windowSeat(chat, userId)) : [];
  const owners = engine.approversOf(record) ?? engine.policy.owners();
  return (chat ? [chat] : bots).flatMap((account) =>
    owners.filter((who) => who.platform === account.platform).map((who) => directSeat(account, who.userId)),
  );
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

export async function goAway(engine: Engine, who: Identity): Promise<void> {
  const { cards, policy } = engine;
  const person = policy.personOf(who);
  const isTheirs = (held: Push): boolean => held.received && !!held.outboxed && policy.personOf(held.who) === person;
  await engine.write(async ({ tx }) => tx.put(AWAY, formatIdentity(who), who));
  await cards.withdraw(await cards.find(EVERYWHERE, 'open', ({ status }) => status.pushes.some(isTheirs)), isTheirs);
}

export async function comeBack(engine: Engine, who: Identity): Promise<void> {
  const { cards, policy } = engine;
  const person = policy.personOf(who);
  const isThem = (other: Identity): boolean => policy.personOf(other) === person;
  const wasAway = await engine.write(async ({ tx }) => {
    const identities = (await tx.documents(AWAY)).filter(isThem);
    for (const identity of identities) tx.remove(AWAY, formatIdentity(identity));
    return identities.length > 0;
  });
  if (!wasAway) return;
  const theirs = await cards.find(EVERYWHERE, 'open', (record) => engine.approversOf(record)?.some(isThem) ?? true);
  await cards.offer(theirs, (seat) => seat.surface === SURFACE && isThem(seat.who));
}
