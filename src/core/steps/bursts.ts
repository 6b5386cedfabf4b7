// Requests with no session do not wait for each other, until one agent has many in one place at once.

import { keyOf } from '../../base/canonical.ts';
import { formatIdentity } from '../../base/identity.ts';
import { type Limits, MAX_QUEUED } from '../../base/limits.ts';
import type { Work } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { isBuiltIn, type Seat } from '../model/seats.ts';
import type { Draft } from './draft.ts';

/** What becomes of a new request: it gets its card, waits for it, or finds the queue full. */
export type Placement = 'push' | 'wait' | 'full';

/** Like requests that arrive this close together alert people once. */
const BURST_MS = 60_000;
/** How many of a queue's latest cards a new request is compared with. */
const COMPARED = 10;

/** How many cards a burst shows at once. It leaves most of the agent's cap to other calls. Under a huge cap, all. */
export function burstWidth({ cards }: Limits): number {
  const width = Math.ceil(cards / 6);
  return width > MAX_QUEUED ? Infinity : width;
}

function likenessOf({ ask: { tool, server, facts }, presentation }: ApprovalRecord): string {
  return JSON.stringify([presentation.rule, tool, server, facts.command?.trimStart().split(/\s/, 1)]);
}

/** A program's own surface is given every request at once, and decides for itself how to show many. */
function isOurs({ context }: Work, seat: Seat): boolean {
  return seat.surface === context.storedSurface?.name || isBuiltIn(seat);
}

/** Puts a new request with no session in its agent's queue, and says what is to become of it. */
export async function joinBurst(work: Work, draft: Draft, seats: Seat[]): Promise<Placement> {
  const { context, tx, now } = work;
  const { ask, presentation, status } = draft;
  if (ask.question || !seats.every((seat) => isOurs(work, seat))) return 'push';
  // Owners are asked about their own turns, so one's burst must not hold up another's.
  const askers = presentation.ownerOnly ? ask.origin.participants.map(formatIdentity).sort() : [];
  status.queue = keyOf(ask.keys.agent, ask.scope.user, presentation.place, askers);
  const queue = await tx.queue(status.queue);
  const cards = queue.filter(({ pushed }) => pushed);
  const others: (ApprovalRecord | undefined)[] = [];
  for (const { id } of new Set([...cards.slice(-COMPARED), ...queue.slice(-1)])) others.push(await tx.approval(id));
  const alike = others.filter((other) => other && likenessOf(other) === likenessOf(draft));
  if (alike.some((other) => other && now - other.ask.createdAt < BURST_MS)) status.quiet = true;
  // A call of another kind passes the burst.
  if (cards.length < burstWidth(context.limits) * (alike.length > 0 ? 1 : 2)) return 'push';
  return queue.length - cards.length < MAX_QUEUED ? 'wait' : 'full';
}
