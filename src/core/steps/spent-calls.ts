// A request's record is what keeps its `callId` from running twice. When `keep` deletes it early, a mark stands in for it.

import { keyOf } from '../../base/canonical.ts';
import { CountersignError } from '../../base/errors.ts';
import { DAY_MS } from '../../base/time-units.ts';
import type { Work } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import type { Collection } from '../model/store-port.ts';

const REMEMBER_MS = 7 * DAY_MS;
const SPENT: Collection<number> = { name: 'spent', expiryOf: (until) => until };
/** Set with the first mark, and so spares other stores the look. The settings cannot tell: `keep` may have been taken out. */
const ANY_SPENT: Collection<boolean> = { name: 'any-spent' };

export function rememberSpent({ tx, now }: Work, { ask, status }: ApprovalRecord): void {
  const { lease, outcome, settlement } = status;
  // A hook or a proxy asks afresh about whatever a rule let through before, and such calls are most of a store.
  const asksAfresh = ask.attached && settlement?.source === 'rule';
  if (!lease || outcome === 'never-ran' || ask.keys.call === undefined || asksAfresh) return;
  const until = lease.expiresAt + REMEMBER_MS;
  if (until <= now) return;
  tx.put(SPENT, keyOf(ask.keys.call), until);
  tx.put(ANY_SPENT, '', true);
}

export async function refusalIfSpent({ tx }: Work, callKey: string): Promise<CountersignError | undefined> {
  if (!(await tx.document(ANY_SPENT, '')) || !(await tx.document(SPENT, keyOf(callKey)))) return undefined;
  const message =
    'A call with this session, turn and callId has already run, and the `keep` limit has deleted its record.';
  return new CountersignError('call-conflict', `${message} It will not run again. Give each call its own callId.`);
}
