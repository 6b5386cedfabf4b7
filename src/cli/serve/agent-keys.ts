import { randomBytes } from 'node:crypto';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { CountersignError, messageOf } from '../../base/errors.ts';
import { keyFile, readKey } from '../../client/local.ts';
import type { DaemonConfig } from '../../config/daemon.ts';
import type { AgentKey } from '../../server/keys.ts';

/** Made once, and kept where a client of the same user finds it. */
function localKey(dataDir: string): string {
  const file = keyFile(dataDir);
  const kept = readKey(file);
  if (kept) return kept;
  const key = `cs_${randomBytes(32).toString('base64url')}`;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    // A crash must not leave half a key.
    writeFileSync(`${file}.${process.pid}`, `${key}\n`, { mode: 0o600, flush: true });
    renameSync(`${file}.${process.pid}`, file);
  } catch (error) {
    const fix = 'Set COUNTERSIGN_API_KEY, or COUNTERSIGN_DATA_DIR to a folder that this user can write to.';
    throw new CountersignError('bad-config', `The key cannot be kept in ${file} (${messageOf(error)}). ${fix}`);
  }
  return key;
}

export function agentKeysOf({ agentKeys, apiKey, dataDir }: DaemonConfig): AgentKey[] {
  if (agentKeys.some(({ agent }) => agent === 'default')) return agentKeys;
  return [...agentKeys, { agent: 'default', tenant: 'default', key: apiKey ?? localKey(dataDir) }];
}
