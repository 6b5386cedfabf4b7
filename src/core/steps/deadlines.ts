import { timeOfDay } from '../../base/clock.ts';
import type { Work } from '../context.ts';
import { dueAt, endOf, escalatesAt, isPending } from '../model/record.ts';
import { REFUSALS } from '../model/refusals.ts';
import { isNewcomer, offer } from './audience.ts';
import { audit, cancelUnstarted, type Draft, finish, refuse } from './draft.ts';
import { periodsFor } from './eligibility.ts';
import { escalate } from './escalation.ts';

/** Whether a grace period is over. Nobody could come back while the service was down, so it lasts beyond a start. */
function hasLapsed({ context, now }: Work, draft: Draft, period: 'graceUntil' | 'abandonAt'): boolean {
  const { id, status } = draft;
  const end = status[period];
  if (end === undefined || now < end) return false;
  // A process that was suspended has missed its heartbeats, and still knows who is waiting.
  const watchedAt = period === 'abandonAt' ? (context.waiting?.lastWatchedAt(id) ?? 0) : 0;
  const { graceMs } = periodsFor(context, draft);
  const startedAt = context.run ? timeOfDay(context.clock, context.run.startedAt) : now;
  status[period] = Math.max(end, Math.max(watchedAt, startedAt) + graceMs);
  return now >= status[period];
}

async function whilePending(work: Work, draft: Draft): Promise<void> {
  const { status } = draft;
  const end = endOf(draft);
  const { undelivered } = status;
  const unseen = undelivered === undefined ? REFUSALS.absent : REFUSALS.undelivered(undelivered);
  if (work.now >= end) {
    const wasUnseen = status.graceUntil !== undefined && (status.graceUntil < end || undelivered !== undefined);
    const unanswered = status.sendBy === undefined ? REFUSALS.timeout : REFUSALS.unsent;
    refuse(work, draft, wasUnseen ? unseen : unanswered);
  } else if (hasLapsed(work, draft, 'abandonAt')) refuse(work, draft, REFUSALS.turnEnded);
  else {
    while (work.now >= escalatesAt(draft) && escalate(work, draft)) await offer(work, draft, isNewcomer);
    if (hasLapsed(work, draft, 'graceUntil') && !(await offer(work, draft, isNewcomer))) refuse(work, draft, unseen);
  }
}

export function closeNote(work: Work, draft: Draft): void {
  draft.status.noteUntil = undefined;
  audit(work, draft, 'note-closed');
}

/** Does what time has done. Every step starts with this, so no deadline depends on a timer. */
export async function applyDeadlines(work: Work, draft: Draft): Promise<void> {
  if (work.now < (dueAt(draft) ?? Infinity)) return;
  const { lease } = draft.status;
  if (isPending(draft)) await whilePending(work, draft);
  else if (!lease) closeNote(work, draft);
  else if (lease.aliveUntil !== undefined) finish(work, draft, 'unknown');
  else if (work.now >= lease.expiresAt) finish(work, draft, 'never-ran');
  else if (hasLapsed(work, draft, 'abandonAt')) cancelUnstarted(work, draft, REFUSALS.turnEnded);
}
