import { randomInt } from 'node:crypto';
import { sha256 } from '../base/canonical.ts';
import { formatIdentity } from '../base/identity.ts';
import type { Identity } from '../base/types.ts';
import type { Engine, Writer } from '../core/engine.ts';
import type { Collection, Reader } from '../core/model/store-port.ts';
import { endPasses } from './passes.ts';

/** The owners who were paired or added by command. Those in the configuration are not here. */
const OWNERS: Collection<Identity> = { name: 'owner' };

interface Code {
  digest: string;
  expiresAt: number;
}

export const CODES: Collection<Code> = { name: 'pairing-code', expiryOf: (code) => code.expiresAt };
const GUESSES: Collection<{ count: number; until: number }> = {
  name: 'pairing-guesses',
  expiryOf: (guesses) => guesses.until,
};

export const PAIRING_MS = 10 * 60_000;
const MAX_GUESSES = 5;
// No letters that look like digits. Twelve of them are 59 bits.
const ALPHABET = 'ABCDEFGHJKMNPQRSTVWXYZ23456789';
const CODE_LENGTH = 12;

const digestOf = (code: string): string => sha256(code.toUpperCase().replace(/[^A-Z0-9]/g, ''));

export async function storedOwners(reader: Reader): Promise<Identity[]> {
  return [...(await reader.documents(OWNERS))];
}

function enter(writer: Writer, who: Identity, surface?: string): void {
  writer.tx.put(OWNERS, formatIdentity(who), who);
  writer.audit({ event: 'owner-added', subject: formatIdentity(who), surface });
}

export function addOwner(engine: Engine, who: Identity): Promise<void> {
  return engine.write(async (writer) => enter(writer, who));
}

/** Resolves to false if this is no stored owner. */
export function removeOwner(engine: Engine, who: Identity): Promise<boolean> {
  return engine.write(async (writer) => {
    const subject = formatIdentity(who);
    if (!(await writer.tx.document(OWNERS, subject))) return false;
    writer.tx.remove(OWNERS, subject);
    await endPasses(writer.tx, (holder) => formatIdentity(holder) === subject);
    writer.audit({ event: 'owner-removed', subject });
    return true;
  });
}

/** A code that makes whoever sends it in a DM an owner. It works once, and only its digest is stored. */
export function newPairingCode(engine: Engine): Promise<{ code: string; expiresAt: number }> {
  const code = Array.from({ length: CODE_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
  return engine.write(async ({ tx, now }) => {
    const stored = { digest: digestOf(code), expiresAt: now + PAIRING_MS };
    tx.put(CODES, stored.digest, stored);
    return { code, expiresAt: stored.expiresAt };
  });
}

export function pair(engine: Engine, who: Identity, code: string): Promise<boolean> {
  return engine.write(async (writer) => {
    const { tx, now } = writer;
    const open = (await tx.documents(CODES)).filter(({ expiresAt }) => now < expiresAt);
    if (open.length === 0) return false;
    // Counted by person, so that a stranger's guesses cannot lock the real owner out.
    const earlier = await tx.document(GUESSES, formatIdentity(who));
    const guesses = earlier && now < earlier.until ? earlier : { count: 0, until: now + PAIRING_MS };
    if (guesses.count >= MAX_GUESSES) return false;
    if (!open.some(({ digest }) => digest === digestOf(code))) {
      tx.put(GUESSES, formatIdentity(who), { ...guesses, count: guesses.count + 1 });
      return false;
    }
    // A code from before a restart may still be in a log. None outlives the pairing that it was for.
    for (const { digest } of open) tx.remove(CODES, digest);
    enter(writer, who, 'chat');
    return true;
  });
}
