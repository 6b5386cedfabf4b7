// A store that was copied to PostgreSQL must not go on beside its copy: each would let an approved call run once.

import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CountersignError } from '../base/errors.ts';

const markOf = (dataDir: string): string => join(dataDir, 'moved-to-postgresql');

export function markMoved(dataDir: string): void {
  writeFileSync(markOf(dataDir), `${new Date().toJSON()}\n`, { flush: true });
}

export function refuseIfMoved(dataDir: string): void {
  if (!existsSync(markOf(dataDir))) return;
  const fix = `Set COUNTERSIGN_DATABASE_URL. To go back to the store as it was before the move, delete ${markOf(dataDir)}.`;
  throw new CountersignError('bad-config', `The store in ${dataDir} was moved to PostgreSQL. ${fix}`);
}
