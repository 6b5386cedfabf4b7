import { canonicalJson } from '../../base/canonical.ts';
import { CountersignError } from '../../base/errors.ts';
import type { Call, RunResult } from '../../base/types.ts';
import type { Context, Work } from '../context.ts';
import { fingerprintOver } from '../model/fingerprint.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { asStored } from '../model/keyed-digests.ts';
import { expired, inactive, type LeaseMove, nextStatus } from '../model/lease-moves.ts';
import type { Replay } from '../model/leases.ts';
import type { Verdict } from '../model/policy-port.ts';
import { callOf, messageFor } from '../model/record.ts';
import { REFUSALS } from '../model/refusals.ts';
import { verdictWithoutBudgets } from './budgets.ts';
import { audit, cancelUnstarted, type Draft, finish, leaseMsOf } from './draft.ts';
import { withoutEdits } from './edits.ts';
import { hasQuorum, ineligibility, isForeign } from './eligibility.ts';
import { grantsStand } from './grants.ts';
import { presentationOf } from './presentation.ts';

export interface Claim {
  claimId: string;
  result?: RunResult;
}

export type Replayed = Replay & Pick<Call, 'canonicalArgs'>;

/** A refusal, or nothing if the step was taken. */
export type Failure = CountersignError | undefined;

function notApproved(record: ApprovalRecord): CountersignError {
  return new CountersignError('not-approved', messageFor(record) ?? 'Not approved yet: the request is still waiting.');
}

/** What today's rules say of an approved call. They are asked again even if unchanged: they may look at the disk. */
export function verdictAtClaim(context: Context, { ask, status }: ApprovalRecord, replay: Replayed): Verdict {
  const call = callOf(ask, replay.tool, replay.args);
  call.canonicalArgs = replay.canonicalArgs;
  if (status.spent) return context.policy.decide(call);
  return status.settlement?.source === 'grant'
    ? verdictWithoutBudgets(context, call)
    : context.policy.decideBriefly(call);
}

/** What today's rules say of the replay, if it is the very call that was approved. */
export function identify({ context }: Work, record: ApprovalRecord, replay: Replayed): Verdict | CountersignError {
  const { id, ask } = record;
  if (!record.status.lease) return notApproved(record);
  const { tool, args, estimate = {}, kind = ask.kind } = replay;
  const scope = { invocationId: id, ...ask.scope };
  const asked = withoutEdits(record, args);
  const input = asked && ((asked === args && replay.canonicalArgs) || canonicalJson(asked));
  const plain = input && fingerprintOver({ kind, scope, capability: tool, estimate }, input);
  const fingerprint = plain && asStored(ask, plain, context.digestKeys);
  if (fingerprint instanceof CountersignError) return fingerprint;
  if (fingerprint === ask.fingerprint) return verdictAtClaim(context, record, replay);
  const message = 'This is not the call that was approved: its tool, arguments or estimate differ.';
  const hint = record.status.edits ? ' It was edited: claim it with `edits` laid over its arguments.' : '';
  return new CountersignError('fingerprint-mismatch', message + hint);
}

/** What has changed since the approval that must stop the call. */
export async function objectionToClaim(work: Work, draft: Draft, verdict: Verdict): Promise<string | undefined> {
  const { context } = work;
  const { settlement } = draft.status;
  if (verdict.action === 'deny') return `the rule "${verdict.rule}" now denies this call`;
  // Whoever is about to run the call goes by their own settings, even if a restart has changed their owners.
  const record = isForeign(context, draft.ask) ? { ...draft, ask: { ...draft.ask, program: context.program } } : draft;
  if (settlement?.source === 'grant' && !(await grantsStand(work, record, verdict)))
    return 'its grant no longer stands';
  if (settlement?.source !== 'answer') return undefined;
  if (!hasQuorum(context, record)) return 'its approver may no longer approve it';
  const { edits } = record.status;
  if (!(record.presentation.provisional || edits) || verdict.action === 'allow') return undefined;
  const judged = { ...record, presentation: presentationOf(context, record, verdict) };
  if (hasQuorum(context, judged) && !(edits && ineligibility(context, judged))) return undefined;
  return edits ? 'the edited call falls under a rule that needs other approvals' : 'its rule now needs other approvals';
}

