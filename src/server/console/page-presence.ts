import { transact } from '../../core/context.ts';
import type { Engine } from '../../core/engine.ts';
import { isPending } from '../../core/model/record.ts';
import { SEATS, type Seat } from '../../core/model/seats.ts';
import { hasReceived, push, unreceive } from '../../core/steps/audience.ts';
import { isAudience } from '../../core/steps/eligibility.ts';
import { editAll } from '../../core/steps/lifecycle.ts';
import { reportPresent } from '../../core/steps/presence.ts';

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
    this.#seat = { ...seat, key: engine.context.newId() };
    this.#unsubscribe = engine.feed.subscribe(({ record }) => {
      if (!record) return;
      if (isPending(record) && hasReceived(record, this.#seat.key)) this.#held.add(record.id);
      else this.#held.delete(record.id);
    });
  }

  /** Counts as present for the presence period. */
  report(): Promise<void> {
    const { context } = this.#engine;
    return transact(context, async (work) => {
      if (context.run && !this.#ended) reportPresent(work, this.#seat, context.run.process);
    });
  }

  /** Takes the cards whose grace is running out, the most urgent first. */
  async rescue(): Promise<void> {
    const { context } = this.#engine;
    await editAll(context, await this.#dueWithinGrace(), async (work, draft) => {
      const stranded = isPending(draft) && draft.status.graceUntil !== undefined;
      if (stranded && !this.#ended && isAudience(context, draft, this.#seat)) await push(work, draft, [this.#seat]);
    });
  }

  async end(): Promise<void> {
    const { context, feed } = this.#engine;
    const { key } = this.#seat;
    this.#ended = true;
    try {
      await transact(context, async ({ tx }) => tx.remove(SEATS, key));
      // Another replica may have pushed a card that we have not heard of yet.
      await feed.catchUp((await context.store.head()).auditSeq);
    } finally {
      this.#unsubscribe();
    }
    await editAll(context, [...this.#held], async (work, draft) => {
      if (isPending(draft)) await unreceive(work, draft, (held) => held.seat === key);
    });
  }

  async #dueWithinGrace(): Promise<string[]> {
    const { store, clock, limits } = this.#engine.context;
    for (let limit = FIRST_LOOK; ; limit *= 8) {
      const due = (await store.soonestDue(limit)).filter(({ dueAt }) => dueAt <= clock.now() + limits.graceMs);
      if (due.length < limit) return due.map(({ id }) => id);
    }
  }
}
