import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { createCountersign } from '../../src/index.ts';
import { Sqlite } from '../../src/store/sqlite-driver.ts';
import { freshSqlite, open } from './databases.ts';

const HOLDER = `
  const db = new (require('better-sqlite3'))(process.argv[1]);
  db.exec('begin immediate');
  console.log('held');
  process.stdin.resume().on('end', () => db.close());`;

/** Each takes the write lock, and resolves to the function that frees it. */
const HOLDERS = {
  async 'this process'(file) {
    const db = new Sqlite(file).exec('begin immediate');
    onTestFinished(() => void db.close());
    return () => db.close();
  },
  async 'another process'(file) {
    const child = spawn(process.execPath, ['-e', HOLDER, file]);
    onTestFinished(() => void child.kill('SIGKILL'));
    await once(child.stdout, 'data');
    return () => child.stdin.end();
  },
};

async function lockedBy(holder) {
  const place = await freshSqlite();
  const store = await open(place);
  const free = await HOLDERS[holder](join(place.dataDir, 'countersign.db'));
  return { store, free, pause: () => store.write(async (tx) => tx.setPaused(true)) };
}

async function turnTheLoop() {
  for (let turn = 0; turn < 5; turn++) await new Promise(setImmediate);
}

it('opens several libraries at once on one folder', async () => {
  const { dataDir } = await freshSqlite();
  const opened = await Promise.all(Array.from({ length: 4 }, () => createCountersign({ dataDir })));
  onTestFinished(() => Promise.all(opened.map((cs) => cs.close())));
  await Promise.all(opened.map((cs) => cs.pause()));
  for (const cs of opened) await expect(cs.guard('deploy', () => {})({})).rejects.toMatchObject({ source: 'paused' });
});

it.each(Object.keys(HOLDERS))('while %s holds the write lock, reads go on and a write waits', async (holder) => {
  const { store, free, pause } = await lockedBy(holder);
  const written = pause();
  await turnTheLoop();
  expect(await store.head()).toMatchObject({ paused: false });
  free();
  await written;
  expect(await store.head()).toMatchObject({ paused: true });
});

it('fails a write that has waited 5 s, says why, and takes the next one', async () => {
  const { store, free, pause } = await lockedBy('this process');
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const written = pause();
  await turnTheLoop();
  vi.advanceTimersByTime(5001);
  await expect(written).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining('another program has held the write lock of countersign.db for 5 s'),
  });
  free();
  await pause();
  expect(await store.head()).toMatchObject({ paused: true });
});
