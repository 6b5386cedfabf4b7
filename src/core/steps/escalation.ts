// More approvers for the same request. Its cards and votes stay as they are, and nothing here approves.

import type { Work } from '../context.ts';
import { nextEscalation } from '../model/record.ts';
import { audit, type Draft } from './draft.ts';
import { otherPlacesOf } from './places.ts';
import { presentedNow, revise } from './presentation.ts';

/** Takes the next step, if there is one. Its people have no card yet. */
export function escalate(work: Work, draft: Draft): boolean {
  const step = nextEscalation(draft);
  if (!step) return false;
  const current = presentedNow(draft);
  revise(draft, { ...current, escalated: (current.escalated ?? 0) + 1 });
  const { status } = draft;
  if (status.pushedAt !== undefined) status.otherPlaces = otherPlacesOf(work.context, draft, status.otherPlaces);
  audit(work, draft, 'escalated', { subject: step.to.join() });
  return true;
}
