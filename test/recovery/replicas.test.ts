import { describe, expect, it } from 'vitest';
import { PLATFORMS } from '../e2e/kit.ts';
import { onPostgres, type Place } from '../store/databases.ts';
import { startCli } from '../support/daemon.ts';
import { startRelay } from './relay.ts';
import { ask, cardsStored, type Daemon, eventually, read, readiness, startRig } from './rig.ts';

const REFUSED = { status: 503, body: { error: { code: 'unavailable' } } };

async function roleOf(daemon: Daemon) {
  const [bot] = (await readiness(daemon)).bots;
  return bot.standby ? 'standby' : bot.connected ? 'holder' : 'neither';
}

function expectNoSecret({ databaseUrl = '' }: Place, ...texts: string[]) {
  const { password } = new URL(databaseUrl);
  if (password.length > 8) expect(texts.join()).not.toContain(password);
  expect(texts.join()).not.toMatch(/Warning:|\n\s+at /);
}

onPostgres((fresh) => {
  async function startPair({ dropNotifications = false, startFake = undefined } = {}) {
    const place = await fresh();
    const relay = await startRelay(place.databaseUrl ?? '', { dropNotifications });
    const rig = await startRig(place, undefined, startFake);
    const env = dropNotifications ? { COUNTERSIGN_DATABASE_URL: relay.url } : undefined;
    return { place, relay, rig, holder: await rig.start(env), standby: await rig.start(env) };
  }

  describe.each(PLATFORMS)('with %s', (_, startFake) => {
    it.each([false, true])('serves any call at any replica (notifications lost: %s)', async (dropNotifications) => {
      const { place, relay, rig, holder, standby } = await startPair({ dropNotifications, startFake });
      await eventually(() => Promise.all([holder, standby].map(roleOf))).toEqual(['holder', 'standby']);
      expect((await readiness(standby)).ready).toBe(true);
      const call = { tool: 'deploy', args: {} };
      const id = await ask(standby, 'deploy', { callId: 'c' });
      const again = await holder.api('POST', '/v1/approvals', { ...call, callId: 'c' });
      expect(again).toMatchObject({ status: 200, body: { id } });

      const waiting = read(standby, id, 50);
      const card = await rig.cardOf('deploy');
      await rig.tap(card);
      expect((await waiting).state).toBe('approved');
      const claims = await Promise.all(
        Array.from({ length: 10 }, (_, at) => [holder, standby][at % 2].api('POST', `/v1/approvals/${id}/claim`, call)),
      );
      const won = claims.filter(({ status }) => status !== 409);
      expect(won).toMatchObject([{ status: 200 }]);
      await standby.api('POST', `/v1/approvals/${id}/finish`, { claimId: won[0].body.claimId, result: 'succeeded' });
      await rig.closed(card, 'succeeded');
      expect(rig.fake.messages).toHaveLength(1);
      expect(relay.dropped() > 0).toBe(dropNotifications);
      expectNoSecret(place, holder.stderr(), standby.stderr());
    });

    it.each(['SIGKILL', 'SIGTERM', 'SIGSTOP'] as const)('hands the bot over after %s', async (signal) => {
      const { place, rig, holder, standby } = await startPair({ startFake });
      const id = await ask(holder, 'before');
      const card = await rig.cardOf('before');
      await cardsStored(place, 1);
      const stoppedAt = performance.now();
      holder.child.kill(signal);
      await ask(standby, 'during');
      await eventually(() => roleOf(standby)).toBe('holder');
      console.info(`Taken over ${Math.round(performance.now() - stoppedAt)} ms after ${signal}`);
      await rig.tap(card);
      await rig.closed(card, 'Approved');

      if (signal === 'SIGSTOP') {
        holder.child.kill('SIGCONT');
        await eventually(() => Promise.all([holder, standby].map(roleOf))).toEqual(['standby', 'holder']);
        expect((await read(holder, id)).state).toBe('approved');
      }
      const during = await rig.cardOf('during');
      await rig.tap(during, 'Deny');
      await rig.closed(during, 'Denied');
      expect(rig.fake.messages).toHaveLength(2);
    });

    it('goes on after the server has ended all its connections', async () => {
      const { place, rig, holder, standby } = await startPair({ startFake });
      const id = await ask(standby, 'deploy');
      const card = await rig.cardOf('deploy');
      const waiting = read(standby, id, 50);
      await cardsStored(place, 1);
      const ours = "application_name = current_setting('application_name') and pid <> pg_backend_pid()";
      const ended = await place.sql(`select pg_terminate_backend(pid, 5000) from pg_stat_activity where ${ours}`);
      expect(ended.length).toBeGreaterThanOrEqual(6);
      await rig.tap(card);
      expect((await waiting).state).toBe('approved');
      await rig.closed(card, 'Approved');
      await eventually(async () => (await Promise.all([holder, standby].map(roleOf))).sort()).toEqual([
        'holder',
        'standby',
      ]);
    });
  });

  it.each(['refusing', 'silent'] as const)('refuses while the server is %s, and then resumes', async (how) => {
    const place = await fresh();
    const relay = await startRelay(place.databaseUrl ?? '');
    const rig = await startRig(place, { rules: [{ tool: 'free', action: 'allow' }] });
    const daemon = await rig.start({ COUNTERSIGN_DATABASE_URL: relay.url, COUNTERSIGN_LOG_LEVEL: 'trace' });
    const run = daemon.cli(['run', '--', process.execPath, '-p', '6 * 7']);
    const card = await rig.cardOf('6 * 7');
    await cardsStored(place, 1);

    relay.set(how);
    const tapped = rig.tap(card);
    const [asked, ready] = await Promise.all([
      daemon.api('POST', '/v1/approvals', { tool: 'free', args: {} }),
      daemon.api('GET', '/readyz'),
    ]);
    expect(asked).toMatchObject(REFUSED);
    expect(ready).toMatchObject({ status: 503, body: { store: { open: false } } });
    expect([card.edits, run.stdout()]).toEqual([0, '']);

    relay.set('up');
    await eventually(async () => (await readiness(daemon)).ready).toBe(true);
    await tapped;
    await rig.tap(card);
    expect(await run.exited).toMatchObject({ code: 0, stdout: '42\n' });
    await rig.closed(card, 'succeeded');
    expectNoSecret(place, daemon.stdout(), daemon.stderr(), JSON.stringify([asked, ready]));
  });

  it('says why it cannot start, without the password', async () => {
    const place = await fresh();
    const relay = await startRelay(place.databaseUrl ?? '');
    relay.set('refusing');
    const stranger = Object.assign(new URL(place.databaseUrl ?? ''), { username: 'no_such_user' });
    for (const [url, code] of [
      [relay.url, 69],
      [stranger.href, 78],
    ]) {
      const env = { ...place.env, COUNTERSIGN_PORT: '0', COUNTERSIGN_DATABASE_URL: url };
      const exit = await startCli(['serve'], { env }).exited;
      expect(exit).toMatchObject({ code, stderr: expect.stringContaining('COUNTERSIGN_DATABASE_URL') });
      expectNoSecret(place, exit.stdout, exit.stderr);
    }
  });
});
