import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { launchd } from '../../src/cli/service/launchd.ts';
import { scheduledTask } from '../../src/cli/service/scheduled-task.ts';
import { systemd } from '../../src/cli/service/systemd.ts';
import { startCli, startDaemon } from '../support/daemon.ts';
import { tempDir } from '../support/temp.ts';
import { fakeSystemctl } from './fake-systemctl.ts';
import { newHome, PATIENT } from './newcomer.ts';

const ALLOW_ECHO = 'rules: [{ command: echo, action: allow }]\n';
const AWKWARD = { bin: '/opt/a "b" 100% $HOME & <c>/bin.cjs', folder: '/tmp', env: { PATH: '/a b:/50%\\"&<' } };

function userFile(home, name, text) {
  const folder = join(home.cwd, '.config', 'countersign');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), text, { mode: 0o600 });
  return join(folder, name);
}

/** Another working folder of the same user. */
const elsewhere = (home, files = {}) => ({ cwd: tempDir(files), env: { ...home.env, HOME: home.cwd } });

describe.runIf(process.platform === 'linux')('service', () => {
  it("runs the daemon with the user's rules until it is uninstalled", async () => {
    const systemctl = fakeSystemctl();
    const home = await newHome({ PATH: systemctl.PATH });
    userFile(home, 'countersign.yaml', ALLOW_ECHO);
    expect(await home.cli(['service', 'status'])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('not installed'),
    });
    expect((await home.cli(['run', '--', 'echo'])).stderr).toContain('countersign service install');

    for (const _ of ['install', 'restart']) {
      expect((await home.cli(['service', 'install'])).stdout).toContain('The daemon is running');
      expect(await home.cli(['run', '--', 'echo', 'hi'])).toMatchObject({ code: 0, stdout: 'hi\n' });
    }
    expect((await home.cli(['service', 'status'])).code).toBe(0);
    expect((await home.cli(['service', 'uninstall'])).code).toBe(0);
    expect(existsSync(systemd.file({ HOME: home.cwd }))).toBe(false);
    expect(
      systemctl
        .calls()
        .filter((verb) => /able|start|stop/.test(verb))
        .join(' '),
    ).toBe('enable start stop enable start stop disable');
  });

  it('starts no second daemon beside one that runs', async () => {
    const systemctl = fakeSystemctl();
    const home = await newHome({ PATH: systemctl.PATH });
    await home.serve();
    expect((await home.cli(['service', 'install'])).stdout).toContain('at your next login');
    expect(systemctl.calls()).toEqual(['daemon-reload', 'enable']);
  });

  it('refuses to lose, or to write down, a key that only the shell has', async () => {
    const home = await newHome({ PATH: fakeSystemctl().PATH, COUNTERSIGN_API_KEY: 'only-in-this-shell-0123456789' });
    const { code, stderr } = await home.cli(['service', 'install']);
    expect([code, stderr]).toEqual([
      78,
      expect.stringMatching(/lack COUNTERSIGN_API_KEY.*\.config\/countersign\/\.env/),
    ]);
    expect(existsSync(systemd.file({ HOME: home.cwd }))).toBe(false);
  });

  it('says what failed where there is no systemd', async () => {
    const home = await newHome({ PATH: tempDir() });
    const { code, stderr } = await home.cli(['service', 'install']);
    expect([code, stderr]).toEqual([69, expect.stringContaining('`systemctl --user daemon-reload` failed')]);
  });
});

