import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openCard, PATIENT, startFake } from '../cli/newcomer.ts';
import { startDaemon } from '../support/daemon.ts';

const EXAMPLES = fileURLToPath(new URL('../../examples', import.meta.url));
const PRELUDE = 'import asyncio, sys, threading\nfrom countersign import *\n';

async function setUp(settings = {}) {
  const fake = await startFake('telegram');
  const [owner] = fake.users;
  const daemon = await startDaemon({ env: { ...fake.env, COUNTERSIGN_OWNERS: `telegram:${owner}` }, settings });

  /** It finds the daemon's key by itself, and must not use the proxy. */
  function python(code, extra = {}) {
    const own = { COUNTERSIGN_URL: daemon.url, COUNTERSIGN_DATA_DIR: daemon.dataDir, http_proxy: 'http://127.0.0.1:1' };
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, PYTHONPATH: EXAMPLES, ...own, ...extra };
    const child = spawn('python3', ['-B', '-c', PRELUDE + code], { env });
    onTestFinished(() => void child.kill('SIGKILL'));
    const output = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { child, printed: output.then(([stdout, stderr]) => (stdout + stderr).trim()) };
  }

  const tap = async (label) => fake.tap(owner, await openCard(fake), label);
  const latest = async () => (await daemon.api('GET', '/v1/approvals')).body.items[0];
  return { fake, daemon, python, tap, latest };
}

const STYLES = {
  sync: { def: 'def', run: (call) => call },
  async: { def: 'async def', run: (call) => `asyncio.run(${call})` },
};

describe.each(['sync', 'async'])('the Python client, on a %s function', (style) => {
  const { def, run } = STYLES[style];
  const deploying = (body = 'return f"shipped to {env}"', options = '') => `
@guard
${def} deploy(env: str, force: bool = False):
    ${body}
try:
    with call_options(${options}):
        print(${run('deploy("prod")')})
except NotApproved as refusal:
    print(refusal.source, refusal)
`;

  it('runs an approved call, and reports that it succeeded', async () => {
    const { python, tap, latest } = await setUp();
    const { printed } = python(deploying());
    await tap('Approve');
    expect(await printed).toBe('shipped to prod');
    expect(await latest()).toMatchObject({ outcome: 'succeeded', facts: { params: { env: 'prod', force: false } } });
  });

  it('gives the reason for a denial', async () => {
    const { python, tap } = await setUp();
    const { printed } = python(deploying());
    await tap('Deny');
    expect(await printed).toMatch(/^answer Not approved: a person denied/);
  });

  it("reports a call that fails, and passes the function's own error on", async () => {
    const { python, latest } = await setUp({ rules: [{ tool: 'deploy', action: 'allow' }] });
    expect(await python(deploying('raise KeyError("gone")')).printed).toMatch(/KeyError: 'gone'$/);
    expect(await latest()).toMatchObject({ outcome: 'failed' });
  });

  it('withdraws its card on Ctrl-C', async () => {
    const { python, fake, latest } = await setUp();
    const { child, printed } = python(deploying());
    await openCard(fake);
    child.kill('SIGINT');
    expect(await printed).not.toContain('shipped to prod');
    await expect.poll(latest, PATIENT).toMatchObject({ state: 'cancelled' });
  });

  it('rides out a restart of the daemon', async () => {
    const { python, fake, daemon, tap } = await setUp();
    const { printed } = python(deploying());
    await openCard(fake);
    await daemon.stop();
    await daemon.startAgain();
    await tap('Approve');
    expect(await printed).toBe('shipped to prod');
  });

  it('leaves a detached card, and later runs that call once', async () => {
    const { python, tap, latest } = await setUp();
    const code = deploying(undefined, 'call_id="job-1", detach=True');
    expect(await python(code).printed).toMatch(/^pending /);
    await tap('Approve');
    await expect.poll(latest, PATIENT).toMatchObject({ state: 'approved' });
    const both = await Promise.all([python(code).printed, python(code).printed]);
    expect(both.sort()).toEqual(['shipped to prod', expect.stringMatching(/^spent /)]);
  });
});

describe('the Python client', () => {
  it('runs what was shown, although the caller changes it during the wait', async () => {
    const { python, fake, tap } = await setUp();
    const { child, printed } = python(`
files = ["a.txt"]
changed = threading.Thread(target=lambda: (sys.stdin.readline(), files.append("everything")))
changed.start()
@guard(tool="remove")
def remove(names):
    changed.join()
    return names
print(remove(files), files)`);
    await openCard(fake);
    child.stdin.end('\n');
    await tap('Approve');
    expect(await printed).toBe("['a.txt'] ['a.txt', 'everything']");
  });

  it('keeps a long call alive with heartbeats', async () => {
    const { python, daemon } = await setUp({ limits: { lease: '3s' }, rules: [{ tool: 'slow', action: 'allow' }] });
    await python('import time\n@guard\ndef slow():\n    time.sleep(4)\nslow()').printed;
    const { stdout } = await daemon.cli(['audit', '--json', '--event', 'finished'], {
      cwd: daemon.cwd,
      env: { COUNTERSIGN_DATA_DIR: daemon.dataDir },
    }).exited;
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).outcome),
    ).toEqual(['succeeded']);
  });

  it.each([
    ['an argument that is not data', 'f(threading.Lock())', {}, /cannot be shown.*omit/],
    ['a number that JSON would round', 'f(2**63 + 1)', {}, /as a string/],
    ['an unknown field', 'with call_options(sesion_id="s"): f(1)', {}, /Unknown field "sesionId"/],
    ['a wrong key', 'f(1)', { COUNTERSIGN_API_KEY: 'wrong' }, /does not know this key/],
    ['no daemon', 'f(1)', { COUNTERSIGN_URL: 'http://127.0.0.1:1' }, /Cannot reach countersign/],
  ])('runs nothing with %s, and says why', async (_, line, env, reason) => {
    const { python } = await setUp({ rules: [{ tool: 'f', action: 'allow' }] });
    const printed = await python(`@guard\ndef f(x):\n    print("RAN")\n${line}`, env).printed;
    expect(printed.split('\n').at(-1)).toMatch(reason);
    expect(printed).not.toMatch(/^RAN/m);
  });
});
