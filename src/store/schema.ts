import { type ColumnDefinitionBuilder, type Compilable, type Kysely, sql } from 'kysely';
import { CountersignError } from '../base/errors.ts';
import type { Connection, Database, Transaction } from './database.ts';

/**
 * Free text is stored only inside JSON, whose escapes carry NUL and lone surrogates on any database. The `_key`
 * columns are digests, and are null while no query needs them, which keeps their indexes as small as the open work.
 */
export interface Tables {
  schema_version: { version: number };
  head: { version: number; audit_seq: number; audit_hash: string; paused: number; open: string };
  approvals: {
    seq: number;
    id: string;
    state: string;
    agent_key: string;
    session_key: string | null;
    call_key: string | null;
    turn_key: string | null;
    twin_key: string | null;
    denied_at: number | null;
    cap_key: string | null;
    pushed_at: number | null;
    place: string;
    shown: number | null;
    missed: number | null;
    process: string | null;
    due_at: number | null;
    status: string;
  };
  /** Written once, and apart from the row that changes: SQLite rewrites a whole row, and an ask may be megabytes. */
  asks: { approval_seq: number; ask: string };
  documents: { shelf: string; key: string; grp: string; expires_at: number | null; body: string };
  outbox: { id: string; approval_id: string; account: string; due_at: number | null; body: string };
  audit: { seq: number; entry: string; hash: string };
}

/** The values of `approvals.shown`. It is null for a request that was never pushed. */
export const SHOWN = { open: 1, settled: 2 };

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();
const primary = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.primaryKey();

function createTables({ builder, keyType }: Database): Compilable[] {
  const { schema } = builder;
  const index = (table: keyof Tables, name: string, columns: string[]) =>
    schema.createIndex(`${table}_${name}`).on(table).columns(columns);
  const sparse = (table: keyof Tables, name: string, columns: string[], present: string) =>
    index(table, name, columns).where(sql.ref(present), 'is not', null);
  return [
    schema
      .createTable('head')
      .addColumn('version', 'bigint', required)
      .addColumn('audit_seq', 'bigint', required)
      .addColumn('audit_hash', 'text', required)
      .addColumn('paused', 'integer', required)
      .addColumn('open', 'text', required),
    builder.insertInto('head').values({ version: 1, audit_seq: 0, audit_hash: '', paused: 0, open: '{}' }),

    schema
      .createTable('approvals')
      .addColumn('seq', keyType, primary)
      .addColumn('id', 'text', (column) => column.notNull().unique())
      .addColumn('state', 'text', required)
      .addColumn('agent_key', 'text', required)
      .addColumn('session_key', 'text')
      .addColumn('call_key', 'text')
      .addColumn('turn_key', 'text')
      .addColumn('twin_key', 'text')
      .addColumn('denied_at', 'bigint')
      .addColumn('cap_key', 'text')
      .addColumn('pushed_at', 'bigint')
      .addColumn('place', 'text', required)
      .addColumn('shown', 'integer')
      .addColumn('missed', 'integer')
      .addColumn('process', 'text')
      .addColumn('due_at', 'bigint')
      .addColumn('status', 'text', required),
    index('approvals', 'agent', ['agent_key', 'state', 'seq']),
    sparse('approvals', 'session', ['session_key', 'state', 'seq'], 'session_key'),
    sparse('approvals', 'call', ['call_key'], 'call_key').unique(),
    sparse('approvals', 'turn', ['turn_key'], 'turn_key'),
    sparse('approvals', 'twin', ['twin_key', 'denied_at'], 'twin_key'),
    sparse('approvals', 'cap', ['cap_key', 'pushed_at'], 'cap_key'),
    sparse('approvals', 'place', ['place', 'shown', 'seq'], 'shown'),
    sparse('approvals', 'missed', ['place', 'seq'], 'missed'),
    sparse('approvals', 'due', ['due_at'], 'due_at'),
    index('approvals', 'open', ['seq']).where(sql.ref('shown'), '=', sql.lit(SHOWN.open)),

    schema.createTable('asks').addColumn('approval_seq', keyType, primary).addColumn('ask', 'text', required),

    schema
      .createTable('documents')
      .addColumn('shelf', 'text', required)
      .addColumn('key', 'text', required)
      .addColumn('grp', 'text', required)
      .addColumn('expires_at', 'bigint')
      .addColumn('body', 'text', required)
      .addPrimaryKeyConstraint('documents_key', ['shelf', 'key']),
    index('documents', 'group', ['shelf', 'grp']),
    sparse('documents', 'expiry', ['expires_at'], 'expires_at'),

    schema
      .createTable('outbox')
      .addColumn('id', 'text', primary)
      .addColumn('approval_id', 'text', required)
      .addColumn('account', 'text', required)
      .addColumn('due_at', 'bigint')
      .addColumn('body', 'text', required),
    index('outbox', 'approval', ['approval_id']),
    sparse('outbox', 'due', ['account', 'due_at', 'id'], 'due_at'),

    schema
      .createTable('audit')
      .addColumn('seq', keyType, primary)
      .addColumn('entry', 'text', required)
      .addColumn('hash', 'text', required),
  ];
}

/** Step n takes the schema from version n to n + 1. A released step never changes. */
const MIGRATIONS = [createTables];

function runOnce(transaction: Transaction, query: Compilable): void {
  const { sql: text, parameters } = query.compile();
  transaction.run({ name: '', sql: text }, [...parameters]);
}

/** The format of the database. One that is newer than this code is refused. */
export async function versionOf(connection: Connection, builder: Kysely<Tables>): Promise<number> {
  const query = builder.selectFrom('schema_version').select('version').orderBy('version', 'desc').compile();
  const [row] = await connection.rows<Tables['schema_version']>({ name: '', sql: query.sql }, []);
  const version = row?.version ?? 0;
  if (version <= MIGRATIONS.length) return version;
  const found = `The database has format ${version}, and this countersign knows formats up to ${MIGRATIONS.length}.`;
  throw new CountersignError('bad-config', `${found} Upgrade countersign; nothing was changed.`);
}

/** Checks and migrates under the write lock, in one transaction, so that any number of processes can start at once. */
export async function migrate(database: Database): Promise<void> {
  const { builder } = database;
  const transaction = await database.begin();
  try {
    runOnce(
      transaction,
      builder.schema.createTable('schema_version').ifNotExists().addColumn('version', 'integer', required),
    );
    const version = await versionOf(transaction, builder);
    for (const [step, migration] of MIGRATIONS.entries()) {
      if (step < version) continue;
      for (const query of migration(database)) runOnce(transaction, query);
      runOnce(transaction, builder.insertInto('schema_version').values({ version: step + 1 }));
    }
    await transaction.commit();
  } catch (error) {
    await transaction.rollback();
    throw error;
  }
}
