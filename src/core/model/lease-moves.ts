import { CountersignError } from '../../base/errors.ts';
import type { LeaseStatus } from './format.ts';

export type LeaseMove = 'claim' | 'beginDispatch' | 'abortDispatch' | 'consume' | 'revoke';

/** Every move that a fingerprinted lease can make. What is not here is refused. */
const MOVES: Record<LeaseMove, Partial<Record<LeaseStatus, LeaseStatus>>> = {
  claim: { active: 'claimed' },
  beginDispatch: { claimed: 'dispatching' },
  abortDispatch: { dispatching: 'claimed', claimed: 'claimed' },
  consume: { claimed: 'consumed', dispatching: 'consumed' },
  revoke: { active: 'revoked', claimed: 'revoked', dispatching: 'revoked' },
};

const WHY_NOT: Record<LeaseStatus, string> = {
  active: 'it has not been claimed',
  claimed: 'it is already claimed',
  dispatching: 'it is already used: another caller is running the call',
  consumed: 'it is already used, and an approved call runs only once',
  revoked: 'it was revoked',
};

export function inactive(why: string): CountersignError {
  return new CountersignError('lease-inactive', `The lease cannot be used: ${why}.`);
}

export function expired(): CountersignError {
  return new CountersignError('lease-expired', 'The lease has expired. The call needs a new approval.');
}

export function nextStatus(status: LeaseStatus, move: LeaseMove): LeaseStatus | CountersignError {
  return MOVES[move][status] ?? inactive(WHY_NOT[status]);
}
