import { sameIdentity } from '../../base/identity.ts';
import { transact } from '../../core/context.ts';
import { type ApprovalRecord, isPending } from '../../core/model/record.ts';
import { placeOf, type Seat } from '../../core/model/seats.ts';
import { canAnswer, covers } from '../../core/steps/eligibility.ts';
import { edit } from '../../core/steps/lifecycle.ts';
import { browse } from '../../core/steps/presence.ts';
import type { Act } from '../adapter.ts';
import type { Bot } from '../bot.ts';
import type { CardItem } from '../outbox/cards.ts';
import { addCard } from '../outbox/enqueue.ts';
import { routeOf, seatsOf } from '../routing.ts';
import type { Shared } from '../shared.ts';

const MAX_REPOSTED = 10;
const MAX_HISTORY = 10;
/** A person who may see little must not make us read a chat's whole past. */
const MAX_HISTORY_READ = 2000;

interface Found {
  record: ApprovalRecord;
  seat: Seat;
}

function couldBeShown({ context }: Shared, { record, seat }: Found): boolean {
  if (!covers(context, record.ask, seat)) return false;
  // An asker's own `canAnswer` ends with the request. After that, only those who were shown the card see it.
  const wasShown =
    record.ask.narrowed && !isPending(record) && record.status.pushes.some(({ who }) => sameIdentity(who, seat.who));
  return wasShown || canAnswer(context, record, seat.who);
}

/** Posts the newest open cards that this person could be shown here again. */
export async function repostOpen(shared: Shared, bot: Bot, act: Act): Promise<{ items: CardItem[]; total: number }> {
  const { context } = shared;
  const newest: Found[] = [];
  let total = 0;
  for (const seat of seatsOf(shared, bot, act)) {
    for await (const record of browse(context, placeOf(seat), 'open')) {
      if (couldBeShown(shared, { record, seat }) && ++total <= MAX_REPOSTED) newest.push({ record, seat });
    }
  }
  const items = await transact(context, async (work) => {
    const added: CardItem[] = [];
    for (const { record, seat } of newest.toReversed()) {
      const route = routeOf(shared.bots, seat);
      await edit(work, record.id, (draft) => {
        if (!route || !isPending(draft)) return;
        draft.status.outboxed = true;
        added.push(addCard(shared, work, draft, route, []));
      });
    }
    return added;
  });
  return { items, total };
}

/** The latest settled approvals that this person could have been shown here, newest first. */
export async function recentlySettled(shared: Shared, bot: Bot, act: Act): Promise<ApprovalRecord[]> {
  const found: ApprovalRecord[] = [];
  for (const seat of seatsOf(shared, bot, act)) {
    let read = 0;
    let kept = 0;
    for await (const record of browse(shared.context, placeOf(seat), 'settled')) {
      if (couldBeShown(shared, { record, seat })) {
        found.push(record);
        kept++;
      }
      if (kept === MAX_HISTORY || ++read === MAX_HISTORY_READ) break;
    }
  }
  return found.sort((a, b) => b.seq - a.seq).slice(0, MAX_HISTORY);
}
