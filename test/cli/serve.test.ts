import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { systemd } from '../../src/cli/service/systemd.ts';
import { PAIRING_MS } from '../../src/library/owners.ts';
import { shell, startHere } from '../server/console-support.ts';
import { FakeClock } from '../support/clock.ts';
import { BIN, startCli, startDaemon } from '../support/daemon.ts';
import { startFakeTelegram } from '../support/fake-telegram/index.ts';
import { startProxy } from '../support/proxy.ts';
import { tempDir } from '../support/temp.ts';

const PATIENT = { timeout: 40_000 };
const STACK = /\n\s+at /;

async function telegram() {
  const fake = await startFakeTelegram();
  onTestFinished(() => fake.close());
  return fake;
}

describe('serve', () => {
  it('tells the operator, once and never the model, what would let an ineligible call be asked', async () => {
    const rule = { name: 'ship', tool: 'ship', action: 'ask', approvers: ['telegram:2'], chat: 'telegram:-100200' };
    const daemon = await startDaemon({ settings: { owners: ['telegram:1'], rules: [rule] } });
    const ask = () => daemon.api('POST', '/v1/approvals', { tool: 'ship', args: {} });
    await ask();
    expect((await ask()).body).toMatchObject({ source: 'ineligible', message: expect.not.stringContaining('askFrom') });
    expect((await daemon.stop()).stderr.match(/"rule":"ship".*askFrom: anyone/g)).toHaveLength(1);
  });

  it('logs only JSON away from a terminal, prints no link, and stops cleanly', async () => {
    const fake = await telegram();
    const daemon = await startDaemon({ env: { ...fake.env, COUNTERSIGN_OWNERS: `telegram:${fake.users[0]}` } });
    const { code, stdout, stderr } = await daemon.stop();
    const lines = stderr.trim().split('\n');
    expect(lines.map((line) => JSON.parse(line))).toContainEqual(expect.objectContaining({ url: daemon.url }));
    expect([code, stdout]).toEqual([0, '']);
    expect(stderr).not.toContain('/console/#');
  });

  it.each(['serve', 'doctor'])('takes a proxy from .env, in %s', async (command) => {
    const [fake, proxy, cwd] = [await telegram(), await startProxy(), tempDir()];
    onTestFinished(() => proxy.close());
    writeFileSync(join(cwd, '.env'), `HTTP_PROXY=${proxy.url}`);
    const env = { ...fake.env, COUNTERSIGN_PORT: '0' };
    await startCli([command], { cwd, env }).until(/Listening on|accepts the bot token/);
    expect(proxy.passed).toContain(new URL(fake.env.TELEGRAM_API_URL).host);
  });

  it('warns that no card reaches the owners from a folder with no token', async () => {
    const daemon = await startDaemon({ env: { COUNTERSIGN_OWNERS: 'telegram:1' } });
    expect((await daemon.stop()).stderr).toMatch(/no bot token, so no card reaches telegram:1/);
  });

  it('makes a private key once, and never prints it', async () => {
    const first = await startDaemon();
    expect(statSync(join(first.dataDir, 'api-key')).mode & 0o777).toBe(0o600);
    const { stdout, stderr } = await first.stop();
    expect(stdout + stderr).not.toContain(first.key);
    expect(stderr).toContain('nobody can approve');
    expect((await (await first.startAgain()).api('GET', '/v1/approvals', undefined, first.key)).status).toBe(200);
  });

  it('refuses a port that is in use, before it touches the bot', async () => {
    const fake = await telegram();
    const holder = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void holder.close());
    await once(holder, 'listening');
    const env = { ...fake.env, COUNTERSIGN_PORT: String((holder.address() as AddressInfo).port) };
    const { code, stderr } = await startCli(['serve'], { env }).exited;
    expect([code, fake.calls]).toEqual([78, []]);
    expect(stderr).toMatch(/is in use.*COUNTERSIGN_PORT/);
  });

  it('refuses a data folder that another daemon uses', async () => {
    const { dataDir } = await startHere();
    const env = { COUNTERSIGN_DATA_DIR: dataDir, COUNTERSIGN_PORT: '0' };
    expect(await startCli(['serve'], { env }).exited).toMatchObject({
      code: 78,
      stderr: expect.stringContaining('already using'),
    });
  });

  it('refuses a bad token, with neither the token nor a stack', async () => {
    const fake = await telegram();
    fake.revokeToken();
    const { code, stdout, stderr } = await startCli(['serve'], { env: { ...fake.env, COUNTERSIGN_PORT: '0' } }).exited;
    expect(code).toBe(78);
    expect(stderr).toContain('refused the bot token');
    expect(stdout + stderr).not.toContain(fake.env.TELEGRAM_BOT_TOKEN.split(':')[1]);
    expect(stdout + stderr).not.toMatch(STACK);
  });

  it('keeps its rules when SIGHUP brings a bad file, and takes a good one', async () => {
    const daemon = await startDaemon({ settings: { rules: [{ tool: 'read', action: 'allow' }] } });
    const reloadWith = (text: string) => {
      writeFileSync(join(daemon.cwd, 'countersign.yaml'), text);
      daemon.child.kill('SIGHUP');
    };
    const ask = async () => (await daemon.api('POST', '/v1/approvals', { tool: 'read', args: {} })).body.state;
    reloadWith('rulez: []');
    await daemon.until(/not reloaded.*rulez/);
    expect(await ask()).toBe('approved');
    reloadWith('rules: [{ tool: read, action: deny }]');
    await daemon.until(/was reloaded/);
    expect(await ask()).toBe('denied');
  });
});

