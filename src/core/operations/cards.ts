// Finding cards, offering them to seats, and withdrawing them, without holding up other work.

import { type Context, transact } from '../context.ts';
import type { ApprovalRecord, Push } from '../model/format.ts';
import type { Seat } from '../model/seats.ts';
import type { ShownQuery } from '../model/store-port.ts';
import { idsOf, offer, type SeatFilter, shownAt, withdraw } from '../steps/audience.ts';
import { isStale, reportActivity } from '../steps/seats.ts';
import { editAll } from './change.ts';

const YIELD_EVERY = 200;

export class Cards {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Reads the cards of a place, newest first. */
  async *at(place: string, which: ShownQuery['which']): AsyncGenerator<ApprovalRecord> {
    let read = 0;
    for await (const record of shownAt(this.#context.store, place, which)) {
      yield record;
      if (++read % YIELD_EVERY === 0) await new Promise(setImmediate);
    }
  }

  /** The ids of the cards that match, oldest first. Each may have changed since it was read. */
  find(place: string, which: ShownQuery['which'], matches: (record: ApprovalRecord) => boolean): Promise<string[]> {
    return idsOf(this.at(place, which), matches);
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
