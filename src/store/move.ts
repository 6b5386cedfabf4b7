// Copies a SQLite store into PostgreSQL: every table as it is, in one transaction.

import { type Kysely, sql } from 'kysely';
import { CountersignError } from '../base/errors.ts';
import type { Transaction } from './database.ts';
import { isInUse, upgrade, versionOf } from './migrations/index.ts';
import { type Migrator, migratorOf } from './migrations/migrator.ts';
import { markMoved } from './moved.ts';
import { openPostgres } from './postgres.ts';
import { databaseFile, openSqlite } from './sqlite.ts';
import { Sqlite, type SqliteDatabase } from './sqlite-driver.ts';

type Row = Record<string, unknown>;

/** PostgreSQL takes 65,535 values in a statement, and a row may be megabytes. */
const [PAGE_ROWS, PAGE_CHARS] = [1000, 4_000_000];
const OWN_TABLES = 'select tablename as name from pg_tables where schemaname = current_schema()';

function* pagesOf(rows: Iterable<Row>): Generator<Row[]> {
  let page: Row[] = [];
  let chars = 0;
  for (const row of rows) {
    for (const value of Object.values(row)) chars += typeof value === 'string' ? value.length : 0;
    if (page.push(row) < PAGE_ROWS && chars < PAGE_CHARS) continue;
    yield page;
    [page, chars] = [[], 0];
  }
  if (page.length > 0) yield page;
}

async function tablesIn(transaction: Transaction): Promise<string[]> {
  return (await transaction.rows<{ name: string }>({ name: '', sql: OWN_TABLES }, [])).map(({ name }) => name);
}

async function copyTable(
  source: SqliteDatabase,
  { database, transaction, run }: Migrator,
  table: string,
): Promise<void> {
  const builder = database.builder as unknown as Kysely<Record<string, Row>>;
  const rows = source.prepare<[], Row>(sql`select * from ${sql.table(table)}`.compile(builder).sql);
  // A new store is not quite empty: it has a head.
  run(builder.deleteFrom(table));
  for (const page of pagesOf(rows.iterate())) {
    const insert = builder.insertInto(table).values(page).compile();
    await transaction.rows({ name: '', sql: insert.sql }, [...insert.parameters]);
  }
}

/** The tables are made in the source's format and upgraded in the target, so the source is never changed. */
async function fill(target: Migrator, dataDir: string, format: number): Promise<void> {
  const others = await tablesIn(target.transaction);
  if (others.includes('schema_version')) {
    const fix = 'Name an empty database. Nothing was changed.';
    throw new CountersignError('bad-config', `That database already holds a countersign store. ${fix}`);
  }
  await upgrade(target, format);
  const source = new Sqlite(databaseFile(dataDir), { readonly: true });
  try {
    for (const table of await tablesIn(target.transaction)) {
      if (!others.includes(table)) await copyTable(source, target, table);
    }
  } finally {
    source.close();
  }
  await upgrade(target);
}

/** Holds the source's write lock throughout, so that nothing can be stored that the copy would lack. */
export async function moveToPostgres(dataDir: string, url: string): Promise<void> {
  const target = openPostgres(url, { listen: false });
  const source = await openSqlite(dataDir);
  // Closing a database rolls back what it has not committed.
  try {
    const from = migratorOf(source, await source.begin());
    const daemonLock = await source.lock('daemon');
    if (!daemonLock || (await isInUse(from))) {
      const fix = 'Stop it, then run this again. Nothing was changed.';
      throw new CountersignError('bad-config', `A daemon or a program is running on ${dataDir}. ${fix}`);
    }
    const to = migratorOf(target, await target.begin());
    await fill(to, dataDir, await versionOf(from.transaction, source.builder));
    await to.transaction.commit();
    markMoved(dataDir);
  } finally {
    await Promise.all([source.close(), target.close()]);
  }
}
