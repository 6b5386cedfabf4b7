// At which seats a request is asked.

import { sameIdentity, TERMINAL } from '../../base/identity.ts';
import type { Identity } from '../../base/types.ts';
import type { Context } from '../context.ts';
import { type Presented, quorumOf, windowsOf } from '../model/record.ts';
import { OWNERS, placeOf, type Seat, windowPlace } from '../model/seats.ts';
import { asksKeyHolder, canAnswer, firstApprovers, makeQuorum, panelsOf, peopleFor, takesPart } from './eligibility.ts';

/** An owner is asked about their own turns only, unless anyone may ask or it takes several. */
function isAskedAsOwner(context: Context, record: Presented, who: Identity): boolean {
  const { terms, escalated } = record.presentation;
  if (escalated && !peopleFor(context, record).isOwner(who)) return false;
  return terms?.askFrom !== 'approvers' || quorumOf(record) > 1 || takesPart(context, record, who);
}

/** Those who are asked in their DMs although it is not owner-only, or through another bot than that of its chat. */
export function askedDirectly(context: Context, record: Presented): Identity[] {
  const { chat, ownerOnly } = record.presentation;
  const panels = panelsOf(context, record);
  if (asksKeyHolder(record)) panels.push({ people: firstApprovers(context, record) ?? [] });
  if (ownerOnly && chat) {
    const people = (firstApprovers(context, record) ?? []).filter((who) => isAskedAsOwner(context, record, who));
    const here = people.filter(({ platform }) => platform === chat.platform);
    if (!makeQuorum(context, record, here)) panels.push({ chat, people });
  }
  return panels.flatMap((panel) => {
    const known = peopleFor(context, record);
    const here = panel.people.filter(({ platform }) => platform === panel.chat?.platform);
    const seated = new Set(here.map((who) => known.personOf(who)));
    return panel.people.filter((who) => !seated.has(known.personOf(who)) && !sameIdentity(who, TERMINAL));
  });
}

type Covering = Pick<Seat, 'who' | 'scope' | 'approvalsOnly' | 'memberOf'>;

export function covers(context: Context, record: Presented, seat: Covering): boolean {
  const { scope, who } = seat;
  const { place, chat, escalated } = record.presentation;
  if (seat.approvalsOnly && record.ask.question) return false;
  if (!scope) return true;
  if ('window' in scope) {
    const here = placeOf(seat);
    return here === place || (!!escalated && windowsOf(record).some((window) => windowPlace(window) === here));
  }
  if (place === OWNERS && (!chat || chat.selfId === scope.selfId) && isAskedAsOwner(context, record, who)) return true;
  return askedDirectly(context, record).some((one) => sameIdentity(one, who));
}

/** The one rule for who is pushed to, who counts as present and whose answer counts. */
export function isAudience(context: Context, record: Presented, seat: Covering): boolean {
  return covers(context, record, seat) && canAnswer(context, record, seat.who, seat.memberOf);
}
