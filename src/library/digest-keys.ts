// The keys for the digests of calls that hold a secret. None is looked for until there is such a call.

import { randomBytes } from 'node:crypto';
import { constants, copyFileSync, linkSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CountersignError, messageOf } from '../base/errors.ts';
import { keyFile, readKey } from '../client/local.ts';
import type { DigestKeys } from '../core/model/keyed-digests.ts';
import type { StoreLocation } from '../store/index.ts';

export const digestKeyFile = (dataDir: string): string => join(dataDir, 'countersign.key');

/**
 * All who share a SQLite store share its folder, so the key is a file there. Replicas on PostgreSQL share no folder, but
 * each that serves an agent has that agent's API keys.
 */
export function digestKeysOf(
  { dataDir, databaseUrl }: StoreLocation,
  apiKeysOf: (agent: string) => string[],
): DigestKeys {
  const file = digestKeyFile(dataDir);
  if (!databaseUrl) return () => [readKey(file) ?? makeKey(file)];
  return (agent) => {
    const [current, ...former] = apiKeysOf(agent);
    // The files serve a library program beside a daemon, and a store that was moved here from SQLite.
    return [current, ...former, ...[keyFile(dataDir), file].map(readIfAllowed)];
  };
}

function readIfAllowed(file: string): string | undefined {
  try {
    return readKey(file);
  } catch {
    return undefined;
  }
}

/** Unlike a rename, this fails if another program has just made one. */
function putInPlace(draft: string, file: string): void {
  try {
    linkSync(draft, file);
  } catch {
    // A folder that is shared with a virtual machine may have no links.
    copyFileSync(draft, file, constants.COPYFILE_EXCL);
  }
}

function makeKey(file: string): string {
  const key = randomBytes(32).toString('base64url');
  const draft = `${file}.${randomBytes(6).toString('hex')}`;
  try {
    writeFileSync(draft, `${key}\n`, { mode: 0o600, flush: true });
    putInPlace(draft, file);
    return key;
  } catch (error) {
    const theirs = readKey(file);
    if (theirs) return theirs;
    const fix = 'If that file is empty, delete it.';
    throw new CountersignError('unavailable', `No key can be kept in ${file} (${messageOf(error)}). ${fix}`);
  } finally {
    rmSync(draft, { force: true });
  }
}
