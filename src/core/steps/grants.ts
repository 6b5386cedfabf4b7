import { keyOf } from '../../base/canonical.ts';
import { sameIdentity } from '../../base/identity.ts';
import { HOUR_GRANT_MS } from '../../base/limits.ts';
import type { Coverage, Vote } from '../../base/types.ts';
import { startOf } from '../../text/sanitize.ts';
import { announce, type Context, type Work } from '../context.ts';
import type { ApprovalRecord, Ask, GrantRecord } from '../model/format.ts';
import { offerAsStored } from '../model/keyed-digests.ts';
import { isExpired, partsOfOffer, permits } from '../model/permission.ts';
import type { Verdict } from '../model/policy-port.ts';
import { type Presented, quorumOf } from '../model/record.ts';
import type { Actor } from '../model/seats.ts';
import { type Collection, UPGRADED } from '../model/store-port.ts';
import { actorFields, approve, audit, type Draft } from './draft.ts';
import { canAnswer, couldStillAnswer, isForeign, takesPart } from './eligibility.ts';

const LONGEST_ARGUMENTS = 200;

function groupOf(capability: string): string {
  const dot = capability.indexOf('.');
  return dot < 0 ? capability : capability.slice(0, dot);
}

export const GRANTS: Collection<GrantRecord> = {
  name: 'grant',
  groupOf: (grant) => groupOf(grant.capability),
  expiryOf: (grant) => grant.expiresAt,
};

/** The scope is part of the capability, so a grant is found by one key however many there are. */
function capabilityOf({ scope, kind }: Ask, key: string): string {
  const group = groupOf(key);
  return keyOf(scope.tenant, scope.user, scope.agent, scope.project, kind, group) + key.slice(group.length);
}

/** A grant stands in for an owner who takes part in a hand turn, and whose one tap would be enough. */
export function takesGrants(context: Context, request: Presented): boolean {
  const { own, origin, display } = request.ask;
  if (own || display?.kind === 'plan' || origin.kind !== 'hand' || quorumOf(request) > 1) return false;
  return origin.participants.some((who) => context.policy.isOwner(who) && canAnswer(context, request, who));
}

/** Gives a grant for each part on offer. One that its issuer holds already is kept, or made to reach further. */
export async function issueGrants(work: Work, draft: Draft, vote: Vote, actor: Actor): Promise<void> {
  const { context, tx, now } = work;
  const { ask, presentation } = draft;
  const person = context.policy.personOf(vote.who);
  for (const { key, coverage } of partsOfOffer(presentation.grant)) {
    const capability = capabilityOf(ask, key);
    const grant: GrantRecord = {
      id: context.newId(),
      scope: ask.scope,
      rule: presentation.rule,
      coverage: withArguments(coverage, ask),
      issuer: vote.who,
      issuerName: vote.name,
      createdAt: now,
      expiresAt: vote.decision === 'allow-hour' ? now + HOUR_GRANT_MS : undefined,
      uses: 0,
      capability,
      principal: ask.agent,
      effects: ask.effects,
      ceiling: ask.estimate,
      program: isForeign(context, ask) ? ask.program : context.program,
      script: isForeign(context, ask) ? undefined : context.script,
    };
    const stored = await tx.documents(GRANTS, groupOf(capability));
    const held = stored.filter((one) => !isExpired(one, now) && context.policy.personOf(one.issuer) === person);
    if (held.some((one) => includes(one, grant, now))) continue;
    const { id, uses } = held.find((one) => includes(grant, one, now)) ?? grant;
    tx.put(GRANTS, id, { ...grant, id, uses });
    audit(work, draft, 'grant-issued', { grantId: id, decision: vote.decision, ...actorFields(actor) });
  }
}

/** Revokes the grants that a tap on this card gave or extended, unless a later tap has extended them again. */
export async function revokeIssued(work: Work, { ask, presentation, status }: Draft): Promise<void> {
  const vote = status.votes.find(({ decision }) => decision === 'allow-hour' || decision === 'allow-always');
  if (!vote) return;
  for (const { key } of partsOfOffer(presentation.grant)) {
    const capability = capabilityOf(ask, key);
    for (const grant of await work.tx.documents(GRANTS, groupOf(capability))) {
      const isFromVote = grant.createdAt === vote.at && sameIdentity(grant.issuer, vote.who);
      if (isFromVote && grant.capability === capability) removeGrant(work, grant.id);
    }
  }
}

