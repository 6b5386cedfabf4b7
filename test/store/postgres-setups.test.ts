import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { checkStore } from '../../src/cli/doctor/store.ts';
import { openStore } from '../../src/store/index.ts';
import { freePort, hasBinaries, queryPostgres, startServer, unprivilegedUser } from '../support/postgres.ts';
import { startService } from '../support/service.ts';
import { tempDir } from '../support/temp.ts';

const PGBOUNCER = '/usr/sbin/pgbouncer';
const lacks = (has: boolean) => !process.env.CI && !has;

async function isRefused(databaseUrl: string, cure: RegExp) {
  const place = { dataDir: tempDir(), databaseUrl };
  const message = expect.stringMatching(cure);
  await expect(openStore(place)).rejects.toMatchObject({ code: 'bad-config', message });
  expect((await checkStore(place)).results).toMatchObject([{ level: 'fault', text: message }]);
}

async function approvesACall(databaseUrl: string) {
  const { gate, attend } = await startService({ databaseUrl });
  const owner = await attend();
  const asking = gate.ask({ tool: 'ship', args: {} }, { waitMs: 20_000 });
  await owner.answer(await owner.next());
  expect((await asking).asked.state).toBe('approved');
}

describe.skipIf(lacks(hasBinaries()))('PostgreSQL', { timeout: 60_000 }, () => {
  let server: Awaited<ReturnType<typeof startServer>>;
  const file = (name: string) => join(server.folder, name);

  beforeAll(async () => {
    server = await startServer();
    const openssl = (line: string) =>
      execFileSync('openssl', line.split(' '), { cwd: server.folder, ...unprivilegedUser(), stdio: 'pipe' });
    const certificate = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2';
    openssl(`${certificate} -subj /CN=private-ca -keyout ca.key -out ca.pem`);
    openssl(
      `${certificate} -subj /CN=localhost -addext subjectAltName=DNS:localhost -CA ca.pem -CAkey ca.key -keyout data/server.key -out data/server.crt`,
    );
    await queryPostgres(server.url, 'alter system set ssl = on');
    await queryPostgres(server.url, 'select pg_reload_conf()');
    await vi.waitFor(async () => expect(await queryPostgres(server.url, 'show ssl')).toEqual([{ ssl: 'on' }]), 10_000);
  }, 60_000);
  afterAll(() => server?.stop());

  describe('over TLS with a private CA', () => {
    const byName = () => server.url.replace('127.0.0.1', 'localhost');

    it("says to name the CA, without the driver's own warning", async () => {
      const warn = vi.spyOn(process, 'emitWarning');
      await isRefused(`${byName()}?sslmode=require`, /CA that Node does not know.*sslrootcert=/);
      expect(warn).not.toHaveBeenCalled();
    });

    it('says that its file is missing', () =>
      isRefused(`${byName()}?sslrootcert=${file('missing.pem')}`, /missing\.pem.*a certificate file/));

    it('works once it is named, on encrypted connections only', async () => {
      await approvesACall(`${byName()}?sslmode=verify-full&sslrootcert=${file('ca.pem')}`);
      const ours =
        "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) where application_name = 'countersign'";
      expect(await queryPostgres(server.url, ours)).toEqual([{ ssl: true }]);
    });
  });

  describe.skipIf(lacks(spawnSync(PGBOUNCER, ['-V']).status === 0))('behind PgBouncer', () => {
    async function pooled(mode: string) {
      const url = new URL(server.url);
      const port = await freePort();
      writeFileSync(file('users'), `"${url.username}" "${url.password}"`);
      const settings = `listen_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =\npool_mode = ${mode}\nauth_type = scram-sha-256\nauth_file = users`;
      writeFileSync(file('pool.ini'), `[databases]\n* = host=127.0.0.1 port=${url.port}\n[pgbouncer]\n${settings}\n`);
      const pool = spawn(PGBOUNCER, ['pool.ini'], { cwd: server.folder, ...unprivilegedUser(), stdio: 'ignore' });
      onTestFinished(async () => void (pool.kill('SIGKILL') && (await once(pool, 'exit'))));
      url.port = String(port);
      await vi.waitFor(() => queryPostgres(url.href, 'select 1'), 10_000);
      return url.href;
    }

    it('names transaction mode', async () => isRefused(await pooled('transaction'), /pool_mode = session/));
    it('works in session mode', async () => approvesACall(await pooled('session')));
  });

  it('notices a failover that lost commits, and tells those who wait at once', async () => {
    const { gate, attend, log, service } = await startService({ databaseUrl: server.url });
    const second = await startService({ databaseUrl: server.url });
    await attend();
    const owner = await second.attend();
    const ask = async (n: number) => (await gate.ask({ tool: 'ship', args: { n } })).asked.id;
    const kept = await ask(0);
    const card = await owner.next();
    const standby = await server.copy();
    const lost = [await ask(1), await ask(2), await ask(3)];
    const [waitsForKept, waitsForLost] = [kept, lost[0]].map((id) =>
      gate.get(id, { waitMs: 50_000 }).catch((error) => error),
    );
    // Reads are answered in order, so after this one both are waiting.
    await service.store.head();
    await standby.promote();

    expect(await waitsForLost).toMatchObject({ code: 'not-found' });
    await vi.waitFor(async () => {
      await owner.attendance.presence(true);
      expect(await owner.answer(card)).toMatchObject({ ok: true });
    }, 10_000);
    expect(await waitsForKept).toMatchObject({ state: 'approved' });
    expect(log.lines.filter(({ message }) => /lost commits/.test(message))).toMatchObject([{ level: 'error' }]);
  });
});
