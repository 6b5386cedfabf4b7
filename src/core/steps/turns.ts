import { keyOf } from '../../base/canonical.ts';
import { DAY_MS } from '../../base/time-units.ts';
import type { Work } from '../context.ts';
import type { Keys } from '../model/format.ts';
import type { Collection } from '../model/store-port.ts';

export interface EndedTurn {
  turn: string;
  /** Absent: the turn ended in every session. */
  session?: string;
  at: number;
}

// Long enough for any straggler of the turn, and short enough that an agent may reuse its turn ids.
const REMEMBER_MS = DAY_MS;

const ENDED_TURNS: Collection<EndedTurn> = {
  name: 'ended-turn',
  groupOf: (ended) => ended.turn,
  expiryOf: (ended) => ended.at + REMEMBER_MS,
};

/** A turn that ends in a session ends in the sessions below it too. */
export function isWithin(keys: Keys, { session }: EndedTurn): boolean {
  return session === undefined || session === keys.session || keys.parents.includes(session);
}

export function rememberEnded({ tx }: Work, ended: EndedTurn): void {
  tx.put(ENDED_TURNS, keyOf(ended.turn, ended.session), ended);
}

export async function hasEnded({ tx, now }: Work, keys: Keys): Promise<boolean> {
  if (keys.turn === undefined) return false;
  const ends = await tx.documents(ENDED_TURNS, keys.turn);
  return ends.some((ended) => now < ended.at + REMEMBER_MS && isWithin(keys, ended));
}
