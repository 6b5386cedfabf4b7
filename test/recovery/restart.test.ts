import { execFileSync, spawnSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { freshSqlite } from '../store/databases.ts';
import { startCli } from '../support/daemon.ts';
import { ask, cardsStored, eventually, read, readiness, startRig } from './rig.ts';

it('keeps requests waiting through kill -9: the old buttons work, and so does a tap made meanwhile', async () => {
  const place = await freshSqlite();
  const rig = await startRig(place);
  const first = await rig.start();
  const ids = [await ask(first, 'tap_after'), await ask(first, 'tap_during')];
  const [after, during] = [await rig.cardOf('tap_after'), await rig.cardOf('tap_during')];
  await cardsStored(place, 2);
  await first.stop('SIGKILL');
  const queuedTap = rig.tap(during, 'Deny');

  const second = await first.startAgain();
  await queuedTap;
  expect((await read(second, ids[0])).state).toBe('pending');
  await rig.tap(after);
  await Promise.all([rig.closed(after, 'Approved'), rig.closed(during, 'Denied')]);
  const claim = async (daemon = second) =>
    (await daemon.api('POST', `/v1/approvals/${ids[0]}/claim`, { tool: 'tap_after', args: {} })).status;
  expect(await claim()).toBe(200);
  await second.stop('SIGKILL');
  expect(await claim(await second.startAgain())).toBe(409);
  expect(rig.fake.messages).toHaveLength(2);
});

it('settles a deadline that passed while it was down, corrects the card, and moves the queue on', async () => {
  const place = await freshSqlite();
  const rig = await startRig(place);
  const first = await rig.start();
  const id = await ask(first, 'front', { sessionId: 's', maxWait: '3s' });
  const next = await ask(first, 'behind', { sessionId: 's' });
  const { expiresAt } = await read(first, id);
  const card = await rig.cardOf('front');
  await cardsStored(place, 1);
  await first.stop('SIGKILL');
  await setTimeout(expiresAt - Date.now());

  const second = await first.startAgain();
  await rig.closed(card, 'Expired');
  await rig.tap(await rig.cardOf('behind'));
  expect([(await read(second, id)).source, (await read(second, next)).state]).toEqual(['timeout', 'approved']);
});

it('makes the edit that a kill cut off', async () => {
  const rig = await startRig(await freshSqlite());
  const first = await rig.start();
  await ask(first, 'deploy');
  const card = await rig.cardOf('deploy');
  rig.fake.failNext('edit', 'hang');
  await rig.tap(card, 'Deny');
  await rig.fake.until(() => rig.fake.calls.includes('editMessageText'));
  await first.stop('SIGKILL');
  expect(card.buttons).not.toEqual([]);
  await first.startAgain();
  await rig.closed(card, 'Denied');
});

it.each(['SIGKILL', 'SIGTERM'] as const)('lets a waiting `run` ride out %s, and run once', async (signal) => {
  const rig = await startRig(await freshSqlite());
  const first = await rig.start();
  const run = first.cli(['run', '--', process.execPath, '-p', '6 * 7']);
  const card = await rig.cardOf('6 * 7');
  await first.stop(signal);
  await first.startAgain();
  await rig.tap(card);
  expect(await run.exited).toMatchObject({ code: 0, stdout: '42\n' });
  await rig.closed(card, 'succeeded');
});

it('answers its long polls on SIGTERM and closes the store, with the platform not answering', async () => {
  const place = await freshSqlite();
  const rig = await startRig(place);
  const daemon = await rig.start();
  rig.fake.failNext('send', 'hang', 9);
  const polls = ['a', 'b', 'c'].map((tool) => daemon.api('POST', '/v1/approvals?wait=60', { tool, args: {} }));
  const events = await fetch(`${daemon.url}/v1/events`, { headers: { authorization: `Bearer ${daemon.key}` } });
  await eventually(async () => (await daemon.api('GET', '/v1/approvals')).body.items.length).toBe(3);
  expect(await daemon.stop()).toMatchObject({ code: 0 });
  expect((await Promise.all(polls)).map(({ body }) => body.state)).toEqual(['pending', 'pending', 'pending']);
  await events.text();
  // Only a stop that finished within its limit has signed off.
  expect(await place.sql("select key from documents where shelf = 'process'")).toEqual([]);
});

it('refuses a second daemon on the same file, and leaves the first at work', async () => {
  const place = await freshSqlite();
  const rig = await startRig(place);
  const first = await rig.start();
  const { code, stderr } = await startCli(['serve'], { env: { ...rig.env, COUNTERSIGN_PORT: '0' } }).exited;
  expect(code).toBe(78);
  expect(stderr).toContain(`Another countersign daemon is already using ${place.dataDir}`);
  const id = await ask(first, 'deploy');
  await rig.tap(await rig.cardOf('deploy'));
  expect((await read(first, id)).state).toBe('approved');
});

it.skipIf(spawnSync('prlimit', ['--version']).error)('refuses while the disk is full, and then resumes', async () => {
  const place = await freshSqlite();
  const rig = await startRig(place, { rules: [{ tool: 'free', action: 'allow' }] });
  const daemon = await rig.start();
  const limitFiles = (bytes: string) => execFileSync('prlimit', [`--pid=${daemon.child.pid}`, `--fsize=${bytes}:`]);
  const [id, allowed] = [await ask(daemon, 'deploy'), await ask(daemon, 'free')];
  const claim = () => daemon.api('POST', `/v1/approvals/${allowed}/claim`, { tool: 'free', args: {} });
  const card = await rig.cardOf('deploy');
  await cardsStored(place, 1);

  limitFiles('0');
  const refused = { status: 503, body: { error: { code: 'unavailable' } } };
  expect(await daemon.api('POST', '/v1/approvals', { tool: 'free', args: {} })).toMatchObject(refused);
  expect(await claim()).toMatchObject(refused);
  expect((await rig.tap(card)).reply).not.toContain('Approved');
  expect(await daemon.api('GET', '/readyz')).toMatchObject({ status: 503, body: { store: { open: false } } });
  expect([(await read(daemon, id)).state, card.edits]).toEqual(['pending', 0]);

  limitFiles('unlimited');
  expect((await readiness(daemon)).ready).toBe(true);
  expect((await claim()).status).toBe(200);
  await rig.tap(card);
  await rig.closed(card, 'Approved');
});
