// A request's record is what keeps its `callId` from running twice. When `keep` deletes it early, a mark stands in for it.

import { keyOf } from '../../base/canonical.ts';
import { CountersignError } from '../../base/errors.ts';
import type { Work } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import type { Collection } from '../model/store-port.ts';

const REMEMBER_MS = 7 * 86_400_000;
const SPENT: Collection<number> = { name: 'spent', expiryOf: (until) => until };

export function rememberSpent({ tx, now }: Work, { ask, status }: ApprovalRecord): void {
  const { lease, outcome, settlement } = status;
  // A hook or a proxy asks afresh about whatever a rule let through before, and such calls are most of a store.
  const asksAfresh = ask.attached && settlement?.source === 'rule';
  if (!lease || outcome === 'never-ran' || ask.keys.call === undefined || asksAfresh) return;
  const until = lease.expiresAt + REMEMBER_MS;
  if (until > now) tx.put(SPENT, keyOf(ask.keys.call), until);
}

export async function refusalIfSpent({ tx }: Work, callKey: string): Promise<CountersignError | undefined> {
  if ((await tx.document(SPENT, keyOf(callKey))) === undefined) return undefined;
  const message =
    'A call with this session, turn and callId has already run, and the `keep` limit has deleted its record.';
  return new CountersignError('call-conflict', `${message} It will not run again. Give each call its own callId.`);
}
