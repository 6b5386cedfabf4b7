import { expect, it } from 'vitest';
import { ask, cardsStored, read, startRig } from '../recovery/rig.ts';
import { freshSqlite, onPostgres, open, type Place } from '../store/databases.ts';
import { restore } from '../store/released-store.ts';
import { startCli } from '../support/daemon.ts';

const cli = (env: Record<string, string>, ...args: string[]) =>
  startCli(args, { env: { ...env, COUNTERSIGN_PORT: '0' } }).exited;
const migrate = (from: Place, to: Place) => cli(from.env, 'migrate', '--to', to.databaseUrl);
const refused = (words: string) => ({ code: 78, stderr: expect.stringContaining(words) });

async function contentsOf(place: Place, tables: string[]) {
  const asText = (row: object) => Object.values(row).map(String).join('|');
  const rowsOf = async (table: string) => [table, (await place.sql(`select * from ${table}`)).map(asText).sort()];
  return Object.fromEntries(await Promise.all(tables.map(rowsOf)));
}

async function expectSame(from: Place, to: Place) {
  const tables = (await from.sql("select name from sqlite_master where type = 'table'")).map(({ name }) => name);
  expect(await contentsOf(to, tables)).toEqual(await contentsOf(from, tables));
}

onPostgres((fresh) => {
  it('moves a stopped store whole: its card works, and its old head verifies', { timeout: 180_000 }, async () => {
    const [from, to] = [await freshSqlite(), await fresh()];
    const rig = await startRig(from);
    const daemon = await rig.start();
    const id = await ask(daemon, 'deploy');
    const card = await rig.cardOf('deploy');
    await cardsStored(from, 1);
    expect(await migrate(from, to)).toMatchObject(refused('is running'));
    daemon.child.kill('SIGKILL');
    await daemon.exited;

    const beside = { ...from.env, COUNTERSIGN_DATABASE_URL: to.databaseUrl };
    expect(await cli(beside, 'serve')).toMatchObject(refused('countersign migrate --to'));
    const head = (await cli(from.env, 'audit', 'verify')).stdout.trim().split('\n').at(-1);
    expect(await migrate(from, to)).toMatchObject({ code: 0, stdout: expect.stringContaining(head) });
    await expectSame(from, to);
    expect(await migrate(from, to)).toMatchObject(refused('already holds'));
    expect(await cli(from.env, 'serve')).toMatchObject(refused('was moved to PostgreSQL'));

    const moved = await rig.start(beside);
    await rig.tap(card);
    expect((await read(moved, id, 30)).state).toBe('approved');
    await rig.closed(card, 'Approved');
    expect((await cli(beside, 'audit', 'verify', '--head', head)).code).toBe(0);
  });

  it("upgrades the release's store on the way, and leaves the original in its format", async () => {
    const [from, upgraded, to] = [await freshSqlite(), await freshSqlite(), await fresh()];
    await Promise.all([from, upgraded].map(restore));
    expect(await migrate(from, to)).toMatchObject({ code: 0, stdout: expect.stringContaining('intact') });
    expect(await from.sql('select version from schema_version')).toEqual([{ version: 1 }]);
    await open(upgraded);
    await expectSame(upgraded, to);
  });
});

it('names what is wrong with the source or the URL', async () => {
  const from = await freshSqlite();
  expect(await cli(from.env, 'migrate', '--to', 'x')).toMatchObject(refused('There is no store'));
  await (await open(from)).close();
  expect(await cli(from.env, 'migrate', '--to', 'mysql://u:hunter2@h/d')).toMatchObject(refused('--to cannot be read'));
});
