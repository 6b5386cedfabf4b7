import { sleep, systemClock } from '../../base/clock.ts';
import type { Engine } from '../../core/engine.ts';
import type { Card } from './cards.ts';

const LOOK_EVERY_MS = 25;
const LOOKS = 200;

/** Gives an approval's cards a few seconds to go out, from any process. What is left stays due in the store. */
export async function untilSent(engine: Engine, approvalId: string): Promise<void> {
  for (let look = 0; look < LOOKS && engine.isRunning; look++) {
    const cards = await engine.store.outboxOf<Card>(approvalId);
    if (cards.every(({ dueAt, body }) => dueAt === undefined || body.copies.length > 0)) return;
    await sleep(systemClock, LOOK_EVERY_MS);
  }
}
