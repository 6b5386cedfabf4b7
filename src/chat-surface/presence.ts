import { formatIdentity } from '../base/identity.ts';
import type { Identity } from '../base/types.ts';
import { type Context, transact, type Work } from '../core/context.ts';
import { type ApprovalRecord, isPending, type Push } from '../core/model/record.ts';
import { EVERYWHERE, placeOf, SEATS, type Seat } from '../core/model/seats.ts';
import type { Collection, Reader, Tx } from '../core/model/store-port.ts';
import { hasReceived, presentAudience, push, unreceive } from '../core/steps/audience.ts';
import { approversOf } from '../core/steps/eligibility.ts';
import { editAll } from '../core/steps/lifecycle.ts';
import { findCards, lacks, reportPresent } from '../core/steps/presence.ts';
import { namedApprovers } from './outbox/enqueue.ts';
import { directSeat, routeOf, windowSeat } from './routing.ts';
import { type Shared, SURFACE } from './shared.ts';

/** The identities that said `away`. It holds for all of that person's. */
const AWAY: Collection<Identity> = { name: 'away' };

/** A seat's presence is stored again only after this share of the period, so that a chatty group costs few writes. */
const REFRESH_SHARE = 1 / 20;

export async function awayTest({ policy }: Context, reader: Reader): Promise<(who: Identity) => boolean> {
  const away = new Set((await reader.documents(AWAY)).map((who) => policy.personOf(who)));
  return (who) => away.size > 0 && away.has(policy.personOf(who));
}

async function isStale({ limits }: Context, reader: Reader, seat: Seat, now: number): Promise<boolean> {
  if (!seat.scope || !('window' in seat.scope)) return false;
  const fresh = now + limits.presenceMs * (1 - REFRESH_SHARE);
  return ((await reader.document(SEATS, seat.key))?.presentUntil ?? 0) < fresh;
}

/** Stores that the people in these seats are here. */
export async function refresh(work: Work, seats: Seat[]): Promise<void> {
  for (const seat of seats) if (await isStale(work.context, work.tx, seat, work.now)) reportPresent(work, seat);
}

/** A message, a command or a tap. Most messages of a busy group need no write. */
export async function recordActivity(context: Context, seats: Seat[]): Promise<void> {
  for (const seat of seats) {
    if (await isStale(context, context.store, seat, context.clock.now())) {
      return transact(context, (work) => refresh(work, seats));
    }
  }
}

/** Gives someone who is here the cards that did not reach this chat. */
export async function pushMissed(context: Context, seat: Seat): Promise<void> {
  const place = placeOf(seat);
  const isAway = async (reader: Reader): Promise<boolean> => (await awayTest(context, reader))(seat.who);
  const [anyMissed] = await context.store.shown({ which: 'missed', place, limit: 1 });
  if (!anyMissed || (await isAway(context.store))) return;
  const missed = await findCards(context, place, 'missed', (record) => lacks(context, record, seat));
  await editAll(context, missed, async (work, draft) => {
    if (lacks(context, draft, seat) && !(await isAway(work.tx))) await push(work, draft, [seat]);
  });
}

/** The participants of a hand turn have just typed in its chat. */
export async function recordRequest(work: Work, { ask }: ApprovalRecord): Promise<void> {
  const { chat, origin } = ask.shown;
  if (!chat || ask.ownerOnly || origin.kind !== 'hand' || !ask.askedInOwnChat) return;
  for (const who of origin.participants) {
    if (who.platform === chat.platform) await refresh(work, [windowSeat(chat, who.userId)]);
  }
}

/** Those who count as present without a word: owners in their DMs, and named approvers where their rule asks. */
function impliedSeats(shared: Shared, record: ApprovalRecord): Seat[] {
  const { chat } = record.ask.shown;
  if (!record.ask.ownerOnly)
    return chat ? namedApprovers(shared, record).map((userId) => windowSeat(chat, userId)) : [];
  const owners = shared.context.policy.owners();
  return (chat ? [chat] : shared.bots).flatMap((account) =>
    owners.filter((who) => who.platform === account.platform).map((who) => directSeat(account, who.userId)),
  );
}

export async function presentSeats(shared: Shared, tx: Tx, record: ApprovalRecord, reported: Seat[]): Promise<Seat[]> {
  const isAway = await awayTest(shared.context, tx);
  const byKey = new Map([...impliedSeats(shared, record), ...reported].map((seat) => [seat.key, seat]));
  return [...byKey.values()].filter((seat) => routeOf(shared.bots, seat) && !isAway(seat.who));
}

export async function goAway(context: Context, who: Identity): Promise<void> {
  const person = context.policy.personOf(who);
  const isTheirs = (held: Push): boolean => !!held.outboxed && context.policy.personOf(held.who) === person;
  await transact(context, async ({ tx }) => tx.put(AWAY, formatIdentity(who), who));
  const holding = await findCards(context, EVERYWHERE, 'open', ({ status }) =>
    status.pushes.some((held) => held.received && isTheirs(held)),
  );
  await editAll(context, holding, async (work, draft) => {
    // They may be back before the last batch.
    const stillAway = await work.tx.document(AWAY, formatIdentity(who));
    if (stillAway && isPending(draft)) await unreceive(work, draft, isTheirs);
  });
}

export async function comeBack(context: Context, who: Identity): Promise<void> {
  const person = context.policy.personOf(who);
  const isThem = (other: Identity): boolean => context.policy.personOf(other) === person;
  const wasAway = await transact(context, async ({ tx }) => {
    const identities = (await tx.documents(AWAY)).filter(isThem);
    for (const identity of identities) tx.remove(AWAY, formatIdentity(identity));
    return identities.length > 0;
  });
  if (!wasAway) return;
  const mayBeTheirs = ({ ask }: ApprovalRecord): boolean => approversOf(context, ask)?.some(isThem) ?? true;
  await editAll(context, await findCards(context, EVERYWHERE, 'open', mayBeTheirs), async (work, draft) => {
    if (!isPending(draft)) return;
    const present = await presentAudience(work, draft);
    const lacking = present.filter(
      (seat) => seat.surface === SURFACE && isThem(seat.who) && !hasReceived(draft, seat.key),
    );
    if (lacking.length > 0) await push(work, draft, lacking);
  });
}
