// Format 2 keeps how a request is put to people apart from what was asked, and indexes the history.

import { sql } from 'kysely';
import type { Chat, Coverage, Decision } from '../../base/types.ts';
import type { Ask, Keys, Presentation } from '../../core/model/format.ts';
import { DAEMON } from '../../core/model/program.ts';
import { capKey } from '../../core/model/record.ts';
import { UPGRADED } from '../../core/model/store-port.ts';
import { Prepared } from '../prepared.ts';
import type { Tables } from '../schema.ts';
import type { Migrator } from './migrator.ts';

/** The parts of a format 1 ask that move. */
interface Format1Ask extends Pick<Presentation, 'terms' | 'ownerOnly'> {
  shown: { chat?: Chat; rule?: string; options: Decision[]; grant?: Coverage; quorum: number };
  askedInOwnChat: boolean;
  grantKey?: string;
  process?: string;
  keys: Keys & { cap: string; place: string };
}

/** An ask may be megabytes. */
const PAGE = 100;

function split(old: Format1Ask): { ask: Ask; presentation: Presentation } {
  const { shown, terms, ownerOnly, askedInOwnChat, grantKey, keys: oldKeys, ...rest } = old;
  const { chat, rule, options, grant: coverage, quorum, ...asked } = shown;
  const { cap, place, ...keys } = oldKeys;
  // Only a library program's requests ended with their process.
  const program = rest.process === undefined ? DAEMON : undefined;
  const grant = grantKey && coverage ? { key: grantKey, coverage } : undefined;
  return {
    ask: { ...asked, ...rest, chat: askedInOwnChat ? chat : undefined, program, keys } as Ask,
    presentation: { rule, terms, ownerOnly, chat, place, grant },
  };
}

async function splitAsks({ database: { builder }, transaction }: Migrator): Promise<void> {
  const page = new Prepared((v: { after: number }) =>
    builder
      .selectFrom('asks')
      .select(['approval_seq', 'ask'])
      .where('approval_seq', '>', v.after)
      .orderBy('approval_seq')
      .limit(sql.lit(PAGE)),
  );
  const rewrite = new Prepared((v: Tables['asks']) =>
    builder
      .updateTable('asks')
      .set({ ask: v.ask, presentation: v.presentation })
      .where('approval_seq', '=', v.approval_seq),
  );
  const recap = new Prepared((v: { seq: number; cap: string }) =>
    builder.updateTable('approvals').set({ cap_key: v.cap }).where('seq', '=', v.seq).where('cap_key', 'is not', null),
  );
  let after = 0;
  for (let more = true; more; ) {
    const rows = await page.rows(transaction, { after });
    for (const row of rows) {
      after = row.approval_seq;
      const { ask, presentation } = split(JSON.parse(row.ask));
      rewrite.run(transaction, { ...row, ask: JSON.stringify(ask), presentation: JSON.stringify(presentation) });
      recap.run(transaction, { seq: after, cap: capKey({ id: '', ask, presentation }) });
    }
    more = rows.length === PAGE;
  }
}

/** The daemon fills these from the audit, once it runs. */
function addHistory({ database: { builder, keyType, bytewiseText, keyedTable }, run }: Migrator): void {
  const { schema } = builder;
  run(
    schema
      .createTable('history')
      .addColumn('seq', keyType, (column) => column.primaryKey())
      .addColumn('approval_seq', 'bigint', (column) => column.notNull())
      .addColumn('at', 'bigint', (column) => column.notNull()),
  );
  run(schema.createIndex('history_approval').on('history').column('approval_seq'));
  run(schema.createIndex('history_at').on('history').column('at'));
  run(
    schema
      .createTable('words')
      .addColumn('word', sql.raw(bytewiseText), (column) => column.notNull())
      .addColumn('block', 'bigint', (column) => column.notNull())
      .addColumn('offsets', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('words_key', ['word', 'block'])
      .modifyEnd(sql.raw(keyedTable)),
  );
  run(schema.createIndex('words_block').on('words').column('block'));
}

/** In format 1, `keep` deleted nothing. */
async function noteUpgrade({ database: { builder }, transaction, run }: Migrator): Promise<void> {
  const [head] = await new Prepared(() => builder.selectFrom('head').select('audit_seq')).rows(transaction, {});
  if (!head?.audit_seq) return;
  run(builder.insertInto('documents').values({ shelf: UPGRADED.name, key: '""', grp: '""', body: '{}' }));
}

export async function toFormat2(migrator: Migrator): Promise<void> {
  const { database, run } = migrator;
  const { schema } = database.builder;
  run(schema.alterTable('asks').addColumn('presentation', 'text', (column) => column.notNull().defaultTo('')));
  run(
    schema
      .createIndex('approvals_queued')
      .on('approvals')
      .column('session_key')
      .where(sql.ref('state'), '=', sql.lit('pending'))
      .where(sql.ref('pushed_at'), 'is', null),
  );
  addHistory(migrator);
  await noteUpgrade(migrator);
  await splitAsks(migrator);
}
