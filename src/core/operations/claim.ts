// What a runner does with the lease of an approved call.

import { canonicalJson } from '../../base/canonical.ts';
import { CountersignError } from '../../base/errors.ts';
import { LARGE_CHARS, letOthersIn } from '../../base/large.ts';
import type { Drift, RunResult } from '../../base/types.ts';
import { maskSecrets } from '../../text/mask.ts';
import type { Context, Work } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import type { Replay } from '../model/leases.ts';
import type { Target } from '../model/record.ts';
import { REFUSALS } from '../model/refusals.ts';
import {
  advance,
  checkHolder,
  consume,
  type Failure,
  identify,
  isHeldBy,
  move,
  release,
  renew,
  report,
  takeLease,
} from '../steps/claims.ts';
import { cancelUnstarted, type Draft } from '../steps/draft.ts';
import { act } from './change.ts';

/** One move at a time, for a program that brings its own runner. */
export type LeaseRequest =
  | { move: 'claim' | 'beginDispatch'; replay: Replay }
  | { move: 'consume'; result: RunResult }
  | { move: 'abortDispatch' | 'revoke' | 'renew' };

export interface Taken {
  record: ApprovalRecord;
  /** The lease was held under this claim id already. */
  repeated: boolean;
}

export async function claim(context: Context, target: Target, replay: Replay, claimId: string): Promise<Taken> {
  const canonicalArgs = canonicalJson(replay.args);
  if (canonicalArgs.length > LARGE_CHARS) await letOthersIn();
  return act<Taken>(context, target, async (work, draft) => {
    const verdict = identify(work, draft, { canonicalArgs, ...replay });
    if (verdict instanceof CountersignError) return verdict;
    const repeated = isHeldBy(draft, claimId);
    return (await takeLease(work, draft, { claimId }, verdict)) ?? { record: draft, repeated };
  });
}

function asHolder(
  context: Context,
  target: Target,
  claimId: string,
  step: (work: Work, draft: Draft) => Failure,
): Promise<ApprovalRecord> {
  return act<ApprovalRecord>(
    context,
    target,
    (work, draft) => checkHolder(draft, claimId) ?? step(work, draft) ?? draft,
  );
}

export function renewClaim(context: Context, target: Target, claimId: string): Promise<ApprovalRecord> {
  return asHolder(context, target, claimId, renew);
}

export function releaseClaim(
  context: Context,
  target: Target,
  claimId: string,
  changed?: Drift,
): Promise<ApprovalRecord> {
  return asHolder(context, target, claimId, (work, draft) => {
    const failure = release(work, draft);
    if (failure || !changed) return failure;
    draft.status.changed = { kind: changed.kind, name: changed.name && maskSecrets(changed.name) };
    cancelUnstarted(work, draft, REFUSALS.turnEnded);
    return undefined;
  });
}

export function finishClaim(
  context: Context,
  target: Target,
  claimId: string,
  result: RunResult,
): Promise<ApprovalRecord> {
  return asHolder(context, target, claimId, (work, draft) => report(work, draft, result));
}

async function makeMove(work: Work, draft: Draft, request: LeaseRequest): Promise<Failure> {
  switch (request.move) {
    case 'claim':
    case 'beginDispatch': {
      const verdict = identify(work, draft, request.replay);
      return verdict instanceof CountersignError ? verdict : advance(work, draft, [request.move], verdict);
    }
    case 'consume':
      return consume(work, draft, request.result);
    case 'renew':
      return renew(work, draft);
    default:
      return move(work, draft, request.move);
  }
}

export function moveLease(context: Context, target: Target, request: LeaseRequest): Promise<ApprovalRecord> {
  return act<ApprovalRecord>(context, target, async (work, draft) => (await makeMove(work, draft, request)) ?? draft);
}
