import { vi } from 'vitest';
import { CountersignError } from '../../src/base/errors.ts';

export const ANA = { platform: 'telegram', userId: '1' };
export const CLAIMED = { claimId: 'claim', renewEveryMs: 1000 };

export const view = (fields = {}) => ({ id: 'a1', state: 'pending', source: null, by: null, outcome: null, ...fields });
export const approved = (fields = {}) => view({ state: 'approved', source: 'answer', by: ANA, ...fields });
export const fault = (code) => new CountersignError(code, `It failed as ${code}.`);

/** A gate whose call waits once and is then approved, until a test says otherwise. */
export function scriptedGate() {
  return {
    ask: vi.fn(async () => view({ expiresAt: Date.now() + 60_000 })),
    get: vi.fn(async () => approved()),
    cancel: vi.fn(async () => view({ state: 'cancelled' })),
    claim: vi.fn(async () => CLAIMED),
    renew: vi.fn(async () => {}),
    release: vi.fn(async () => {}),
    finish: vi.fn(async () => {}),
  };
}