describe('a definition keeps awkward paths as they are', () => {
  const python = (code, input) => JSON.parse(execFileSync('python3', ['-c', code], { input, encoding: 'utf8' }));

  it.runIf(process.env.CI || spawnSync('systemd-analyze', ['--version']).status === 0)('for systemd', () => {
    const folder = tempDir({ 'countersign.service': systemd.definition(AWKWARD, {}).toString() });
    const env = { PATH: process.env.PATH, HOME: folder, XDG_RUNTIME_DIR: folder, SYSTEMD_LOG_LEVEL: 'debug' };
    const words = ['--user', '--man=no', 'verify', join(folder, 'countersign.service')];
    const { status, stdout, stderr } = spawnSync('systemd-analyze', words, { env, encoding: 'utf8' });
    expect([status, stderr.match(/countersign\.service:\d+.*/)]).toEqual([0, null]);
    expect(stdout).toContain(`Environment: PATH=${AWKWARD.env.PATH}`);
  });

  it('for launchd', () => {
    const read = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
    expect(python(read, launchd.definition(AWKWARD, { HOME: '/Users/a' }))).toMatchObject({
      ProgramArguments: ['/usr/bin/env', 'node', AWKWARD.bin, 'serve', '--no-pairing'],
      EnvironmentVariables: AWKWARD.env,
      RunAtLoad: true,
    });
  });

  it('for the Task Scheduler', () => {
    const read = `import json, sys, xml.etree.ElementTree as x
print(json.dumps({e.tag.split('}')[1]: e.text for e in x.parse(sys.stdin.buffer).iter()}))`;
    const launch = { ...AWKWARD, bin: 'C:\\R&D\\bin.cjs' };
    expect(python(read, scheduledTask.definition(launch, { USERDOMAIN: 'PC', USERNAME: 'a' }))).toMatchObject({
      Arguments: '--headless node "C:\\R&D\\bin.cjs" serve --no-pairing',
      UserId: 'PC\\a',
    });
  });
});

describe("the user's settings", () => {
  it.each([
    ['an empty folder', {}],
    ['a project with a .env of its own', { '.env': 'DATABASE_URL=sqlite:dev\n' }],
  ])('hold for a daemon that is started in %s', async (_, files) => {
    const home = await newHome();
    userFile(home, 'countersign.yaml', ALLOW_ECHO);
    userFile(home, '.env', 'COUNTERSIGN_OWNERS=telegram:77\n');
    const daemon = await startDaemon({ cwd: tempDir(files), env: { HOME: home.cwd } });
    expect((await daemon.cli(['run', '--', 'echo', 'hi']).exited).stdout).toBe('hi\n');
    expect(daemon.stderr()).toContain('telegram:77');
  });

  it("give way to the working folder's own", async () => {
    const home = await newHome();
    userFile(home, 'countersign.yaml', ALLOW_ECHO);
    userFile(home, '.env', 'COUNTERSIGN_OWNERS=telegram:77\n');
    const place = elsewhere(home, { '.env': 'COUNTERSIGN_LOG_LEVEL=info', 'countersign.yaml': 'owners: [telegram:5]' });
    expect((await startCli(['owners'], place).exited).stdout).toBe('telegram:5  configuration\n');
  });

  it('get the starter rules from any folder, and a running daemon loads them', async () => {
    const home = await newHome();
    await home.serve();
    const { stdout } = await startCli(['hook', 'install', 'codex', '--rules'], elsewhere(home)).exited;
    expect(stdout).toContain('The running daemon has loaded them');
    expect(readFileSync(join(home.cwd, '.config', 'countersign', 'countersign.yaml'), 'utf8')).toContain('rules:');
    expect((await home.cli(['run', '--', 'ls'])).code).toBe(0);
  });
});

it('doctor finds a daemon that goes by other rules than this folder has', async () => {
  const home = await newHome();
  await home.serve();
  const { code, stdout } = await startCli(['doctor'], elsewhere(home, { 'countersign.yaml': ALLOW_ECHO })).exited;
  expect([code, stdout]).toEqual([1, expect.stringContaining('It goes by no rules')]);
});

it.each([
  ['emptied', (file) => writeFileSync(file, '# nothing\n')],
  ['removed', (file) => rmSync(file)],
])('a reload keeps the old rules if the YAML was %s', async (_, spoil) => {
  const daemon = await startDaemon({ settings: { rules: [{ command: 'echo', action: 'allow' }] } });
  spoil(join(daemon.cwd, 'countersign.yaml'));
  daemon.child.kill('SIGHUP');
  await expect.poll(daemon.stderr, PATIENT).toContain('is empty or gone');
  expect((await daemon.cli(['run', '--', 'echo', 'hi']).exited).stdout).toBe('hi\n');
});

it("a named agent's key cannot have the daemon reload", async () => {
  const key = 'key-of-the-agent-ci-0123456789';
  const daemon = await startDaemon({ settings: { agents: { ci: { keyEnv: 'CI_KEY' } } }, env: { CI_KEY: key } });
  expect((await daemon.api('POST', '/daemon/settings', {}, key)).status).toBe(401);
});
