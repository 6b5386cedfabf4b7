import { keyOf } from '../../base/canonical.ts';
import { HOUR_GRANT_MS } from '../../base/limits.ts';
import type { Vote } from '../../base/types.ts';
import type { Work } from '../context.ts';
import type { ApprovalRecord, GrantRecord } from '../model/format.ts';
import { isExpired, permits } from '../model/permission.ts';
import type { Verdict } from '../model/policy-port.ts';
import type { Presented } from '../model/record.ts';
import type { Actor } from '../model/seats.ts';
import type { Collection } from '../model/store-port.ts';
import { actorFields, approve, audit, type Draft } from './draft.ts';
import { canAnswer, couldStillAnswer, takesPart } from './eligibility.ts';

export const GRANTS: Collection<GrantRecord> = {
  name: 'grant',
  groupOf: (grant) => grant.capability,
  expiryOf: (grant) => grant.expiresAt,
};

/** The scope is part of the capability, so a grant is found by one key however many there are. */
function capabilityOf({ ask: { scope, kind }, presentation }: Presented): string {
  return keyOf(scope.tenant, scope.user, scope.agent, scope.project, kind, presentation.grant?.key);
}

export function issueGrant(work: Work, draft: Draft, vote: Vote, actor: Actor): void {
  const { ask, presentation } = draft;
  const { agent, effects, estimate } = ask;
  if (!presentation.grant) return;
  const grant: GrantRecord = {
    id: work.context.newId(),
    scope: ask.scope,
    rule: presentation.rule,
    coverage: presentation.grant.coverage,
    issuer: vote.who,
    issuerName: vote.name,
    createdAt: work.now,
    expiresAt: vote.decision === 'allow-hour' ? work.now + HOUR_GRANT_MS : undefined,
    uses: 0,
    capability: capabilityOf(draft),
    principal: agent,
    effects,
    ceiling: estimate,
  };
  work.tx.put(GRANTS, grant.id, grant);
  audit(work, draft, 'grant-issued', { grantId: grant.id, decision: vote.decision, ...actorFields(actor) });
}

/** The grant that stands in for a tap that its issuer could make now. */
export async function findGrant({ context, tx, now }: Work, request: Presented): Promise<GrantRecord | undefined> {
  if (!request.presentation.grant) return undefined;
  const { agent, effects, estimate } = request.ask;
  const use = { capability: capabilityOf(request), principal: agent, effects, estimate };
  return (await tx.documents(GRANTS, use.capability)).find(
    (candidate) =>
      permits(candidate, use, now) &&
      context.policy.isOwner(candidate.issuer) &&
      takesPart(context, request, candidate.issuer) &&
      canAnswer(context, request, candidate.issuer),
  );
}

/** Approves the request if a grant covers it. */
export async function useGrant(work: Work, draft: Draft): Promise<boolean> {
  const grant = await findGrant(work, draft);
  if (!grant) return false;
  work.tx.put(GRANTS, grant.id, { ...grant, uses: grant.uses + 1 });
  draft.status.grantId = grant.id;
  audit(work, draft, 'grant-used', { grantId: grant.id });
  approve(work, draft, 'grant', { who: grant.issuer });
  return true;
}

/** Whether the grant that approved this request is in force, fits today's rule, and its issuer could still approve. */
export async function grantStands(work: Work, record: ApprovalRecord, verdict: Verdict): Promise<boolean> {
  const { context, tx, now } = work;
  if (verdict.action === 'ask' && verdict.grant?.key !== record.presentation.grant?.key) return false;
  const grant = await tx.document(GRANTS, record.status.grantId ?? '');
  if (!grant || isExpired(grant, now)) return false;
  return context.policy.isOwner(grant.issuer) && couldStillAnswer(context, record, grant.issuer);
}
