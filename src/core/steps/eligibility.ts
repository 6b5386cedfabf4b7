// Who may answer a request.

import { formatChat, formatIdentity, isChatGroup, isGroup, sameIdentity, TERMINAL } from '../../base/identity.ts';
import type { Chat, Identity } from '../../base/types.ts';
import type { Context } from '../context.ts';
import type { ApprovalRecord, Ask, Presentation, Terms } from '../model/format.ts';
import type { People } from '../model/policy-port.ts';
import { type Presented, quorumOf } from '../model/record.ts';
import { REFUSALS, type Refusal } from '../model/refusals.ts';

/** Another program on this store made it, so our settings say nothing about it. */
export function isForeign(context: Context, { program }: Ask): boolean {
  return program !== undefined && program !== context.program;
}

/** Who is who for this request: by today's configuration or, if it is foreign, by what its own program stored. */
export function peopleFor(context: Context, { ask, presentation }: Presented): People {
  if (!isForeign(context, ask)) return context.policy;
  const { people = [], escalations = [], ownerOnly } = presentation;
  const find = (who: Identity, among: Identity[][]): Identity | undefined =>
    among.find((identities) => identities.some((one) => sameIdentity(one, who)))?.[0];
  const everyone = [...people, ...escalations.flatMap((step) => step.people)];
  return {
    isOwner: (who) => ownerOnly && find(who, people) !== undefined,
    personOf: (who) => formatIdentity(find(who, everyone) ?? who),
  };
}

/** Likewise, how long its lease and its grace last. */
export function periodsFor(context: Context, { ask, presentation }: Presented): NonNullable<Presentation['periods']> {
  return (isForeign(context, ask) && presentation.periods) || context.limits;
}

/** The people and groups who may answer from the start, or undefined if the asker's own function alone decides. */
export function firstApprovers(context: Context, { ask, presentation }: Presented): Identity[] | undefined {
  const { policy } = context;
  const { terms, ownerOnly, people = [] } = presentation;
  if (!terms) return [];
  const { approvers } = terms;
  if (approvers === 'asker') return undefined;
  if (isForeign(context, ask)) return people.flat();
  const named = policy.approversOf(terms as Terms, ask.origin.participants);
  const all = ownerOnly && approvers !== 'owners' ? named.filter((who) => policy.isOwner(who)) : named;
  // Anyone at the daemon's terminal could be one of the other voters.
  return terms.quorum > 1 ? all.filter((who) => !sameIdentity(who, TERMINAL)) : all;
}

/** Those whom one step of the escalation adds. */
export function addedBy(context: Context, { ask, presentation }: Presented, step: number): Identity[] {
  const { terms, escalations } = presentation;
  if (isForeign(context, ask)) return escalations?.[step]?.people.flat() ?? [];
  const approvers = terms?.escalate?.[step]?.to;
  return approvers ? context.policy.approversOf({ ...terms, approvers, step }, ask.origin.participants) : [];
}

/** People who are asked by name, and the chat where they are. */
export interface Panel {
  people: Identity[];
  chat?: Chat;
}

function withoutGroups(named: Identity[] = []): Identity[] {
  return named.filter((who) => !isGroup(who));
}

function escalatedPanels(context: Context, record: Presented): Panel[] {
  const { escalations = [], escalated = 0 } = record.presentation;
  return escalations
    .slice(0, escalated)
    .map(({ chat }, step) => ({ chat, people: withoutGroups(addedBy(context, record, step)) }));
}

/** Everyone whom the configuration names by now, or undefined if the asker's own function alone decides. */
export function approversOf(context: Context, record: Presented): Identity[] | undefined {
  const named = firstApprovers(context, record);
  const first = named && withoutGroups(named);
  if (!first || !record.presentation.escalated) return first;
  const all = [...first, ...escalatedPanels(context, record).flatMap(({ people }) => people)];
  return [...new Map(all.map((who) => [formatIdentity(who), who])).values()];
}

/** The rule's named approvers in its chat, and those whom escalation has added. */
export function panelsOf(context: Context, record: Presented): Panel[] {
  const { terms, chat, ownerOnly } = record.presentation;
  const named = Array.isArray(terms?.approvers) && !ownerOnly && chat;
  const first = named ? [{ chat, people: withoutGroups(firstApprovers(context, record)) }] : [];
  return [...first, ...escalatedPanels(context, record)];
}

/** Approvers whom a platform keeps, as the people of one chat. Only the platform can say who they are. */
export interface Group {
  id: Identity;
  chat: Chat;
  key: string;
}

/** A key that is not trusted to say who asks is not trusted to say whose admins or members approve. */
function keyChoseChat(context: Context, { ask, presentation }: Presented): boolean {
  const isFixed = isForeign(context, ask) ? ask.requester?.byKey : context.agents?.get(ask.agent)?.origin;
  return !!isFixed && !presentation.terms?.chat;
}

function countsItsOwnChat(context: Context, record: Presented): boolean {
  const {
    ask,
    presentation: { terms },
  } = record;
  return !keyChoseChat(context, record) && !!(terms?.chat || terms?.anyChat || ask.knownChat);
}

