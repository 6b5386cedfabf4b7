// A digest beside a masked call would let whoever reads the database test guesses at the secret. So the digests of such a
// call are keyed, with a key that the database does not hold.

import { createHmac } from 'node:crypto';
import { CountersignError } from '../../base/errors.ts';
import type { Ask, GrantOffer } from './format.ts';

/** The key for an agent's new requests, if it has one, and then those that its stored requests may have. */
export type DigestKeys = (agent: string) => (string | undefined)[];

const PREFIX = 'sha256:';

function mac(key: string, digest: string): string {
  if (digest.startsWith(PREFIX)) return PREFIX + mac(key, digest.slice(PREFIX.length));
  return createHmac('sha256', key).update(digest).digest('hex');
}

/** Too short to confirm a guess at the key. */
const idOf = (key: string): string => mac(key, 'id').slice(0, 4);

export function withKeyedDigests(ask: Ask, keys: DigestKeys | undefined): Ask {
  const [key] = keys?.(ask.agent) ?? [];
  if (!key) return ask;
  return {
    ...ask,
    keyId: idOf(key),
    fingerprint: mac(key, ask.fingerprint),
    contentHash: mac(key, ask.contentHash),
    digest: mac(key, ask.digest),
    keys: { ...ask.keys, twin: mac(key, ask.keys.twin) },
  };
}

/** A plain digest as this ask would have stored it, or the refusal if its key is gone. */
export function asStored(ask: Ask, digest: string, keys: DigestKeys | undefined): string | CountersignError {
  if (ask.keyId === undefined) return digest;
  const key = keys?.(ask.agent).find((each) => each && idOf(each) === ask.keyId);
  if (key) return mac(key, digest);
  return new CountersignError(
    'fingerprint-mismatch',
    'This call holds a secret, and the key that its approval was stored under is gone (countersign.key in the data folder or, ' +
      "on PostgreSQL, the agent's API key), so it cannot be checked. Ask again with a new callId.",
  );
}

/** An offer as this ask would have stored it. Only a key with a dot digests the call's own values. */
export function offerAsStored(ask: Ask, offer: GrantOffer, keys: DigestKeys | undefined): GrantOffer | undefined {
  if (ask.keyId === undefined) return offer;
  const parts = offer.key.split(' ').map((key) => (key.includes('.') ? asStored(ask, key, keys) : key));
  return parts.every((key) => typeof key === 'string') ? { ...offer, key: parts.join(' ') } : undefined;
}
