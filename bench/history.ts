// Searches a million settled approvals, on both databases. npm run bench -- history [COUNT]
import { rmSync } from 'node:fs';
import { History } from '../dist/history/index.js';
import { indexSome } from '../dist/history/indexer.js';
import { createLogger } from '../dist/library/logger.js';
import { Service } from '../dist/library/service.js';
import { startPostgres } from '../test/support/postgres.ts';
import { medianMs, printTable, scratch, timeMs } from './support.ts';

const BATCH = 1000;
const PROGRAMS = ['deploy', 'migrate', 'restart', 'rollback', 'export'];
const QUERIES = {
  'the latest page': {},
  'a word on every card': { text: 'shopctl' },
  'a word on one card': { text: 'order777' },
  'the start of a word': { text: 'rollb' },
  'a word on no card': { text: 'nowhere' },
  'a rare and a common word': { text: 'shopctl order777' },
  'two common words that never meet': { text: 'eu us' },
};

/** Copies of one real record are stored directly: asking for each would take several times as long. */
async function fill({ store, engine }: Service, id: string, count: number): Promise<void> {
  const model = await store.approval(id);
  if (!model) throw new Error('The first call was not stored.');
  for (let from = 0; from < count; from += BATCH) {
    await store.write(async (tx) => {
      for (let n = from; n < Math.min(from + BATCH, count); n++) {
        const approvalId = engine.newId();
        const { seq } = tx.audit({ at: Date.now(), event: 'settled', approvalId });
        const command = `shopctl ${PROGRAMS[n % PROGRAMS.length]} --region ${n % 2 ? 'eu' : 'us'} order${n}`;
        tx.insert({ ...model, id: approvalId, seq, ask: { ...model.ask, facts: { command, params: {} } } });
      }
    });
  }
}

async function measure(count: number, databaseUrl?: string): Promise<number[]> {
  const dataDir = scratch();
  const settings = { rules: [{ tool: 'shell', action: 'allow' as const }] };
  const service = await Service.open({ settings, dataDir, databaseUrl, logger: createLogger('error') });
  await service.start();
  const gate = service.gate({ agent: 'default', tenant: 'default' });
  const { asked } = await gate.ask({ tool: 'shell', args: {}, claim: { claimId: 'first', result: 'handed-off' } });
  await fill(service, asked.id, count);
  const indexingMs = await timeMs(async () => {
    while (await indexSome(service.engine));
  });
  const history = new History(service.engine, () => []);
  const searches = Object.entries(QUERIES).map(([name, query]) => [
    name,
    () => history.search({ ...query, all: true, limit: 20 }),
  ]);
  const times = await medianMs(15, Object.fromEntries(searches));
  await history.stop();
  await service.close();
  rmSync(dataDir, { recursive: true });
  return [...Object.values<number>(times), (1000 * count) / indexingMs];
}

export async function run([given = '1000000']: string[]): Promise<void> {
  const count = Number(given);
  const rows = [...Object.keys(QUERIES).map((name) => `${name}, ms`), 'indexed a second'];
  const sqlite = await measure(count);
  const server = await startPostgres();
  const postgres = await measure(count, await server.freshUrl()).finally(() => server.stop());
  printTable(
    `Searching ${count.toLocaleString('en')} approvals`,
    ['', 'SQLite', 'PostgreSQL'],
    rows.map((name, row) => [name, sqlite[row] ?? 0, postgres[row] ?? 0]),
  );
}
