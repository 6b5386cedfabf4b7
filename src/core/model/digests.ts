// All of an ask that is computed from the raw request. The store computes it again for a call that a rule allowed, so a
// change here is a change of the stored format.

import { keyOf, sha256 } from '../../base/canonical.ts';
import type { Call } from '../../base/types.ts';
import { digestsOf, fingerprintOver } from './fingerprint.ts';
import type { Ask } from './format.ts';
import { agentKey } from './record.ts';

export type Digests = Pick<Ask, 'fingerprint' | 'contentHash' | 'digest' | 'keys'>;

/** Unmasked. */
interface Ids {
  id: string;
  session?: string;
  /** The sessions above, root first. */
  parents: string[];
  turnId?: string;
  callId?: string;
  maskedCallId?: string;
  replaces?: string;
}

/** A plain id is kept as it is, so that the calls of one turn or one client share a page of the index. */
function callKey(turn: string, callId: string, maskedId: string | undefined): string {
  return callId === maskedId && /^[\w-]{1,64}$/.test(callId) ? `${turn} ${callId}` : keyOf(turn, callId);
}

/** `input` is the call's arguments as canonical JSON. */
export function digestRequest(call: Call, input: string, ids: Ids): Digests {
  const { id, session, parents, turnId, callId, maskedCallId, replaces } = ids;
  const { kind, scope, tool, estimate } = call;
  const sessionId = session ?? id;
  const agent = agentKey(scope);
  const digests = digestsOf(call, input);
  return {
    fingerprint: fingerprintOver({ kind, scope: { invocationId: id, ...scope }, capability: tool, estimate }, input),
    contentHash: sha256(JSON.stringify([sessionId, turnId, callId, digests.input])),
    digest: digests.whole,
    keys: {
      agent,
      session: keyOf(agent, sessionId),
      parents: parents.map((parent) => keyOf(agent, parent)),
      twin: keyOf(agent, parents[0] ?? session, digests.input),
      call: callId === undefined ? undefined : callKey(keyOf(agent, session, turnId), callId, maskedCallId),
      turn: turnId === undefined ? undefined : keyOf(agent, turnId),
      replaces: replaces === undefined ? undefined : keyOf(agent, replaces),
    },
  };
}
