// Finding cards, offering them to seats, and withdrawing them, without holding up other work.

import { type Context, transact } from '../context.ts';
import type { ApprovalRecord, Push } from '../model/format.ts';
import { type EVERYWHERE, OWNERS, placeOf, type Seat } from '../model/seats.ts';
import type { ShownQuery } from '../model/store-port.ts';
import { idsOf, offer, type SeatFilter, withdraw } from '../steps/audience.ts';
import { shownAt } from '../steps/places.ts';
import { isStale, reportActivity } from '../steps/seats.ts';
import { editAll } from './change.ts';

const YIELD_EVERY = 200;

type Where = Seat | typeof EVERYWHERE;

export class Cards {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Reads the cards of a seat's place, newest first. */
  async *at(where: Where, which: ShownQuery['which']): AsyncGenerator<ApprovalRecord> {
    const { store, policy } = this.#context;
    // Nobody but an owner makes us read what the owners were asked.
    const pointedOnly = typeof where === 'object' && placeOf(where) === OWNERS && !policy.isOwner(where.who);
    let read = 0;
    for await (const record of shownAt(store, where, which, { pointedOnly })) {
      yield record;
      if (++read % YIELD_EVERY === 0) await new Promise(setImmediate);
    }
  }

  /** The ids of the cards that match, oldest first. Each may have changed since it was read. */
  find(where: Where, which: ShownQuery['which'], matches: (record: ApprovalRecord) => boolean): Promise<string[]> {
    return idsOf(this.at(where, which), matches);
  }

  /** Gives each card, if it is still open, to the wanted seats that are present, may answer it, and lack it. */
  offer(ids: string[], wanted: SeatFilter): Promise<void> {
    return editAll(this.#context, ids, (work, draft) => offer(work, draft, wanted));
  }

  /** Takes each card from those seats, unless they are present again. One that nobody holds starts its grace. */
  withdraw(ids: string[], gone: (push: Push) => boolean): Promise<void> {
    return editAll(this.#context, ids, (work, draft) => withdraw(work, draft, gone));
  }

  /** The people in these seats wrote or tapped. Most messages of a busy group need no write. */
  async reportActivity(seats: Seat[]): Promise<void> {
    const context = this.#context;
    for (const seat of seats) {
      if (await isStale(context, context.store, seat, context.clock.now())) {
        return transact(context, (work) => reportActivity(work, seats));
      }
    }
  }
}
