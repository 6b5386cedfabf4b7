import { expect, it, onTestFinished } from 'vitest';
import type { Database, Statement } from '../../src/store/database.ts';
import { openPostgres } from '../../src/store/postgres.ts';
import { Prepared } from '../../src/store/prepared.ts';
import { createQueries } from '../../src/store/queries.ts';
import { openSqlite } from '../../src/store/sqlite.ts';
import { onEachDatabase, open, type Place } from './databases.ts';
import { record, settled } from './records.ts';

/** The indexes that each query may use. `pkey` is a table's own key; a query that is not listed may use only that. */
const INDEXES: Record<string, string> = {
  'approvals.byCall': 'call',
  'approvals.queue': 'session',
  'approvals.everywhere.open': 'open',
  'approvals.everywhere.missed': 'open',
  'approvals.shownAt': 'place',
  'approvals.missedAt': 'missed',
  'approvals.askedByAgent': 'agent',
  'approvals.askedInSession': 'session',
  'approvals.live': 'due',
  'approvals.liveInProcess': 'due',
  'approvals.liveInTurn': 'turn',
  'approvals.soonestDue': 'due',
  'approvals.queuedSessions': 'queued',
  'approvals.pressure': 'session twin cap',
  'approvals.usedKeys.0.query': 'call twin',
  'approvals.usedKeys.1.query': 'call twin',
  'approvals.usedKeys.2.query': 'call twin',
  'documents.group': 'group',
  'documents.all': 'group pkey',
  'documents.sweep': 'expiry',
  'retiming.denials': 'twin',
  'retiming.outbox': 'due',
  'retiming.cards': 'cap',
  'retiming.documents': 'group pkey',
  'outbox.ofApproval': 'approval',
  'outbox.due': 'due',
  'outbox.wake': 'approval',
  'outbox.erase': 'approval',
};

function flatten(node: object, path: string[] = []): [string, Prepared<object, unknown>][] {
  if (node instanceof Prepared) return [[path.join('.'), node]];
  return Object.entries(node).flatMap(([name, child]) => flatten(child, [...path, name]));
}

async function explain(database: Database, { name, sql }: Statement, parameters: unknown[]) {
  const ask = async (text: string, values: unknown[] = []) =>
    (await database.rows<object>({ name: '', sql: text }, values)).map((row) => Object.values(row).at(-1)).join('\n');
  if (database.keyType === 'integer') return ask(`explain query plan ${sql}`, parameters);
  await ask(`prepare plan_${name} as ${sql}`);
  return ask(`explain execute plan_${name}${parameters.length > 0 ? `(${parameters.map(() => 'null')})` : ''}`);
}

/** The plans that scan a table, sort, or use another index than the one made for them. */
async function badPlans({ dataDir, databaseUrl }: Place) {
  const database = databaseUrl ? openPostgres(databaseUrl, { listen: false }) : await openSqlite(dataDir);
  onTestFinished(() => database.close());
  // The head is one row.
  const { head: _, setHead: __, ...queries } = createQueries(database.builder);
  const bad: Record<string, string> = {};
  for (const [name, query] of flatten(queries)) {
    let plan = '';
    const rows = async (statement: Statement, parameters: unknown[]) => {
      plan = await explain(database, statement, parameters);
      return [];
    };
    await query.rows({ rows }, {});
    const used = [...plan.matchAll(/(?:INDEX|using) (?:approvals|documents|outbox|audit)_(\w+)/g)].map(([, index]) =>
      index.replace(/^(id_)?key$/, 'pkey'),
    );
    if (/(?<!asks) USING INTEGER PRIMARY KEY|sqlite_autoindex/.test(plan)) used.push('pkey');
    const allowed = (INDEXES[name] ?? 'pkey').split(' ');
    const scans = /SCAN [a-z]|Seq Scan|Sort|TEMP B-TREE/.test(plan);
    if (scans || used.some((index) => !allowed.includes(index))) bad[name] = plan;
  }
  return bad;
}

onEachDatabase((fresh) => {
  it('plans every query on its index while the store is empty', async () => {
    const place = await fresh();
    await open(place);
    expect(await badPlans(place)).toEqual({});
  });

  const APPROVED = { ...settled('approved'), outcome: 'succeeded' } as const;
  const WAITING = { pushes: [{ seat: 's', who: { platform: 'telegram', userId: '1' }, received: false }] };

  it.each([
    [30, 'approved', APPROVED],
    [3000, 'approved', APPROVED],
    [3000, 'waiting', WAITING],
  ])('keeps to those plans with %i %s requests, all from one session', async (count, _, status) => {
    const place = await fresh();
    const store = await open(place);
    await store.write(async (tx) => {
      for (let seq = 1; seq <= count; seq++) {
        tx.insert(record(seq, { pushedAt: seq, ...status }, { call: `c${seq}` }));
        tx.putOutbox({ id: `card-${seq}`, approvalId: `id-${seq}`, account: 'bot', body: {} });
        tx.put({ name: 'note' }, `${seq}`, {});
        tx.audit({ at: seq, event: 'requested' });
      }
    });
    // PostgreSQL gathers statistics by itself. SQLite does not.
    if (place.databaseUrl) await place.sql('analyze approvals, documents, outbox, audit');
    expect(await badPlans(place)).toEqual({});
  });
});
