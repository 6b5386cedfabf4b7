import type { Work } from '../context.ts';
import type { Draft } from './draft.ts';

const TIMES = ['pushedAt', 'expiresAt', 'sendBy', 'graceUntil', 'abandonAt', 'noteUntil'] as const;

/**
 * Moves a record's deadlines along with a clock that has stepped back. Only one whose period began in what is now the
 * future is moved, so it is moved once however many replicas try, and none that was made after the step is.
 */
export function followClock({ now }: Work, { status }: Draft, backMs: number): void {
  const { settlement, lease } = status;
  const began = settlement?.at ?? status.pushedAt;
  if (began === undefined || began <= now) return;
  const byMs = Math.max(backMs, began - now);
  for (const name of TIMES) if (status[name] !== undefined) status[name] -= byMs;
  // A runner's next heartbeat sets its own deadline right.
  if (lease) status.lease = { ...lease, expiresAt: lease.expiresAt - byMs };
  if (settlement) status.settlement = { ...settlement, at: settlement.at - byMs };
}
