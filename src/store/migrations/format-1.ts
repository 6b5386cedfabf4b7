// Released: nothing here may change.

import { type ColumnDefinitionBuilder, type Compilable, sql } from 'kysely';
import type { Database } from '../database.ts';

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();
const primary = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.primaryKey();

export function createTables({ builder, keyType }: Database): Compilable[] {
  const { schema } = builder;
  const index = (table: string, name: string, columns: string[]) =>
    schema.createIndex(`${table}_${name}`).on(table).columns(columns);
  const sparse = (table: string, name: string, columns: string[], present: string) =>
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
    index('approvals', 'open', ['seq']).where(sql.ref('shown'), '=', sql.lit(1)),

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