export function removeGrant(work: Work, grantId: string, actor?: Actor): void {
  work.tx.remove(GRANTS, grantId);
  announce(work, { event: 'grant-revoked', grantId, ...actorFields(actor) });
}

function includes(wide: GrantRecord, narrow: GrantRecord, now: number): boolean {
  const lasts = (wide.expiresAt ?? Infinity) >= (narrow.expiresAt ?? Infinity);
  return lasts && permits(wide, { ...narrow, estimate: narrow.ceiling }, now);
}

/** The card shows the arguments above its offer. A list of grants has no card to point to. */
function withArguments(coverage: Coverage, { facts }: Ask): Coverage {
  if (coverage.kind !== 'call') return coverage;
  const text = JSON.stringify({ command: facts.command, path: facts.diff?.path, ...facts.params });
  return { ...coverage, args: startOf(text, LONGEST_ARGUMENTS) };
}

/** The grants that together stand in for taps that their issuers could make now: one for each part, or none. */
export async function findGrants(work: Work, request: Presented, verdict?: Verdict): Promise<GrantRecord[]> {
  const { context, tx, now } = work;
  const { ask, presentation } = request;
  const find = async (key: string, effects: string[]): Promise<GrantRecord | undefined> => {
    const use = { capability: capabilityOf(ask, key), principal: ask.agent, effects, estimate: ask.estimate };
    return (await tx.documents(GRANTS, groupOf(use.capability))).find(
      (candidate) =>
        permits(candidate, use, now) &&
        context.policy.isOwner(candidate.issuer) &&
        takesPart(context, request, candidate.issuer) &&
        canAnswer(context, request, candidate.issuer),
    );
  };

  const parts = partsOfOffer(presentation.grant);
  const found: GrantRecord[] = [];
  for (const { key } of parts) {
    const grant = await find(key, ask.effects);
    if (!grant) break;
    found.push(grant);
  }
  if (found.length > 0 && found.length === parts.length) return found;
  const former = verdict?.action === 'ask' && (await tx.document(UPGRADED, '')) ? verdict.formerGrant?.() : undefined;
  const whole = former && (await find(former.key, former.effects));
  return whole && takesGrants(context, request) ? [whole] : [];
}

/** Approves the request if grants cover it. */
export async function useGrants(work: Work, draft: Draft, verdict?: Verdict): Promise<boolean> {
  const grants = await findGrants(work, draft, verdict);
  const [first, ...others] = grants;
  if (!first) return false;
  for (const grant of grants) {
    work.tx.put(GRANTS, grant.id, { ...grant, uses: grant.uses + 1 });
    audit(work, draft, 'grant-used', { grantId: grant.id });
  }
  draft.status.grantId = first.id;
  if (others.length > 0) draft.status.otherGrantIds = others.map(({ id }) => id);
  approve(work, draft, 'grant', { who: first.issuer });
  return true;
}

/** Whether the grants that approved this request are in force, fit today's rules, and their issuers could still approve. */
export async function grantsStand(work: Work, record: ApprovalRecord, verdict: Verdict): Promise<boolean> {
  const { context, tx, now } = work;
  const { grantId = '', otherGrantIds = [] } = record.status;
  const capabilities = new Set<string>();
  for (const id of [grantId, ...otherGrantIds]) {
    const grant = await tx.document(GRANTS, id);
    if (!grant || isExpired(grant, now)) return false;
    if (!context.policy.isOwner(grant.issuer) || !couldStillAnswer(context, record, grant.issuer)) return false;
    capabilities.add(grant.capability);
  }
  if (verdict.action !== 'ask') return true;
  const isHeld = ({ key }: { key: string }): boolean => capabilities.has(capabilityOf(record.ask, key));
  const offer = verdict.grant && offerAsStored(record.ask, verdict.grant, context.digestKeys);
  if (offer && partsOfOffer(offer).every(isHeld)) return true;
  const former = verdict.formerGrant?.();
  return !!former && isHeld(former);
}
