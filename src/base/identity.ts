import type { Identity } from './types.ts';

/** Whoever sits at the daemon's terminal. */
export const TERMINAL: Identity = { platform: 'terminal', userId: 'local' };

export function formatIdentity(who: Identity): string {
  return `${who.platform}:${who.userId}`;
}

export function sameIdentity(a: Identity, b: Identity): boolean {
  return a.platform === b.platform && a.userId === b.userId;
}
