import type { ApprovalView, Source } from '../api/types.ts';
import { CountersignError } from '../base/errors.ts';

/**
 * What stopped a call. `spent`: its approval was used already. `lapsed`: its approval no longer holds. `pending`: it is
 * detached, and nobody has answered yet.
 */
export type RefusalSource = Source | 'spent' | 'lapsed' | 'pending';

/** The call did not run. `message` is written for the model: what stopped it, and whether to ask again. */
export class NotApprovedError extends CountersignError {
  override readonly name: string = 'NotApprovedError';
  readonly source: RefusalSource;
  /** Null if the call was aborted before it was asked for. */
  readonly approvalId: string | null;

  constructor(refusal: { source: RefusalSource; approvalId: string | null; message: string }) {
    super('not-approved', refusal.message);
    this.source = refusal.source;
    this.approvalId = refusal.approvalId;
  }
}

/** The error for an approval that ended any other way than approved. */
export function refusalOf({ id, state, source, message }: ApprovalView): NotApprovedError {
  return new NotApprovedError({
    source: source ?? 'turn-ended',
    approvalId: id,
    message: message ?? `The call did not run: its approval is ${state}.`,
  });
}

export function pendingError(approvalId: string): NotApprovedError {
  const message =
    'The call has not run yet: it is waiting for a person to approve it. Do not repeat it now or work around it. Say that it is waiting, and end your turn.';
  return new NotApprovedError({ source: 'pending', approvalId, message });
}

export function abortedError(approvalId: string | null): NotApprovedError {
  return new NotApprovedError({ source: 'turn-ended', approvalId, message: 'The call was cancelled and did not run.' });
}