/** Whether the admins or members of the asking chat could answer, now or later, if only that chat were known. */
export function awaitsKnownChat(context: Context, record: Presented): boolean {
  const presentation = { ...record.presentation, escalated: record.presentation.escalations?.length };
  const count = (ask: Ask): number => groupsOf(context, { ...record, ask, presentation }).length;
  return count({ ...record.ask, knownChat: true }) > count(record.ask);
}

/** The groups that may answer by now, each in the chat of the rule or the step that names it. */
export function groupsOf(context: Context, record: Presented): Group[] {
  const { terms, ownerOnly, escalations = [], escalated = 0 } = record.presentation;
  const own = ownerOnly ? undefined : record.presentation.chat;
  const inChat = (chat: Chat | undefined, named: Identity[] = []): Group[] =>
    named.flatMap((id) =>
      isGroup(id) &&
      id.platform === chat?.platform &&
      !(isChatGroup(id) && chat === own && !countsItsOwnChat(context, record))
        ? { id, chat, key: `${formatIdentity(id)} in ${formatChat(chat)}` }
        : [],
    );
  return [
    ...(Array.isArray(terms?.approvers) ? inChat(own, firstApprovers(context, record)) : []),
    ...escalations.slice(0, escalated).flatMap(({ chat = own }, step) => inChat(chat, addedBy(context, record, step))),
  ];
}

/** Whether being in this group lets someone answer. */
function admits(context: Context, record: Presented, { id, key }: Group, who: Identity): boolean {
  if (!takesPart(context, record, who)) return true;
  // Today's rule may forbid it too, and then leaves out the group if that is who asks.
  const ask = { ...record.ask, origin: { ...record.ask.origin, participants: [id] } };
  const today = groupsOf(context, { ...record, ask });
  return !!record.presentation.terms?.selfApproval && today.some((group) => group.key === key);
}

/** A group has a seat of its own, which takes the card to its chat. Nobody answers from that seat. */
export function configurationAllows(context: Context, record: Presented, who: Identity, memberOf?: string[]): boolean {
  if (isGroup(who)) return groupsOf(context, record).some(({ id }) => sameIdentity(id, who));
  if (approversOf(context, record)?.some((approver) => sameIdentity(approver, who)) ?? true) return true;
  return (
    !!memberOf &&
    groupsOf(context, record).some((group) => memberOf.includes(group.key) && admits(context, record, group, who))
  );
}

export function canAnswer(context: Context, record: Presented, who: Identity, memberOf?: string[]): boolean {
  if (!configurationAllows(context, record, who, memberOf)) return false;
  if (!record.ask.narrowed || isGroup(who)) return true;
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
export function couldStillAnswer(context: Context, record: Presented, who: Identity, memberOf?: string[]): boolean {
  return isJudgedElsewhere(context, record)
    ? configurationAllows(context, record, who, memberOf)
    : canAnswer(context, record, who, memberOf);
}

export function takesPart(context: Context, record: Presented, who: Identity): boolean {
  const people = peopleFor(context, record);
  const person = people.personOf(who);
  return record.ask.origin.participants.some((participant) => people.personOf(participant) === person);
}

/** A key's own person is reached in their DMs when the request has no chat. */
export function asksKeyHolder({ ask, presentation: { terms, chat } }: Presented): boolean {
  return !chat && terms?.approvers === 'participants' && !!ask.requester?.byKey;
}

export function makeQuorum(context: Context, record: Presented, identities: Identity[]): boolean {
  const quorum = quorumOf(record);
  if (quorum === 1) return identities.length > 0;
  const people = peopleFor(context, record);
  return new Set(identities.map((who) => people.personOf(who))).size >= quorum;
}

export function hasQuorum(context: Context, record: ApprovalRecord): boolean {
  const voters = record.status.votes.filter(({ who, memberOf }) => couldStillAnswer(context, record, who, memberOf));
  return makeQuorum(
    context,
    record,
    voters.map(({ who }) => who),
  );
}

/** Why this request may not be put to anyone, if so. */
export function ineligibility(context: Context, record: Presented): Refusal | undefined {
  const { origin } = record.ask;
  const { terms, chat, ownerOnly } = record.presentation;
  if (origin.kind !== 'hand' && terms?.askFrom !== 'unattended') return REFUSALS.autonomous;
  if (record.ask.unattributed && terms?.selfApproval === false) return REFUSALS.unattributed;
  // Who is in a group, and how many, is known only at the taps.
  if (groupsOf(context, record).length > 0 && !ownerOnly) return undefined;
  const approvers = approversOf(context, record);
  if (approvers) {
    if (ownerOnly && context.policy.owners().length === 0) return REFUSALS.noOwners;
    if (!ownerOnly && !chat && !asksKeyHolder(record)) return REFUSALS.noChat;
    if (!makeQuorum(context, record, approvers)) {
      return awaitsKnownChat(context, record) ? REFUSALS.unknownChat : REFUSALS.noApprovers;
    }
  }
  const someoneCould =
    terms?.askFrom !== 'approvers' || origin.participants.some((who) => canAnswer(context, record, who));
  return someoneCould ? undefined : REFUSALS.noParticipant;
}
