import { keyOf } from '../../base/canonical.ts';
import { HOUR_GRANT_MS } from '../../base/limits.ts';
import type { Grant, Vote } from '../../base/types.ts';
import { announce, type Context, transact, type Work } from '../context.ts';
import { isExpired, type Permission, permits } from '../model/permission.ts';
import type { Verdict } from '../model/policy-port.ts';
import type { ApprovalRecord, Ask } from '../model/record.ts';
import type { Collection } from '../model/store-port.ts';
import { type Actor, actorFields, approve, audit, type Draft } from './draft.ts';
import { canAnswer, couldStillAnswer, takesPart } from './eligibility.ts';

type StoredGrant = Grant & Permission;

const GRANTS: Collection<StoredGrant> = {
  name: 'grant',
  groupOf: (grant) => grant.capability,
  expiryOf: (grant) => grant.expiresAt,
};

/** The scope is part of the capability, so a grant is found by one key however many there are. */
function capabilityOf({ scope, kind, grantKey }: Ask): string {
  return keyOf(scope.tenant, scope.user, scope.agent, scope.project, kind, grantKey);
}

export function issueGrant(work: Work, draft: Draft, vote: Vote, actor: Actor): void {
  const { ask } = draft;
  const { grant: coverage, agent, rule, effects, estimate } = ask.shown;
  if (!coverage) return;
  const grant: StoredGrant = {
    id: work.context.newId(),
    scope: ask.scope,
    rule,
    coverage,
    issuer: vote.who,
    issuerName: vote.name,
    createdAt: work.now,
    expiresAt: vote.decision === 'allow-hour' ? work.now + HOUR_GRANT_MS : undefined,
    uses: 0,
    capability: capabilityOf(ask),
    principal: agent,
    effects,
    ceiling: estimate,
  };
  work.tx.put(GRANTS, grant.id, grant);
  audit(work, draft, 'grant-issued', { grantId: grant.id, decision: vote.decision, ...actorFields(actor) });
}

/** Approves the request if a grant stands in for a tap that its issuer could make now. */
export async function useGrant(work: Work, draft: Draft): Promise<boolean> {
  const { context, tx, now } = work;
  const { ask } = draft;
  if (ask.grantKey === undefined || ask.shown.origin.kind !== 'hand') return false;
  const { agent, effects, estimate } = ask.shown;
  const use = { capability: capabilityOf(ask), principal: agent, effects, estimate };
  const grant = (await tx.documents(GRANTS, use.capability)).find(
    (candidate) =>
      permits(candidate, use, now) &&
      context.policy.isOwner(candidate.issuer) &&
      takesPart(context, ask, candidate.issuer) &&
      canAnswer(context, draft, candidate.issuer),
  );
  if (!grant) return false;
  tx.put(GRANTS, grant.id, { ...grant, uses: grant.uses + 1 });
  draft.status.grantId = grant.id;
  audit(work, draft, 'grant-used', { grantId: grant.id });
  approve(work, draft, 'grant', { who: grant.issuer });
  return true;
}

/** Whether the grant that approved this request is in force, fits today's rule, and its issuer could still approve. */
export async function grantStands(work: Work, record: ApprovalRecord, verdict: Verdict): Promise<boolean> {
  const { context, tx, now } = work;
  if (verdict.action === 'ask' && verdict.grant?.key !== record.ask.grantKey) return false;
  const grant = await tx.document(GRANTS, record.status.grantId ?? '');
  if (!grant || isExpired(grant, now)) return false;
  return context.policy.isOwner(grant.issuer) && couldStillAnswer(context, record, grant.issuer);
}

/** The grants in force, oldest first. */
export async function listGrants({ store, clock }: Context): Promise<Grant[]> {
  const now = clock.now();
  return (await store.documents(GRANTS))
    .filter((grant) => !isExpired(grant, now))
    .map(({ capability, principal, effects, ceiling, ...grant }) => grant)
    .sort((a, b) => a.createdAt - b.createdAt);
}

/** Resolves to false if there is no such grant. */
export function revokeGrant(context: Context, grantId: string, actor?: Actor): Promise<boolean> {
  return transact(context, async (work) => {
    if (!(await work.tx.document(GRANTS, grantId))) return false;
    work.tx.remove(GRANTS, grantId);
    announce(work, { event: 'grant-revoked', grantId, ...actorFields(actor) });
    return true;
  });
}
