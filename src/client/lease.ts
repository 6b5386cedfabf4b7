import type { Asked, AskRequest, Claimed, RunResult } from '../api/types.ts';
import { CountersignError, type ErrorCode } from '../base/errors.ts';
import type { Drift } from '../base/preview.ts';
import type { Gate } from './gate.ts';
import { newId } from './ids.ts';
import { abortedError, NotApprovedError, refusalOf } from './refusal.ts';
import { retryAfter } from './retry.ts';
import { sourceFor, withdraw } from './waiting.ts';

const SHORTEST_CLAIM_RETRY_MS = 30_000;
const BACKGROUND_REPORT_MS = 10 * 60_000;
const LONGEST_HEARTBEAT_MS = 60 * 60_000;
const REFUSED_CLAIMS: ErrorCode[] = ['lease-inactive', 'lease-expired', 'not-approved'];

/** The right to run one call once. A heartbeat keeps it until it is ended in one of these ways, none of which rejects. */
export interface Lease {
  /** Reports how the call ended. Resolves to whether the daemon has heard. */
  finish(result: RunResult): Promise<boolean>;
  /** Reports that the call did not run, so that the same `callId` can claim it again. */
  release(): Promise<boolean>;
  /** Reports that the call did not run and never will. Its card says so at once, with what has `changed`. */
  abandon(changed?: Drift): Promise<void>;
}

export interface LeaseOptions {
  signal?: AbortSignal;
  /** For a process about to exit: how long a report waits for a daemon that is away. Unset, it is retried unawaited. */
  reportWithinMs?: number;
}

/** Takes the lease of a settled approval. Rejects with a `NotApprovedError` unless this caller may now run the call. */
export async function takeLease(
  gate: Gate,
  approval: Asked,
  request: AskRequest,
  { signal, reportWithinMs }: LeaseOptions = {},
): Promise<Lease> {
  if (approval.state !== 'approved') throw refusalOf(approval);
  const claimed = approval.claimed ?? (signal?.aborted ? undefined : await claim(gate, approval, request, signal));
  if (claimed && !signal?.aborted) return hold(gate, approval.id, claimed, reportWithinMs);
  await (claimed ? hold(gate, approval.id, claimed, 0).abandon() : withdraw(sourceFor(gate, request), approval.id));
  throw abortedError(approval.id);
}

async function claim(gate: Gate, approval: Asked, request: AskRequest, signal?: AbortSignal): Promise<Claimed> {
  const { tool, args, estimate } = request;
  const body = { tool, args, estimate, claimId: request.claim?.claimId ?? newId() };
  try {
    return await gate.claim(approval.id, body).catch((fault: unknown) => {
      const until = Math.max(approval.expiresAt ?? 0, Date.now() + SHORTEST_CLAIM_RETRY_MS);
      return retryAfter(fault, () => gate.claim(approval.id, body), { until, signal });
    });
  } catch (error) {
    // The request may have taken the lease long ago, unknown to us. Its card must not go on saying `unknown`.
    const isLost = signal?.aborted || (error instanceof CountersignError && REFUSED_CLAIMS.includes(error.code));
    if (isLost && request.claim?.whenApproved) await gate.release(approval.id, body.claimId).catch(() => {});
    throw signal?.aborted ? abortedError(approval.id) : await explainRefusedClaim(gate, approval.id, error);
  }
}

async function explainRefusedClaim(gate: Gate, approvalId: string, error: unknown): Promise<unknown> {
  if (!(error instanceof CountersignError) || !REFUSED_CLAIMS.includes(error.code)) return error;
  // One code stands for a used lease and for a revoked one. The outcome tells them apart.
  const now = await gate.get(approvalId).catch(() => undefined);
  if (now?.state !== 'approved' || now.outcome === 'never-ran' || (error.code !== 'lease-inactive' && !now.outcome)) {
    return new NotApprovedError({ source: 'lapsed', approvalId, message: `The call did not run. ${error.message}` });
  }
  const ending = now.outcome ? `outcome: ${now.outcome}` : 'still running';
  const message = `The approval for this call is already used (${ending}), so the call did not run again.`;
  return new NotApprovedError({ source: 'spent', approvalId, message });
}

function hold(gate: Gate, id: string, { claimId, renewEveryMs }: Claimed, reportWithinMs?: number): Lease {
  // A missed beat at worst makes the card say `unknown` until the report arrives.
  const beat = (): void => void gate.renew(id, claimId).catch(() => {});
  const heartbeat = setInterval(beat, Math.min(renewEveryMs, LONGEST_HEARTBEAT_MS)).unref();

  async function report(step: () => Promise<void>): Promise<boolean> {
    clearInterval(heartbeat);
    try {
      await step();
      return true;
    } catch (fault) {
      const background = reportWithinMs === undefined;
      const until = Date.now() + (reportWithinMs ?? BACKGROUND_REPORT_MS);
      const heard = retryAfter(fault, step, { until, background }).then(
        () => true,
        () => false,
      );
      return background ? false : heard;
    }
  }

  const release = (): Promise<boolean> => report(() => gate.release(id, claimId));
  return {
    finish: (result) => report(() => gate.finish(id, claimId, result)),
    release,
    async abandon(changed) {
      await (changed ? report(() => gate.release(id, claimId, changed)) : release());
      await withdraw(gate, id);
    },
  };
}
