// The stored format's versions, and the steps from each to the next.

import type { Kysely } from 'kysely';
import { CountersignError } from '../../base/errors.ts';
import { anyProcessRuns } from '../../core/model/processes.ts';
import type { Connection, Database } from '../database.ts';
import { createQueries } from '../queries.ts';
import { SqlReader } from '../reader.ts';
import type { Tables } from '../schema.ts';
import { createTables } from './format-1.ts';
import { toFormat2 } from './format-2.ts';
import { type Migrator, migratorOf } from './migrator.ts';

/** Entry n takes the store from format n to n + 1. A released one never changes. */
const MIGRATIONS: ((migrator: Migrator) => Promise<void> | void)[] = [
  ({ database, run }) => createTables(database).forEach(run),
  toFormat2,
];

export const FORMAT = MIGRATIONS.length;

/** The format of the database. One that is newer than this code is refused. */
export async function versionOf(connection: Connection, builder: Kysely<Tables>): Promise<number> {
  const query = builder.selectFrom('schema_version').select('version').orderBy('version', 'desc').compile();
  const [row] = await connection.rows<Tables['schema_version']>({ name: '', sql: query.sql }, []);
  const version = row?.version ?? 0;
  if (version <= MIGRATIONS.length) return version;
  const found = `The database has format ${version}, and this countersign knows formats up to ${MIGRATIONS.length}.`;
  throw new CountersignError('bad-config', `${found} Upgrade countersign; nothing was changed.`);
}

export function isInUse({ database, transaction }: Migrator): Promise<boolean> {
  return anyProcessRuns(new SqlReader(createQueries(database.builder), transaction), database);
}

/** Brings the store to this format, from any earlier one or from nothing. */
export async function upgrade(migrator: Migrator, format = FORMAT): Promise<void> {
  const { builder } = migrator.database;
  migrator.run(
    builder.schema
      .createTable('schema_version')
      .ifNotExists()
      .addColumn('version', 'integer', (column) => column.notNull()),
  );
  const version = await versionOf(migrator.transaction, builder);
  // An older process would go on writing its own format into the migrated store.
  if (version > 0 && version < format && (await isInUse(migrator))) {
    const fix = 'Stop every daemon and program that uses it, then start this one again. Nothing was changed.';
    throw new CountersignError(
      'bad-config',
      `The database must be upgraded, and an older countersign is using it. ${fix}`,
    );
  }
  for (const [from, migration] of MIGRATIONS.slice(0, format).entries()) {
    if (from < version) continue;
    await migration(migrator);
    migrator.run(builder.insertInto('schema_version').values({ version: from + 1 }));
  }
}

/** Checks and migrates under the write lock, in one transaction, so that any number of processes can start at once. */
export async function migrate(database: Database): Promise<void> {
  const transaction = await database.begin();
  try {
    await upgrade(migratorOf(database, transaction));
    await transaction.commit();
  } catch (error) {
    await transaction.rollback();
    throw error;
  }
}
