// Who may answer a request, and who is shown it.

import { formatIdentity, sameIdentity, TERMINAL } from '../../base/identity.ts';
import type { Identity } from '../../base/types.ts';
import type { Context } from '../context.ts';
import type { ApprovalRecord, Ask, Presentation } from '../model/format.ts';
import type { People } from '../model/policy-port.ts';
import { type Presented, quorumOf } from '../model/record.ts';
import { REFUSALS, type Refusal } from '../model/refusals.ts';
import { placeOf, type Seat } from '../model/seats.ts';

/** Another program on this store made it, so our settings say nothing about it. */
export function isForeign(context: Context, { program }: Ask): boolean {
  return program !== undefined && program !== context.program;
}

/** Who is who for this request: by today's configuration or, if it is foreign, by what its own program stored. */
export function peopleFor(context: Context, { ask, presentation }: Presented): People {
  if (!isForeign(context, ask)) return context.policy;
  const find = (who: Identity): Identity | undefined =>
    presentation.people?.find((identities) => identities.some((one) => sameIdentity(one, who)))?.[0];
  return {
    isOwner: (who) => presentation.ownerOnly && find(who) !== undefined,
    personOf: (who) => formatIdentity(find(who) ?? who),
  };
}

/** Likewise, how long its lease and its grace last. */
export function periodsFor(context: Context, { ask, presentation }: Presented): NonNullable<Presentation['periods']> {
  return (isForeign(context, ask) && presentation.periods) || context.limits;
}

/** Everyone whom the configuration lets answer, or undefined if the asker's own function alone decides. */
export function approversOf(context: Context, { ask, presentation }: Presented): Identity[] | undefined {
  const { policy } = context;
  const { terms, ownerOnly, people = [] } = presentation;
  if (!terms) return [];
  const { approvers } = terms;
  if (approvers === 'asker') return undefined;
  if (isForeign(context, ask)) return people.flat();
  const named = policy.approversOf({ ...terms, approvers }, ask.origin.participants);
  const all = ownerOnly && approvers !== 'owners' ? named.filter((who) => policy.isOwner(who)) : named;
  // Anyone at the daemon's terminal could be one of the other voters.
  return terms.quorum > 1 ? all.filter((who) => !sameIdentity(who, TERMINAL)) : all;
}

export function configurationAllows(context: Context, record: Presented, who: Identity): boolean {
  return approversOf(context, record)?.some((approver) => sameIdentity(approver, who)) ?? true;
}

export function canAnswer(context: Context, record: Presented, who: Identity): boolean {
  if (!configurationAllows(context, record, who)) return false;
  if (!record.ask.narrowed) return true;
  try {
    const allowed: unknown = context.narrowers.get(record.id)?.({ ...who });
    if (allowed instanceof Promise) allowed.catch(() => {});
    // Only `true` counts: the promise of an async function would let everyone in.
    if (allowed && allowed !== true) throw new TypeError('It must return true or false, and cannot be async.');
    return allowed === true;
  } catch (error) {
    context.log.warn({ err: error, approvalId: record.id }, 'canAnswer failed, which counts as no');
    return false;
  }
}

/** Whether only another process can tell who may answer, because it holds the asker's function. */
export function isJudgedElsewhere({ narrowers }: Context, { id, ask }: Presented): boolean {
  return !!ask.narrowed && !narrowers.has(id);
}

/** Whether someone who has approved still could, as far as this process can tell. */
export function couldStillAnswer(context: Context, record: Presented, who: Identity): boolean {
  return isJudgedElsewhere(context, record)
    ? configurationAllows(context, record, who)
    : canAnswer(context, record, who);
}

export function takesPart(context: Context, record: Presented, who: Identity): boolean {
  const people = peopleFor(context, record);
  const person = people.personOf(who);
  return record.ask.origin.participants.some((participant) => people.personOf(participant) === person);
}

type Covering = Pick<Seat, 'who' | 'scope' | 'approvalsOnly'>;

export function covers(context: Context, record: Presented, seat: Covering): boolean {
  const { scope } = seat;
  const { place, chat, terms } = record.presentation;
  if (seat.approvalsOnly && record.ask.question) return false;
  if (!scope) return true;
  if (placeOf(seat) !== place) return false;
  if ('window' in scope) return true;
  if (chat && chat.selfId !== scope.selfId) return false;
  return terms?.askFrom !== 'approvers' || takesPart(context, record, seat.who);
}

/** The one rule for who is pushed to, who counts as present and whose answer counts. */
export function isAudience(context: Context, record: Presented, seat: Covering): boolean {
  return covers(context, record, seat) && canAnswer(context, record, seat.who);
}

function makeQuorum(context: Context, record: Presented, identities: Identity[]): boolean {
  const people = peopleFor(context, record);
  return new Set(identities.map((who) => people.personOf(who))).size >= quorumOf(record);
}

export function hasQuorum(context: Context, record: ApprovalRecord): boolean {
  const voters = record.status.votes.map((vote) => vote.who).filter((who) => couldStillAnswer(context, record, who));
  return makeQuorum(context, record, voters);
}

/** Why this request may not be put to anyone, if so. */
export function ineligibility(context: Context, record: Presented): Refusal | undefined {
  const { origin } = record.ask;
  const { terms, chat, ownerOnly } = record.presentation;
  if (origin.kind !== 'hand' && terms?.askFrom !== 'unattended') return REFUSALS.autonomous;
  const approvers = approversOf(context, record);
  if (approvers) {
    if (ownerOnly && context.policy.owners().length === 0) return REFUSALS.noOwners;
    if (!ownerOnly && !chat) return REFUSALS.noChat;
    if (!makeQuorum(context, record, approvers)) return REFUSALS.noApprovers;
  }
  const someoneCould =
    terms?.askFrom !== 'approvers' || origin.participants.some((who) => canAnswer(context, record, who));
  return someoneCould ? undefined : REFUSALS.noParticipant;
}
