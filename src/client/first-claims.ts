import { CountersignError } from '../base/errors.ts';
import type { Gate } from './gate.ts';

/**
 * The gate for callers who choose their own `claimId`. The daemon takes a repeated id for a retry, but it may be a second
 * worker that uses the same job's id. So here only the first claim counts. `guard` makes its own ids, and can retry.
 */
export function firstClaimsOnly(gate: Gate): Gate {
  return {
    ...gate,
    async ask(request, options) {
      const asked = await gate.ask(request, options);
      if (asked.claimed?.repeated) delete asked.claimed;
      return asked;
    },
    async claim(id, request) {
      const claimed = await gate.claim(id, request);
      if (!claimed.repeated || request.claimId === undefined) return claimed;
      const message = 'An earlier claim with this claimId holds the lease, and may be running the call. Do not run it.';
      throw new CountersignError('lease-inactive', message);
    },
  };
}
