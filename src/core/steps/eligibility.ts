import { sameIdentity, TERMINAL } from '../../base/identity.ts';
import type { Identity } from '../../base/types.ts';
import type { Context } from '../context.ts';
import type { ApprovalRecord, Ask } from '../model/record.ts';
import { REFUSALS, type Refusal } from '../model/refusals.ts';
import { placeOf, type Seat } from '../model/seats.ts';

type Asked = Pick<ApprovalRecord, 'id' | 'ask'>;

/** Everyone whom today's configuration lets answer, or undefined if the asker's own function alone decides. */
export function approversOf({ policy }: Context, { terms, shown, ownerOnly }: Ask): Identity[] | undefined {
  if (!terms) return [];
  const { approvers } = terms;
  if (approvers === 'asker') return undefined;
  const named = policy.approversOf({ ...terms, approvers }, shown.origin.participants);
  const all = ownerOnly && approvers !== 'owners' ? named.filter((who) => policy.isOwner(who)) : named;
  // Anyone at the daemon's terminal could be one of the other voters.
  return terms.quorum > 1 ? all.filter((who) => !sameIdentity(who, TERMINAL)) : all;
}

export function configurationAllows(context: Context, ask: Ask, who: Identity): boolean {
  return approversOf(context, ask)?.some((approver) => sameIdentity(approver, who)) ?? true;
}

export function canAnswer(context: Context, { id, ask }: Asked, who: Identity): boolean {
  if (!configurationAllows(context, ask, who)) return false;
  if (!ask.narrowed) return true;
  try {
    const verdict: unknown = context.narrowers.get(id)?.({ ...who });
    if (verdict instanceof Promise) verdict.catch(() => {});
    // Only `true` counts: the promise of an async function would let everyone in.
    if (verdict && verdict !== true) throw new TypeError('It must return true or false, and cannot be async.');
    return verdict === true;
  } catch (error) {
    context.log.warn({ err: error, approvalId: id }, 'canAnswer failed, which counts as no');
    return false;
  }
}

/** Whether only another process can tell who may answer, because it holds the asker's function. */
export function isJudgedElsewhere({ narrowers }: Context, { id, ask }: Asked): boolean {
  return !!ask.narrowed && !narrowers.has(id);
}

/** Whether someone who has approved still could, as far as this process can tell. */
export function couldStillAnswer(context: Context, record: Asked, who: Identity): boolean {
  return isJudgedElsewhere(context, record)
    ? configurationAllows(context, record.ask, who)
    : canAnswer(context, record, who);
}

export function takesPart({ policy }: Context, { shown }: Ask, who: Identity): boolean {
  const person = policy.personOf(who);
  return shown.origin.participants.some((participant) => policy.personOf(participant) === person);
}

export function covers(context: Context, ask: Ask, seat: Pick<Seat, 'who' | 'scope'>): boolean {
  const { scope } = seat;
  if (!scope) return true;
  if (placeOf(seat) !== ask.keys.place) return false;
  if ('window' in scope) return true;
  const { chat } = ask.shown;
  if (chat && chat.selfId !== scope.selfId) return false;
  return ask.terms?.askFrom !== 'approvers' || takesPart(context, ask, seat.who);
}

/** The one rule for who is pushed to, who counts as present and whose answer counts. */
export function isAudience(context: Context, record: Asked, seat: Pick<Seat, 'who' | 'scope'>): boolean {
  return covers(context, record.ask, seat) && canAnswer(context, record, seat.who);
}

function countPeople({ policy }: Context, identities: Identity[]): number {
  return new Set(identities.map((who) => policy.personOf(who))).size;
}

export function hasQuorum(context: Context, record: ApprovalRecord): boolean {
  const voters = record.status.votes.map((vote) => vote.who).filter((who) => couldStillAnswer(context, record, who));
  return countPeople(context, voters) >= record.ask.shown.quorum;
}

/** Why this request may not be put to anyone, if so. */
export function ineligibility(context: Context, record: Asked): Refusal | undefined {
  const { terms, shown, ownerOnly } = record.ask;
  if (shown.origin.kind !== 'hand' && terms?.askFrom !== 'unattended') return REFUSALS.autonomous;
  const approvers = approversOf(context, record.ask);
  if (approvers) {
    if (ownerOnly && context.policy.owners().length === 0) return REFUSALS.noOwners;
    if (!ownerOnly && !shown.chat) return REFUSALS.noChat;
    if (countPeople(context, approvers) < shown.quorum) return REFUSALS.noApprovers;
  }
  const someoneCould =
    terms?.askFrom !== 'approvers' || shown.origin.participants.some((who) => canAnswer(context, record, who));
  return someoneCould ? undefined : REFUSALS.noParticipant;
}