/** Makes one move of the table, unless time has overtaken the lease. */
export function move(work: Work, draft: Draft, leaseMove: LeaseMove): Failure {
  const { lease, outcome } = draft.status;
  if (!lease) return notApproved(draft);
  const status = nextStatus(lease.status, leaseMove);
  if (status instanceof CountersignError) {
    return lease.status === 'revoked' && work.tx.paused ? inactive('an owner has paused all calls') : status;
  }
  if (outcome !== undefined && leaseMove !== 'revoke') return expired();
  const aliveUntil = status === 'dispatching' ? work.now + leaseMsOf(work.context, draft) : undefined;
  draft.status.lease = { status, expiresAt: lease.expiresAt, claimId: lease.claimId, aliveUntil };
  draft.status.abandonAt = undefined;
  if (leaseMove === 'beginDispatch') audit(work, draft, 'claimed');
  if (leaseMove === 'abortDispatch' && lease.status === 'dispatching') audit(work, draft, 'released');
  if (leaseMove === 'revoke' && !outcome) finish(work, draft, lease.status === 'dispatching' ? 'unknown' : 'never-ran');
  return undefined;
}

/** The moves toward running the call. Each checks again all that the approval rested on. */
export async function advance(work: Work, draft: Draft, moves: LeaseMove[], verdict: Verdict): Promise<Failure> {
  const why =
    draft.status.lease && draft.status.outcome === undefined && (await objectionToClaim(work, draft, verdict));
  if (why) {
    cancelUnstarted(work, draft, REFUSALS.turnEnded);
    return inactive(why);
  }
  for (const next of moves) {
    const failure = move(work, draft, next);
    if (failure) return failure;
  }
  return undefined;
}

export function isHeldBy({ status }: ApprovalRecord, claimId: string): boolean {
  return status.lease?.status === 'dispatching' && status.lease.claimId === claimId && status.outcome === undefined;
}

/** Takes the lease through to `dispatching` for one runner. The same runner may ask again. */
export async function takeLease(work: Work, draft: Draft, claim: Claim, verdict: Verdict): Promise<Failure> {
  const { lease } = draft.status;
  if (!lease) return notApproved(draft);
  if (lease.unheard && lease.claimId === claim.claimId && draft.status.outcome === 'unknown') return expired();
  if (!isHeldBy(draft, claim.claimId)) {
    // Without a `claimId`, a claimed lease belongs to whoever is taking it one move at a time.
    const wasReleased = lease.status === 'claimed' && lease.claimId !== undefined;
    const moves: LeaseMove[] = wasReleased ? ['beginDispatch'] : ['claim', 'beginDispatch'];
    const failure = await advance(work, draft, moves, verdict);
    if (failure) return failure;
    draft.status.lease = draft.status.lease && { ...draft.status.lease, claimId: claim.claimId };
  } else if (lease.unheard) draft.status.lease = { ...lease, unheard: undefined };
  return claim.result && report(work, draft, claim.result);
}

export function checkHolder(record: ApprovalRecord, claimId: string): Failure {
  const { lease } = record.status;
  if (!lease) return notApproved(record);
  return lease.claimId === claimId ? undefined : inactive('it is not held under this claimId');
}

/** A heartbeat. */
export function renew(work: Work, draft: Draft): Failure {
  const { lease, outcome } = draft.status;
  if (lease?.status !== 'dispatching') return inactive('the call is not running');
  if (outcome !== undefined) return expired();
  draft.status.lease = { ...lease, aliveUntil: work.now + leaseMsOf(work.context, draft), unheard: undefined };
  return undefined;
}

/** The call did not start. A runner that hears of its lease too late thereby mends the outcome. */
export function release(work: Work, draft: Draft): Failure {
  const { lease, outcome } = draft.status;
  if (lease?.unheard && lease.status === 'dispatching' && outcome === 'unknown') {
    draft.status.lease = { ...lease, status: 'revoked', unheard: undefined };
    finish(work, draft, 'never-ran');
    return expired();
  }
  return move(work, draft, 'abortDispatch');
}

export function consume(work: Work, draft: Draft, result: RunResult): Failure {
  const failure = move(work, draft, 'consume');
  // Too late for the lease is not too late for the record.
  if (!failure || draft.status.outcome === 'unknown') finish(work, draft, result);
  return failure;
}

/** The runner's word on how the call ended. A late or second one mends the outcome and leaves the lease alone. */
export function report(work: Work, draft: Draft, result: RunResult): Failure {
  const { outcome } = draft.status;
  if (outcome === result) return undefined;
  if (outcome !== 'unknown' && outcome !== 'handed-off') return consume(work, draft, result);
  finish(work, draft, result);
  return undefined;
}
