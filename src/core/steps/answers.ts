import { sameIdentity } from '../../base/identity.ts';
import { NOTE_HOLD_MS } from '../../base/limits.ts';
import type { Decision, Identity, State, Vote } from '../../base/types.ts';
import { maskSecrets } from '../../text/mask.ts';
import type { Work } from '../context.ts';
import { REFUSALS } from '../model/refusals.ts';
import type { Seat } from '../model/seats.ts';
import { closeNote } from './deadlines.ts';
import { actorFields, approve, audit, type Draft, refuse } from './draft.ts';
import { canAnswer, covers, hasQuorum, isJudgedElsewhere } from './eligibility.ts';
import { issueGrant } from './grants.ts';
import { edit } from './lifecycle.ts';

export interface Answer {
  approvalId: string;
  decision: Decision;
  /** Of the approval that the person was shown. */
  contentHash: string;
  /** With a denial: the person's words for the model. */
  note?: string;
  /** With a denial: a note will follow, so hold the asker's reply for it. */
  noteFollows?: boolean;
  /** The person's display name. */
  name?: string;
}

const MESSAGES = {
  'not-found': 'There is no such request here.',
  'approval-settled': 'This request has already ended.',
  forbidden: 'You may not answer this request.',
  'hash-mismatch': 'This is not the request that you were shown.',
  'not-offered': 'That answer is not offered for this request.',
  'already-voted': 'Your approval is already counted.',
  unavailable: 'The answer could not be stored. Try again.',
};

export type AnswerRefusal = keyof typeof MESSAGES;

/** `state` is the one that won, for an answer that came too late. */
export type AnswerResult = { ok: true } | { ok: false; refusal: AnswerRefusal; message: string; state?: State };

export function refused(refusal: AnswerRefusal, state?: State): AnswerResult {
  return state
    ? { ok: false, refusal, message: MESSAGES[refusal], state }
    : { ok: false, refusal, message: MESSAGES[refusal] };
}

function objection({ context }: Work, draft: Draft, seat: Seat, answer: Answer): AnswerResult | undefined {
  const { ask, status } = draft;
  const { policy } = context;
  if (status.discarded) return refused('not-found');
  if (status.settlement) return refused('approval-settled', status.settlement.state);
  if (status.pushedAt === undefined || !covers(context, ask, seat)) return refused('not-found');
  if (isJudgedElsewhere(context, draft)) return refused('unavailable');
  if (!canAnswer(context, draft, seat.who)) return refused('forbidden');
  if (answer.contentHash !== ask.shown.contentHash) return refused('hash-mismatch');
  if (!ask.shown.options.includes(answer.decision)) return refused('not-offered');
  if (answer.decision === 'deny') return undefined;
  if (answer.decision !== 'approve' && !policy.isOwner(seat.who)) return refused('forbidden');
  const person = policy.personOf(seat.who);
  const voted = status.votes.some(({ who }) => policy.personOf(who) === person && canAnswer(context, draft, who));
  // A reload may have made the earlier votes enough, and then a second tap is the only way to close the card.
  return voted && !hasQuorum(context, draft) ? refused('already-voted') : undefined;
}

function deny(work: Work, draft: Draft, seat: Seat, { note, noteFollows }: Answer): void {
  refuse(work, draft, REFUSALS.denied, seat);
  if (note?.trim()) draft.status.note = maskSecrets(note);
  else if (noteFollows) draft.status.noteUntil = Math.min(work.now + NOTE_HOLD_MS, draft.ask.deadline ?? Infinity);
}

function count(work: Work, draft: Draft, seat: Seat, answer: Answer): void {
  const { decision } = answer;
  const vote: Vote = { who: seat.who, name: answer.name && maskSecrets(answer.name), decision, at: work.now };
  draft.status.votes = [...draft.status.votes, vote];
  if (decision === 'deny') deny(work, draft, seat, answer);
  else if (!hasQuorum(work.context, draft)) {
    audit(work, draft, 'voted', { decision, ...actorFields(seat) });
  } else {
    if (decision !== 'approve') issueGrant(work, draft, vote, seat);
    approve(work, draft, 'answer', seat);
  }
}

/** The first valid answer wins. Under a quorum an approval is a vote. */
export async function respond(work: Work, seat: Seat, answer: Answer): Promise<AnswerResult> {
  let result = refused('not-found');
  await edit(work, answer.approvalId, (draft) => {
    result = objection(work, draft, seat, answer) ?? { ok: true };
    if (result.ok) count(work, draft, seat, answer);
  });
  return result;
}

/** Hands the denier's note, or its absence, to the waiting asker. Resolves to false if that is too late. */
export async function addNote(work: Work, approvalId: string, who: Identity, note?: string): Promise<boolean> {
  let taken = false;
  await edit(work, approvalId, (draft) => {
    const { noteUntil, settlement } = draft.status;
    taken = noteUntil !== undefined && !!settlement?.by && sameIdentity(settlement.by, who);
    if (!taken) return;
    if (note?.trim()) draft.status.note = maskSecrets(note);
    closeNote(work, draft);
  });
  return taken;
}
