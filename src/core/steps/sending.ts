// A card may queue behind a platform's rate limit. That time is not taken from the wait.

import type { Work } from '../context.ts';
import { expiryIfSent, isPending } from '../model/record.ts';
import { audit, type Draft } from './draft.ts';

/** Somebody now has a card of it. If that is the first, the wait starts here. */
export function startWait(work: Work, draft: Draft, sentAt = work.now): void {
  const { status } = draft;
  if (status.sendBy === undefined || !isPending(draft)) return;
  // The clock may have been set back since.
  const expiresAt = expiryIfSent(draft, Math.min(sentAt, work.now));
  status.sendBy = undefined;
  if (expiresAt === status.expiresAt) return;
  status.expiresAt = expiresAt;
  audit(work, draft, 'sent-late');
}
