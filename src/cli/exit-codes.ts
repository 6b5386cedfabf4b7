import type { ErrorCode } from '../base/errors.ts';

/** From sysexits.h, but for `fault`: a check found something. */
export const EXIT = {
  fault: 1,
  usage: 64,
  unreachable: 69,
  software: 70,
  pending: 75,
  notApproved: 77,
  config: 78,
  cannotStart: 126,
  notFound: 127,
};

const BY_CODE: Record<ErrorCode, number> = {
  'bad-config': EXIT.config,
  unauthorized: EXIT.config,
  'bad-request': EXIT.usage,
  unreachable: EXIT.unreachable,
  unavailable: EXIT.unreachable,
  'not-found': EXIT.notApproved,
  'call-conflict': EXIT.notApproved,
  'preview-needed': EXIT.notApproved,
  'no-opinion': EXIT.notApproved,
  'limit-exceeded': EXIT.notApproved,
  'not-approved': EXIT.notApproved,
  'fingerprint-mismatch': EXIT.notApproved,
  'lease-inactive': EXIT.notApproved,
  'lease-expired': EXIT.notApproved,
};

/** It goes by the code and not the class, since a bundle has its own copy of `CountersignError`. */
export function exitCodeFor(error: unknown): number {
  return BY_CODE[(error as { code?: ErrorCode } | undefined)?.code as ErrorCode] ?? EXIT.software;
}