describe('pairing', () => {
  it('prints a code outside the log, and whoever sends it gets the cards', async () => {
    const fake = await telegram();
    const [userId] = fake.users;
    const daemon = await startDaemon({ env: { ...fake.env, COUNTERSIGN_LOG_LEVEL: 'trace' } });
    const [, code] = await daemon.until(/\/pair (\w{12})/);
    expect(await fake.command(userId, { userId }, 'pair', code)).toContain('Paired');
    expect((await daemon.api('POST', '/v1/approvals', shell('ls'))).body.state).toBe('pending');
    await daemon.until(/is now an owner/);
    expect(daemon.stderr()).not.toContain(code);
  });

  it('prints a new code when one expires, until somebody has paired', async () => {
    const fake = await telegram();
    const [userId] = fake.users;
    const clock = new FakeClock();
    const { printed, stop } = await startHere({ clock, env: fake.env, settings: { owners: [] } });
    const codes = () => printed.flatMap((text) => /\/pair (\w+)/.exec(text)?.[1] ?? []);
    await vi.waitUntil(() => codes().length === 1, PATIENT);
    clock.advance(PAIRING_MS);
    await vi.waitUntil(() => codes().length === 2, PATIENT);
    expect(await fake.command(userId, { userId }, 'pair', codes()[0])).not.toContain('Paired');
    expect(await fake.command(userId, { userId }, 'pair', codes()[1])).toContain('Paired');
    clock.advance(PAIRING_MS);
    await stop();
    expect(codes()).toHaveLength(2);
  });

  it('prints no code as a service, and says where to get one', async () => {
    const unit = systemd.definition({ bin: 'bin', folder: '/', env: {} }, {}).toString();
    const words = /"bin" (.*)/.exec(unit)[1].split(' ');
    const daemon = startCli(words, { env: { ...(await telegram()).env, COUNTERSIGN_PORT: '0' } });
    await daemon.until(/No owner is set.*countersign init/);
    daemon.child.kill();
    const { stdout, stderr } = await daemon.exited;
    expect(stdout + stderr).not.toContain('/pair');
  });

  it('begins when a reload leaves no owner', async () => {
    const { printed, configure } = await startHere({ env: (await telegram()).env });
    expect(printed).toEqual([]);
    configure({ owners: [] });
    await expect.poll(() => printed.join(), PATIENT).toContain('/pair ');
  });
});

// The `script` of util-linux gives the command a real terminal.
describe.skipIf(spawnSync('script', ['--version']).status !== 0)('serve on a real terminal', () => {
  async function start() {
    const cwd = tempDir();
    const env = { PATH: process.env.PATH, HOME: cwd, COUNTERSIGN_PORT: '0', NODE: process.execPath, BIN };
    // The shell outlives the window, to write down how the daemon ended.
    const command = `trap 'kill -HUP $!' HUP; "$NODE" "$BIN" serve </dev/tty & wait $! || wait $!; echo $? >code`;
    const window = spawn('script', ['-qc', command, '/dev/null'], { cwd, env });
    onTestFinished(() => void window.kill('SIGKILL'));
    let screen = '';
    window.stdout.setEncoding('utf8').on('data', (text) => {
      screen += text;
    });
    const see = (pattern: RegExp) => vi.waitUntil(() => pattern.exec(screen), PATIENT);
    const [, url] = await see(/(http:\S+)\/console\/#/);
    const exitCode = () =>
      vi.waitFor(() => /\d+/.exec(readFileSync(join(cwd, 'code'), 'utf8'))?.[0] ?? Promise.reject(), PATIENT);
    return { cwd, url, window, see, exitCode, screen: () => screen };
  }

  it('asks there, logs readably, and stops at Ctrl-C', async () => {
    const { cwd, url, window, see, exitCode, screen } = await start();
    const run = startCli(['run', '--', 'echo', 'hello'], { cwd, env: { COUNTERSIGN_URL: url } });
    await see(/Approve\?/);
    window.stdin.write('y\r');
    expect(await run.exited).toMatchObject({ code: 0, stdout: 'hello\n' });
    expect(screen()).toMatch(/INFO.*Listening on/);
    window.stdin.write('\x03');
    expect(await exitCode()).toBe('0');
  });

  it('stops cleanly when its window is closed', async () => {
    const { window, exitCode } = await start();
    window.kill('SIGKILL');
    expect(await exitCode()).toBe('0');
  });
});
