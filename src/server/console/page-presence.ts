import type { Engine } from '../../core/engine.ts';
import { hasReceived, isPending } from '../../core/model/record.ts';
import type { Seat } from '../../core/model/seats.ts';

const FIRST_LOOK = 200;

/**
 * An owner's presence, from when a page shows until it is hidden.
 *
 * An `Attendance` would be pushed every open approval at each glance at the page. The page lists those from the store
 * and needs no push to answer them, so this takes only new cards and those that nobody else holds. The core hands it
 * any other when its last holder goes. So coming and going cost nothing for what waits in chat, however much that is.
 */
export class PagePresence {
  readonly #engine: Engine;
  readonly #seat: Seat;
  /** Ids of the open approvals that were pushed to this seat. */
  readonly #held = new Set<string>();
  readonly #unsubscribe: () => void;
  #ended = false;

  constructor(engine: Engine, seat: Seat) {
    this.#engine = engine;
    this.#seat = { ...seat, key: engine.newId() };
    this.#unsubscribe = engine.subscribe(({ record }) => {
      if (!record) return;
      if (isPending(record) && hasReceived(record, this.#seat.key)) this.#held.add(record.id);
      else this.#held.delete(record.id);
    });
  }

  /** Counts as present for the presence period. */
  report(): Promise<void> {
    return this.#engine.write(async (writer) => {
      if (!this.#ended) writer.takeSeat(this.#seat);
    });
  }

  /** Takes the cards whose grace is running out, the most urgent first. */
  async rescue(): Promise<void> {
    await this.#engine.cards.offer(
      await this.#dueWithinGrace(),
      ({ key }, { status }) => key === this.#seat.key && status.graceUntil !== undefined && !this.#ended,
    );
  }

  async end(): Promise<void> {
    const engine = this.#engine;
    this.#ended = true;
    try {
      await engine.write(async (writer) => writer.leaveSeat(this.#seat));
      // Another replica may have pushed a card that we have not heard of yet.
      await engine.catchUp();
    } finally {
      this.#unsubscribe();
    }
    await engine.cards.withdraw([...this.#held], (held) => held.seat === this.#seat.key);
  }

  async #dueWithinGrace(): Promise<string[]> {
    const { store, clock, limits } = this.#engine;
    for (let limit = FIRST_LOOK; ; limit *= 8) {
      const due = (await store.soonestDue(limit)).filter(({ dueAt }) => dueAt <= clock.now() + limits.graceMs);
      if (due.length < limit) return due.map(({ id }) => id);
    }
  }
}
