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

export function exitCodeFor(code: ErrorCode): number {
  if (code === 'bad-config' || code === 'unauthorized') return EXIT.config;
  if (code === 'unreachable' || code === 'unavailable') return EXIT.unreachable;
  return code === 'bad-request' ? EXIT.usage : EXIT.notApproved;
}
