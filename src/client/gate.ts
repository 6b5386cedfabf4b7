import type { ApprovalView, Asked, AskRequest, Claimed, ClaimRequest, Identity, RunResult } from '../api/types.ts';
import type { Drift } from '../base/preview.ts';

export interface WaitOptions {
  /** How long the answer may be held while the approval is unsettled. Default 0. */
  waitMs?: number;
  signal?: AbortSignal;
}

export interface AskOptions extends WaitOptions {
  /** Narrows who may answer. Only inside the process: a function cannot be stored or sent. */
  canAnswer?: (who: Identity) => boolean;
  /** With `waitMs`: hears at once that the request has to wait, and gives the signal that ends that wait. */
  onWait?(pending: Asked): AbortSignal | undefined;
}

/**
 * The steps of a guarded call, the same inside the process and over HTTP. Each makes one attempt, and fails with a
 * `CountersignError`.
 */
export interface Gate {
  ask(request: AskRequest, options?: AskOptions): Promise<Asked>;
  get(id: string, options?: WaitOptions): Promise<ApprovalView>;
  /** Withdraws the card, or revokes the lease if nobody has claimed it. */
  cancel(id: string): Promise<ApprovalView>;
  /** Takes the lease. Leave `claimId` out, and use the one in the answer. */
  claim(id: string, request: ClaimRequest): Promise<Claimed>;
  renew(id: string, claimId: string): Promise<void>;
  /** With `changed`, the call never runs, and its card says why. */
  release(id: string, claimId: string, changed?: Drift): Promise<void>;
  finish(id: string, claimId: string, result: RunResult): Promise<void>;
}
