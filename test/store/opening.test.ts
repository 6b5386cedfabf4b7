import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { verifyChain } from '../../src/store/audit-chain.ts';
import { openStore } from '../../src/store/index.ts';
import { tempDir } from '../support/temp.ts';
import { freshSqlite, onEachDatabase, onPostgres, open } from './databases.ts';

/** Loads the built store, waits for the word, then opens it and counts. */
const STARTER = `
  const { openStore } = await import(${JSON.stringify(new URL('../../dist/store/index.js', import.meta.url))});
  await Promise.all([import('better-sqlite3'), import('kysely'), import('pg')]);
  console.log('ready');
  for await (const _ of process.stdin);
  const store = await openStore(JSON.parse(process.argv[1]));
  for (let round = 0; round < 20; round++) await store.write(async (tx) => {
    tx.put({ name: 'count' }, 'n', ((await tx.document({ name: 'count' }, 'n')) ?? 0) + 1);
    tx.audit({ at: round, event: 'voted' });
  });
  await store.close();`;

onEachDatabase((fresh) => {
  it('migrates once when several processes start together, and loses none of their writes', async () => {
    const place = await fresh();
    const args = ['--input-type=module', '-e', STARTER, JSON.stringify(place)];
    const starters = Array.from({ length: 4 }, () => spawn(process.execPath, args));
    onTestFinished(() => {
      for (const starter of starters) starter.kill('SIGKILL');
    });
    await Promise.all(starters.map((starter) => once(starter.stdout, 'data')));
    for (const starter of starters) starter.stdin.end();
    expect(await Promise.all(starters.map((starter) => text(starter.stderr)))).toEqual(['', '', '', '']);
    const store = await open(place);
    expect(await place.sql('select version from schema_version')).toEqual([{ version: 1 }, { version: 2 }]);
    expect(await store.document({ name: 'count' }, 'n')).toBe(80);
    expect(await verifyChain(store)).toMatchObject({ ok: true, head: { seq: 80 } });
  });

  it('refuses a database that is newer than the code', async () => {
    const place = await fresh();
    await (await open(place)).close();
    await place.sql('insert into schema_version values (99)');
    await expect(openStore(place)).rejects.toMatchObject({
      code: 'bad-config',
      message: expect.stringMatching(/format 99.*Upgrade countersign/),
    });
  });
});

describe('the data folder', () => {
  it.skipIf(process.platform === 'win32')('is closed to other users, and so are its files', async () => {
    const { dataDir } = await freshSqlite();
    mkdirSync(dataDir);
    chmodSync(dataDir, 0o755);
    await open({ dataDir });
    const modes = ['.', ...readdirSync(dataDir)].map((name) => [name, statSync(join(dataDir, name)).mode & 0o777]);
    expect(Object.fromEntries(modes)).toEqual({
      '.': 0o700,
      locks: 0o700,
      'countersign.db': 0o600,
      'countersign.db-shm': 0o600,
      'countersign.db-wal': 0o600,
      'store.made': 0o600,
    });
  });

  it('is named when it is a file, or holds something that is no database', async () => {
    const folder = tempDir();
    writeFileSync(join(folder, 'countersign.db'), 'These are not the pages of a database. '.repeat(9));
    for (const dataDir of [folder, join(folder, 'countersign.db')]) {
      const failure = { code: 'bad-config', message: expect.stringContaining(`The store in ${dataDir} cannot`) };
      await expect(openStore({ dataDir })).rejects.toMatchObject(failure);
    }
  });
});

it.each(['se/cret', '12/cret', 'se#cret', 'se?cret', 's@ecret/x'])(
  'refuses a URL whose password %s is not encoded, and repeats none of it',
  async (password) => {
    const databaseUrl = `postgres://localhost:${password}@127.0.0.1/countersign`;
    const error = await openStore({ dataDir: '', databaseUrl }).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'bad-config', message: expect.stringContaining('percent-encoded') });
    expect(error.message).not.toContain('cret');
  },
);

onPostgres((fresh) => {
  it('takes a missing database or schema for a mistake in the configuration', async () => {
    const place = await fresh();
    const [database, schema] = [new URL(place.databaseUrl ?? ''), new URL(place.databaseUrl ?? '')];
    database.pathname = '/no_such_database';
    schema.searchParams.set('options', '-c search_path=no_such_schema');
    for (const { href } of [database, schema]) {
      const failure = { code: 'bad-config', message: expect.stringContaining('COUNTERSIGN_DATABASE_URL') };
      await expect(openStore({ ...place, databaseUrl: href })).rejects.toMatchObject(failure);
    }
  });

  it('keeps the locks of two schemas apart', async () => {
    const stores = [await open(await fresh()), await open(await fresh())];
    for (const store of stores) expect((await store.lock('bot'))?.held()).toBe(true);
  });

  it("announces another process's commit", async () => {
    const place = await fresh();
    const [one, two] = [await open(place), await open(place)];
    const told = new Promise<void>((resolve) => one.onForeignWrite(resolve));
    await one.head();
    await two.write(async (tx) => tx.setPaused(true));
    await told;
    expect((await one.head()).paused).toBe(true);
  });
});
