// The core's store port, on SQLite or PostgreSQL. Each query is written once, for both.

import { CountersignError, messageOf } from '../base/errors.ts';
import type { Database, ReadOnlyDatabase } from './database.ts';
import { DatabaseFault } from './faults.ts';
import { FORMAT, migrate, versionOf } from './migrations/index.ts';
import { refuseIfMoved } from './moved.ts';
import { createQueries } from './queries.ts';
import { SqlReader } from './reader.ts';
import { SqlStore } from './store.ts';
import { witnessFile } from './witness.ts';

export type { SqlReader, SqlStore };

export interface StoreLocation {
  dataDir: string;
  /** PostgreSQL in place of SQLite. */
  databaseUrl?: string;
}

// SQLSTATE classes that trying again will not mend: the login, the database, the schema, privileges and tables.
const MISCONFIGURED = /^(28|3D|3F|42)/;
const UNDEFINED_TABLE = '42P01';

/** Opens the store, creating or migrating it. Only the driver that is needed is loaded. */
export async function openStore(location: StoreLocation): Promise<SqlStore> {
  const { dataDir, databaseUrl } = location;
  let database: Database | undefined;
  if (!databaseUrl) refuseIfMoved(dataDir);
  try {
    database = databaseUrl
      ? (await import('./postgres.ts')).openPostgres(databaseUrl, { listen: true })
      : await (await import('./sqlite.ts')).openSqlite(dataDir);
    await database.checkSetup?.();
    await migrate(database);
    return new SqlStore(database, witnessFile(dataDir, databaseUrl, await database.lineage?.()));
  } catch (error) {
    await database?.close();
    throw explain(error, location);
  }
}

/**
 * Reads a store that exists, beside whoever is using it. Nothing is created, migrated or locked, so in an older
 * format only the head, the documents and the audit can be read. `checked` reads all of it first, and throws if it is damaged.
 */
export async function readStore<T>(
  location: StoreLocation,
  read: (reader: SqlReader, store: { isCurrent: boolean }) => Promise<T>,
  { checked = false } = {},
): Promise<T> {
  const { dataDir, databaseUrl } = location;
  let database: ReadOnlyDatabase | undefined;
  let isCurrent: boolean;
  try {
    database = databaseUrl
      ? (await import('./postgres.ts')).openPostgres(databaseUrl, { listen: false })
      : (await import('./sqlite.ts')).readSqlite(dataDir);
    if (checked) await database.checkSetup?.();
    isCurrent = (await versionOf(database, database.builder)) === FORMAT;
    if (checked) database.checkPages?.();
    const damage =
      checked && isCurrent && (await new SqlReader(createQueries(database.builder), database).findDamage());
    if (damage) throw new CountersignError('bad-config', damage);
  } catch (error) {
    await database?.close();
    throw explain(error, location);
  }
  return read(new SqlReader(createQueries(database.builder), database), { isCurrent }).finally(() => database.close());
}

function explain(error: unknown, { dataDir, databaseUrl }: StoreLocation): CountersignError {
  if (error instanceof CountersignError && error.code === 'bad-config') return error;
  const fault = error instanceof DatabaseFault ? error : new DatabaseFault(error);
  if (fault.hasCure)
    return new CountersignError(
      'bad-config',
      `${databaseUrl ? 'COUNTERSIGN_DATABASE_URL:' : `The store in ${dataDir} cannot be opened.`} ${fault.message}`,
    );
  const cause = messageOf(error).replace(/\.$/, '');
  if (!databaseUrl) {
    const fix =
      'Set COUNTERSIGN_DATA_DIR (`dataDir` in the library) to a folder of its own that this user can write to.';
    return new CountersignError('bad-config', `The store in ${dataDir} cannot be opened: ${cause}. ${fix}`);
  }
  const code = fault.driverCode;
  return new CountersignError(
    MISCONFIGURED.test(code) ? 'bad-config' : 'unavailable',
    `${code === UNDEFINED_TABLE ? 'There is no store in this database' : cause}. Check COUNTERSIGN_DATABASE_URL.`,
  );
}
