import { sameIdentity } from '../../base/identity.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import { isApproval, isPending } from '../../core/model/record.ts';
import type { Seat } from '../../core/model/seats.ts';
import type { Act } from '../adapter.ts';
import type { Bot } from '../bot.ts';
import type { CardItem } from '../outbox/cards.ts';
import { addCard } from '../outbox/enqueue.ts';
import { elsewhere, waitingElsewhere } from '../outbox/waiting.ts';
import { asksGroupAt } from '../presence.ts';
import { routeOf, seatsOf } from '../routing.ts';
import type { Shared } from '../shared.ts';
import type { Elsewhere } from '../views/team.ts';

const MAX_REPOSTED = 10;
/** Counting stops here, so that the answer is prompt however many wait. */
const MAX_COUNTED = 2000;
const MAX_HISTORY = 10;
/** A person who may see little must not make us read a chat's whole past. */
const MAX_HISTORY_READ = 2000;

interface Found {
  record: ApprovalRecord;
  seat: Seat;
}

function couldBeShown({ engine }: Shared, { record, seat }: Found): boolean {
  if (!engine.eligibility.covers(record, seat)) return false;
  // An asker's own `canAnswer` ends with the request. After that, only those who were shown the card see it.
  const wasShown =
    record.ask.narrowed && !isPending(record) && record.status.pushes.some(({ who }) => sameIdentity(who, seat.who));
  return wasShown || engine.eligibility.canAnswer(record, seat.who) || asksGroupAt(engine, record, seat);
}

/** Posts the newest open cards that this person could be shown here again. `total` is infinite past counting. */
export async function repostOpen(shared: Shared, bot: Bot, act: Act): Promise<{ items: CardItem[]; total: number }> {
  const { engine } = shared;
  const newest: Found[] = [];
  let total = 0;
  for (const seat of seatsOf(shared, bot, act)) {
    for await (const record of engine.cards.at(seat, 'open')) {
      if (couldBeShown(shared, { record, seat }) && ++total <= MAX_REPOSTED) newest.push({ record, seat });
      if (total > MAX_COUNTED) break;
    }
  }
  const items = await engine.write(async (writer) => {
    const added: CardItem[] = [];
    for (const { record, seat } of newest.toReversed()) {
      const route = routeOf(shared.bots, seat);
      const open = route && (await writer.watchInOutbox(record.id));
      if (open) added.push(addCard(shared, writer, open, route, []));
    }
    return added;
  });
  return { items, total: total > MAX_COUNTED ? Infinity : total };
}

/** What this person has asked for here, and others are being asked about elsewhere. */
export async function askedElsewhere(shared: Shared, bot: Bot, act: Act): Promise<Elsewhere[]> {
  const found = await Promise.all(seatsOf(shared, bot, act).map((seat) => waitingElsewhere(shared, seat)));
  return found.flat().map(elsewhere);
}

/** The latest settled approvals that this person could have been shown here, newest first. */
export async function recentlySettled(shared: Shared, bot: Bot, act: Act): Promise<ApprovalRecord[]> {
  const found: ApprovalRecord[] = [];
  for (const seat of seatsOf(shared, bot, act)) {
    let read = 0;
    let kept = 0;
    for await (const record of shared.engine.cards.at(seat, 'settled')) {
      if (isApproval(record) && couldBeShown(shared, { record, seat })) {
        found.push(record);
        kept++;
      }
      if (kept === MAX_HISTORY || ++read === MAX_HISTORY_READ) break;
    }
  }
  return found.sort((a, b) => b.seq - a.seq).slice(0, MAX_HISTORY);
}
