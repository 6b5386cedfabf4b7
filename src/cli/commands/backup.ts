import { resolve } from 'node:path';
import { CountersignError, messageOf } from '../../base/errors.ts';
import { backupSqlite } from '../../store/sqlite.ts';
import { findStore } from '../find-store.ts';
import { tellOfLeftKey } from '../left-key.ts';
import { print } from '../output.ts';

/** `countersign backup FILE`: copies the SQLite store as it stands, even while the daemon runs. */
export async function backup(file: string): Promise<number> {
  const { dataDir, databaseUrl } = findStore();
  if (databaseUrl) {
    const fix = 'Back it up with pg_dump: pg_dump --format=custom --file=FILE "$COUNTERSIGN_DATABASE_URL"';
    throw new CountersignError('bad-request', `This store is in PostgreSQL, and this command copies SQLite. ${fix}`);
  }
  const target = resolve(file);
  try {
    backupSqlite(dataDir, target);
  } catch (error) {
    if (error instanceof CountersignError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EEXIST') throw new CountersignError('bad-request', `${target} already exists. Name a new file.`);
    if (code === 'ENOENT') throw new CountersignError('bad-request', `The folder for ${target} does not exist.`);
    throw new Error(`No backup was made: ${messageOf(error)}.`);
  }
  print(`The store was copied to ${target}`);
  tellOfLeftKey(dataDir);
  return 0;
}
