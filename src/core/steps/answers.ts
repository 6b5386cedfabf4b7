import { sameIdentity } from '../../base/identity.ts';
import { NOTE_HOLD_MS } from '../../base/limits.ts';
import type { Identity, Vote } from '../../base/types.ts';
import { maskSecrets } from '../../text/mask.ts';
import type { Work } from '../context.ts';
import type { Answer, AnswerResult, Shown } from '../model/answer.ts';
import { alreadyAnsweredAtTerminal, refused } from '../model/answer.ts';
import { contentHashOf } from '../model/edits.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { optionsOf } from '../model/record.ts';
import { REFUSALS } from '../model/refusals.ts';
import type { Seat } from '../model/seats.ts';
import { settleCovered } from './covered.ts';
import { closeNote } from './deadlines.ts';
import { actorFields, approve, audit, type Draft, refuse } from './draft.ts';
import { canAnswer, type Group, hasQuorum, isJudgedElsewhere, peopleFor } from './eligibility.ts';
import { issueGrants } from './grants.ts';
import { keyboardMayAnswer } from './keyboard.ts';
import { rememberChat } from './known-chats.ts';
import { edit } from './lifecycle.ts';
import { claimForWaiter } from './waiting-claims.ts';
import { covers } from './where-asked.ts';

interface Reach {
  /** The person was shown it in a list, so it need not have a card. */
  queuedToo?: boolean;
}

/** Why this person can do nothing to the request as they were shown it, if so. */
export function barrier(
  { context }: Work,
  draft: ApprovalRecord,
  seat: Seat,
  shown: Shown,
  { queuedToo }: Reach = {},
): AnswerResult | undefined {
  const { ask, status } = draft;
  if (status.discarded || ask.question) return refused('not-found');
  if (status.closed === 'at-terminal') return alreadyAnsweredAtTerminal();
  if (status.settlement) return refused('approval-settled', status.settlement.state);
  if ((status.pushedAt === undefined && !queuedToo) || !covers(context, draft, seat)) return refused('not-found');
  if (isJudgedElsewhere(context, draft)) return refused('unavailable');
  if (!canAnswer(context, draft, seat.who, seat.memberOf)) return refused('forbidden');
  return shown.contentHash === contentHashOf(draft) ? undefined : refused('hash-mismatch');
}

export function objectionToAnswer(
  work: Work,
  draft: Draft,
  seat: Seat,
  answer: Answer,
  reach?: Reach,
): AnswerResult | undefined {
  const { context } = work;
  const { status } = draft;
  const people = peopleFor(context, draft);
  const barred = barrier(work, draft, seat, answer, reach);
  if (barred) return barred;
  if (!optionsOf(draft).includes(answer.decision)) return refused('not-offered');
  if (answer.decision === 'deny') return undefined;
  if (answer.decision !== 'approve' && !people.isOwner(seat.who)) return refused('forbidden');
  const person = people.personOf(seat.who);
  const voted = status.votes.some(
    ({ who, memberOf }) => people.personOf(who) === person && canAnswer(context, draft, who, memberOf),
  );
  // A reload may have made the earlier votes enough, and then a second tap is the only way to close the card.
  return voted && !hasQuorum(context, draft) ? refused('already-voted') : undefined;
}

function attachNote({ status }: Draft, note: string): void {
  status.note = maskSecrets(note);
  status.refusal = REFUSALS.deniedWithNote.message;
}

function deny(work: Work, draft: Draft, seat: Seat, { note, noteFollows }: Answer): void {
  refuse(work, draft, REFUSALS.denied, seat);
  if (draft.ask.keyboard === 'beside' && keyboardMayAnswer(work.context, draft)) draft.status.mayHaveLost = true;
  if (note?.trim()) attachNote(draft, note);
  else if (noteFollows) draft.status.noteUntil = Math.min(work.now + NOTE_HOLD_MS, draft.ask.deadline ?? Infinity);
}

export async function count(work: Work, draft: Draft, seat: Seat, answer: Answer): Promise<void> {
  const { decision } = answer;
  const vote: Vote = { who: seat.who, name: answer.name && maskSecrets(answer.name), decision, at: work.now };
  if (seat.memberOf) vote.memberOf = seat.memberOf;
  if (seat.memberOf?.length) rememberChat(work, draft);
  draft.status.votes = [...draft.status.votes, vote];
  if (decision === 'deny') deny(work, draft, seat, answer);
  else if (!hasQuorum(work.context, draft)) {
    audit(work, draft, 'voted', { decision, ...actorFields(seat) });
  } else {
    if (decision !== 'approve') await issueGrants(work, draft, vote, seat);
    approve(work, draft, 'answer', seat);
    await claimForWaiter(work, draft);
  }
}

/** Someone who voted as a member of this group is no longer in it, so that vote stops counting. */
export function forgetMember({ status }: Draft, who: Identity, group: Group): void {
  status.votes = status.votes.map((vote) =>
    sameIdentity(vote.who, who) ? { ...vote, memberOf: vote.memberOf?.filter((key) => key !== group.key) } : vote,
  );
}

/** The first valid answer wins. Under a quorum an approval is a vote. */
export async function respond(work: Work, seat: Seat, answer: Answer): Promise<AnswerResult> {
  let result = refused('not-found');
  let granting: Draft | undefined;
  await edit(work, answer.approvalId, async (draft) => {
    result = objectionToAnswer(work, draft, seat, answer) ?? { ok: true };
    if (!result.ok) return;
    await count(work, draft, seat, answer);
    if (answer.decision === 'allow-hour' || answer.decision === 'allow-always') granting = draft;
  });
  if (granting) await settleCovered(work, granting);
  return result;
}

/** Hands the denier's note, or its absence, to the waiting asker. Resolves to false if that is too late. */
export async function addNote(work: Work, approvalId: string, who: Identity, note?: string): Promise<boolean> {
  let taken = false;
  await edit(work, approvalId, (draft) => {
    const { noteUntil, settlement } = draft.status;
    taken = noteUntil !== undefined && !!settlement?.by && sameIdentity(settlement.by, who);
    if (!taken) return;
    if (note?.trim()) attachNote(draft, note);
    closeNote(work, draft);
  });
  return taken;
}
