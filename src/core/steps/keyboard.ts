// A coding agent can show its own prompt beside the card. What is answered there is the agent's to act on: we only
// record it. So it never makes a lease, and an agent's key still cannot approve anything.

import { sameIdentity, TERMINAL } from '../../base/identity.ts';
import type { CallOutcome } from '../../base/types.ts';
import type { Context, Work } from '../context.ts';
import { isPending, type Presented, quorumOf } from '../model/record.ts';
import { AT_TERMINAL } from '../model/refusals.ts';
import { audit, type Draft, finish, refuse } from './draft.ts';
import { approversOf, canAnswer, peopleFor } from './eligibility.ts';
import { revokeIssued } from './grants.ts';

/** Whoever sits at the keyboard is one of the turn's people, so each of those must be able to answer alone. */
export function keyboardMayAnswer(context: Context, record: Presented): boolean {
  const { ask, presentation } = record;
  if (!ask.keyboard || !presentation.terms?.selfApproval || quorumOf(record) > 1) return false;
  const people = peopleFor(context, record);
  const approvers = (approversOf(context, record) ?? []).filter((who) => canAnswer(context, record, who));
  const mayAnswer = new Set(approvers.map((who) => people.personOf(who)));
  // The daemon's own terminal is no further person.
  const named = ask.origin.participants.filter((who) => !sameIdentity(who, TERMINAL));
  const typists = named.length > 0 ? named : ask.origin.participants;
  return typists.length > 0 && typists.every((who) => mayAnswer.has(people.personOf(who)));
}

/** Closes the card. If something else had ended it, such as a tap, that came too late, and the card is corrected. */
export async function recordKeyboardAnswer(work: Work, draft: Draft, outcome?: CallOutcome): Promise<void> {
  const { status } = draft;
  const isFirstReport = status.closed === undefined;
  if (isFirstReport) {
    status.closed = 'at-terminal';
    if (isPending(draft)) refuse(work, draft, AT_TERMINAL);
    else audit(work, draft, 'corrected', { source: 'terminal' });
    await revokeIssued(work, draft);
    status.noteUntil = undefined;
    status.mayHaveLost = undefined;
    if (status.lease) status.lease = { ...status.lease, status: 'revoked', aliveUntil: undefined };
  }
  // A lease must end with an outcome, and what was said of the tap's no longer holds.
  const known = outcome ?? (status.lease && 'unknown');
  const isOpen = isFirstReport || status.outcome === undefined || status.outcome === 'unknown';
  if (known && isOpen && known !== status.outcome) finish(work, draft, known);
}
