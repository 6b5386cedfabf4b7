// From the policy's verdict to how a request is put to people.

import { isDeepStrictEqual } from 'node:util';
import { copyJson } from '../../base/canonical.ts';
import { LARGE_CHARS } from '../../base/large.ts';
import type { Cause, Chat, Coverage, Identity } from '../../base/types.ts';
import { MASK, maskSecrets } from '../../text/mask.ts';
import { startOf } from '../../text/sanitize.ts';
import type { Context } from '../context.ts';
import type { ApprovalRecord, Ask, GrantOffer, Presentation } from '../model/format.ts';
import { offerAsStored } from '../model/keyed-digests.ts';
import type { Verdict } from '../model/policy-port.ts';
import type { Presented } from '../model/record.ts';
import { OWNERS, windowPlace } from '../model/seats.ts';
import type { Draft } from './draft.ts';
import { addedBy, firstApprovers } from './eligibility.ts';
import { takesGrants } from './grants.ts';

function maskedCoverage(coverage: Coverage): Coverage {
  if (coverage.kind === 'several') return { ...coverage, parts: coverage.parts.map(maskedCoverage) };
  const mask = (value: unknown): unknown =>
    typeof value === 'string' ? maskSecrets(value) : Array.isArray(value) ? value.map(mask) : value;
  const masked: Record<string, unknown> = {};
  for (const name in coverage) masked[name] = mask(Reflect.get(coverage, name));
  return masked as Coverage;
}

const LONGEST_CAUSE = 200;

/** Masking comes first: a secret that is cut in two is no longer recognised. */
function maskedCause(cause: Cause, line = ''): Cause {
  const shown = (text: string): string => startOf(maskSecrets(text), LONGEST_CAUSE);
  // The rest of the line may be what gives a secret away, as in `echo … | sudo -S`. Then only the program is named.
  // So it is for a part that is too long to mask here.
  const mayLeak = cause.text.length > LARGE_CHARS || (line.includes(MASK) && !line.includes(maskSecrets(cause.text)));
  const text = mayLeak ? `${cause.text.split(/\s/, 1)[0]} …` : cause.text;
  return { ...cause, text: shown(text), detail: cause.detail && shown(cause.detail) };
}

function termsOf({ own, narrowed }: Ask, verdict: Verdict): Pick<Presentation, 'terms' | 'ownerOnly'> {
  if (verdict.action !== 'ask') return { ownerOnly: true };
  const { matched } = verdict;
  // What the asker keeps to the owners, no rule takes further.
  const terms = own?.ownerOnly ? { ...verdict.terms, escalate: undefined } : verdict.terms;
  if (own && !matched.some(Boolean)) {
    const { rule, ownerOnly = !narrowed } = own;
    const approvers = narrowed ? 'asker' : ownerOnly ? 'owners' : 'participants';
    return { terms: { ...terms, rule, approvers }, ownerOnly };
  }
  return { terms, ownerOnly: terms.approvers === 'owners' || own?.ownerOnly === true };
}

function byPerson({ policy }: Context, identities: Identity[]): Identity[][] {
  const people = new Map<string, Identity[]>();
  for (const who of identities) {
    const person = policy.personOf(who);
    if (!people.get(person)?.push(who)) people.set(person, [who]);
  }
  return [...people.values()];
}

function grantToOffer(context: Context, request: Presented, { key, coverage }: GrantOffer): GrantOffer | undefined {
  if (!takesGrants(context, request)) return undefined;
  return offerAsStored(request.ask, { key, coverage: maskedCoverage(coverage) }, context.digestKeys);
}

function located({ storedSurface }: Context, chat: Chat | undefined): Chat | undefined {
  return chat && (storedSurface?.locate(chat) ?? chat);
}

/** Under the same rule, the steps that have been taken stay taken. */
function escalationOf(
  context: Context,
  request: Presented,
  earlier: Presentation | undefined,
): Pick<Presentation, 'escalations' | 'escalated'> {
  const { escalate = [], match, rule } = request.presentation.terms ?? {};
  const escalations = escalate.map(({ chat }, step) => ({
    chat: located(context, chat),
    people: byPerson(context, addedBy(context, request, step)),
  }));
  const isSameRule = (earlier?.terms?.match ?? earlier?.rule) === (match ?? rule);
  return { escalations, escalated: isSameRule ? earlier?.escalated : undefined };
}

/** Whom its terms name today, for another program to go by. */
export function peopleOf(context: Context, request: Presented, earlier?: Presentation): Partial<Presentation> {
  const people = byPerson(context, firstApprovers(context, request) ?? []);
  return request.presentation.terms?.escalate ? { people, ...escalationOf(context, request, earlier) } : { people };
}

export function presentationOf(
  context: Context,
  { id, ask, presentation: earlier }: Pick<ApprovalRecord, 'id' | 'ask'> & Partial<Presented>,
  verdict: Verdict,
): Presentation {
  const { terms, ownerOnly } = termsOf(ask, verdict);
  const chat = located(context, terms?.chat) ?? ask.chat;
  const place = ownerOnly ? OWNERS : chat ? windowPlace(chat) : (ask.own?.window ?? '');
  if (verdict.action !== 'ask') return { rule: verdict.rule, ownerOnly, chat, place };
  const { leaseMs, graceMs, detachedWaitMs: waitMs, detachedLeaseMs } = context.limits;
  const presentation: Presentation = {
    rule: terms?.rule,
    terms,
    ownerOnly,
    chat,
    place,
    periods: ask.detached ? { leaseMs, graceMs, waitMs, detachedLeaseMs } : { leaseMs, graceMs },
  };
  const request = { id, ask, presentation };
  Object.assign(presentation, peopleOf(context, request, earlier));
  presentation.grant = verdict.grant && grantToOffer(context, request, verdict.grant);
  presentation.does = verdict.does;
  presentation.cause = verdict.cause && maskedCause(verdict.cause, request.ask.facts.command);
  return presentation;
}

/** Its presentation without the bookkeeping, to make the next one from. */
export function presentedNow({ presentation: { revision, matched, ...current } }: Presented): Presentation {
  return current;
}

/** Puts an open request to people in another way. */
export function revise(draft: Draft, next: Presentation): void {
  if (isDeepStrictEqual(copyJson(presentedNow(draft)), copyJson(next))) return;
  // A grant would cover the call as it was asked, which is not the one that people are shown.
  const grant = draft.status.edits ? undefined : next.grant;
  draft.presentation = { ...next, grant, revision: (draft.presentation.revision ?? 0) + 1 };
}
