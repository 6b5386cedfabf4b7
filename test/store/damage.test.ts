import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { checkStore } from '../../src/cli/doctor/store.ts';
import { readinessOf } from '../../src/server/readiness.ts';
import { openStore } from '../../src/store/index.ts';
import { Sqlite } from '../../src/store/sqlite-driver.ts';
import { FakeClock } from '../support/clock.ts';
import { startService } from '../support/service.ts';
import { freshSqlite, onEachDatabase, type Place } from './databases.ts';

const RESTORE = expect.stringMatching(/Restore a backup/);

async function withRequests({ dataDir, databaseUrl }: Place) {
  const clock = new FakeClock();
  const started = await startService({ dataDir, databaseUrl, clock });
  await started.attend();
  const ids: string[] = [];
  for (const n of [0, 1, 2]) ids.push((await started.gate.ask({ tool: 'ship', args: { n } })).asked.id);
  return { ...started, clock, ids, file: join(dataDir, 'countersign.db') };
}

const doctorSays = async (place: Place) =>
  (await checkStore(place)).results.find(({ level }) => level === 'fault')?.text;

describe('a SQLite store', () => {
  it.each([
    [
      'whose last pages are zeroed',
      (file) => writeFileSync(file, readFileSync(file).fill(0, readFileSync(file).length - 8192)),
    ],
    ['that is cut in half', (file) => truncateSync(file, readFileSync(file).length / 2)],
    ['that is cut to nothing', (file) => truncateSync(file, 0)],
    ['that is overwritten', (file) => writeFileSync(file, 'x'.repeat(9000))],
    ['that is deleted', (file) => rmSync(file)],
  ])('%s is refused at the start, and by doctor', async (_what, damage) => {
    const place = await freshSqlite();
    const { service, file } = await withRequests(place);
    await service.close();
    damage(file);
    expect(await doctorSays(place)).toEqual(RESTORE);
    await expect(openStore(place)).rejects.toMatchObject({ code: 'bad-config', message: RESTORE });
  });

  it('starts anew once its marker is deleted too', async () => {
    const place = await freshSqlite();
    const { service, file } = await withRequests(place);
    await service.close();
    for (const path of [file, join(place.dataDir, 'store.made')]) rmSync(path);
    expect((await withRequests(place)).ids).toHaveLength(3);
  });

  it('that is deleted while in use takes no more writes', async () => {
    const { service, gate, log, file } = await withRequests(await freshSqlite());
    rmSync(file);
    expect(await readinessOf(service)).toMatchObject({ ready: false, store: { problem: RESTORE } });
    await expect(gate.ask({ tool: 'ship', args: {} })).rejects.toMatchObject({ code: 'unavailable' });
    expect(log.lines).toContainEqual(expect.objectContaining({ level: 'error', message: RESTORE }));
  });

  it('is not ready while another program keeps its write lock', async () => {
    const { service, file } = await withRequests(await freshSqlite());
    const other = new Sqlite(file).exec('begin immediate');
    onTestFinished(() => void other.close());
    expect((await readinessOf(service)).store).toEqual({ open: false, problem: expect.stringMatching(/write lock/) });
    other.close();
    expect((await readinessOf(service)).ready).toBe(true);
  });
});

onEachDatabase((fresh) => {
  const BAD_ROWS = [
    "update approvals set status = '{' where seq = (select min(seq) from approvals)",
    "update asks set ask = 'null' where approval_seq = (select min(seq) from approvals)",
  ];

  async function withBadRow(statement: string) {
    const place = await fresh();
    const started = await withRequests(place);
    await place.sql(statement);
    await place.sql('update head set version = version + 1');
    return { ...started, place };
  }

  it.each(BAD_ROWS)('one bad row is named, and the others expire: %s', async (statement) => {
    const { service, gate, clock, ids, log, place } = await withBadRow(statement);
    const named = expect.stringMatching(new RegExp(`${ids[0]}.*Restore a backup`));
    expect(await doctorSays(place)).toEqual(named);
    const waiting = ids.slice(1).map((id) => gate.get(id, { waitMs: 3_600_000 }));
    clock.advance(300_000);
    expect(await Promise.all(waiting)).toMatchObject([{ state: 'expired' }, { state: 'expired' }]);
    expect(await service.store.soonestDue(5)).toEqual([]);
    expect((await readinessOf(service)).store).toEqual({ open: true, problem: named });
    expect(log.lines.filter(({ level }) => level === 'error')).toMatchObject([{ message: named }]);
  });

  it('one bad document is named, by doctor too, and fails only what needs it', async () => {
    const { service, gate, place } = await withBadRow(
      `insert into documents (shelf, key, grp, body) values ('spoilt', '""', '""', '{')`,
    );
    const named = expect.stringMatching(/"spoilt".*Restore a backup/);
    expect(await doctorSays(place)).toEqual(named);
    const reading = service.store.write((tx) => tx.document({ name: 'spoilt' }, ''));
    const asking = gate.ask({ tool: 'other', args: {} });
    await expect(reading).rejects.toMatchObject({ code: 'unavailable', message: named });
    expect((await asking).created).toBe(true);
    expect((await readinessOf(service)).store).toEqual({ open: true, problem: named });
  });

  it('one bad row stops neither a list nor a pause', async () => {
    const { service, cs, gate, ids } = await withBadRow(BAD_ROWS[0]);
    expect((await cs.approvals.list()).map(({ id }) => id)).toEqual(ids.slice(1));
    await service.engine.setPaused(true);
    expect(await gate.get(ids[2], { waitMs: 60_000 })).toMatchObject({ source: 'paused' });
  });
});
