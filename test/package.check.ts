import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import manifest from '../package.json' with { type: 'json' };
import { startFakeTelegram } from './support/fake-telegram/index.ts';
import { ROOT, run } from './support/npm.ts';

const WORK = mkdtempSync(join(tmpdir(), 'countersign-package-'));
const SOURCE = join(WORK, 'source');
const PEERS = Object.keys(manifest.peerDependencies);
const ENTRIES = Object.keys(manifest.exports)
  .filter((path) => path !== './package.json')
  .map((path) => `countersign${path.slice(1)}`);
const ON_PEERS = ['countersign/ai', 'countersign/openai-agents', 'countersign/langchain'];
const PLAIN = ENTRIES.filter((entry) => !ON_PEERS.includes(entry));

const AS_CONST = `const rules = [{ tool: ['read_*'], action: 'allow' }, { tool: 'x', action: 'ask', approvers: ['a'] }] as const;
void import('countersign').then(({ createCountersign }) => createCountersign({ rules })).then((it) => it.reload({ rules }));`;

// The checkout as it stands, with nothing built, in a repository of its own.
beforeAll(async () => {
  const files = await run(ROOT, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of files.split('\0')) {
    if (file && file !== 'node_modules' && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(SOURCE, file));
  }
  await run(SOURCE, 'git', ['init', '--quiet']);
  await run(SOURCE, 'git', ['add', '.']);
  await run(SOURCE, 'git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Snapshot']);
  symlinkSync(join(ROOT, 'node_modules'), join(SOURCE, 'node_modules'));
});

afterAll(() => rmSync(WORK, { recursive: true, force: true }));

async function pack() {
  await run(SOURCE, 'npm', ['pack', '--pack-destination', WORK]);
  return join(WORK, `${manifest.name}-${manifest.version}.tgz`);
}

const npmInstall = (project, ...words) => run(project, 'npm', ['install', '--no-audit', '--no-fund', ...words]);

/** Before Node 22 the driver must be compiled, and the error has to name the command that does that. */
async function installWithoutScripts(project) {
  await npmInstall(project, '--ignore-scripts', await pack());
  if (Number.parseInt(process.versions.node, 10) >= 22) return;
  const open = "await (await import('countersign')).createCountersign({ dataDir: 'scratch' })";
  const failure = await run(project, process.execPath, ['--input-type=module', '-e', open]).catch(
    (error) => error.message,
  );
  const [, cure] = /install scripts are blocked\. Run `npm (.*?)`/.exec(failure) ?? expect.unreachable(failure);
  await run(project, 'npm', cure.split(' '));
}

it("installs from a fresh clone's folder, and builds it, if npm runs its script", async () => {
  const [clone, project] = [join(WORK, 'clone'), mkdtempSync(join(WORK, 'project-'))];
  await run(WORK, 'git', ['clone', '--quiet', SOURCE, clone]);
  writeFileSync(join(project, 'package.json'), '{}');
  await npmInstall(project, clone);
  const open = "await (await (await import('countersign')).createCountersign({ dataDir: 'data' })).close()";
  await run(project, process.execPath, ['--input-type=module', '-e', open]);
  expect(existsSync(join(project, 'data', 'countersign.db'))).toBe(true);
});

it('the Docker image copies each folder that the code reads', () => {
  const copied = [...readFileSync(join(ROOT, 'Dockerfile'), 'utf8').matchAll(/^COPY .* \/app\/(\w+)$/gm)];
  const folders = manifest.files.filter((name) => !name.includes('.') && name !== 'docs');
  expect(copied.map(([, folder]) => folder)).toEqual(expect.arrayContaining(folders));
});

describe.each([
  ['npm pack, with install scripts blocked', installWithoutScripts],
  ['a git URL', (project) => npmInstall(project, `git+${pathToFileURL(SOURCE)}`)],
])('installed from %s', (_name, install) => {
  const project = mkdtempSync(join(WORK, 'project-'));
  const installed = join(project, 'node_modules', 'countersign');
  const bin = join(project, 'node_modules', '.bin', 'countersign');

  beforeAll(async () => {
    writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
    await install(project);
  });

  /** Type-checks these imports. Resolves to the errors in them and in our declarations. */
  async function typeErrors(entries) {
    writeFileSync(
      join(project, 'uses.ts'),
      entries.map((entry, at) => `export * as entry${at} from '${entry}';\n`).join('') + AS_CONST,
    );
    const compilerOptions = {
      module: 'nodenext',
      strict: true,
      noEmit: true,
      types: ['node'],
      typeRoots: [join(ROOT, 'node_modules/@types')],
    };
    writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['uses.ts'] }));
    const output = await run(project, join(ROOT, 'node_modules/.bin/tsc'), []).catch((error) => error.message);
    return output.split('\n').filter((line) => /^(error|uses\.ts|tsconfig|node_modules\/countersign\/)/.test(line));
  }

  it('holds what is read at run time, and neither source nor tests', () => {
    const shipped = readdirSync(installed).filter(
      (name) => !/^(README\.md|LICENSE|package\.json|node_modules)$/.test(name),
    );
    expect(shipped.sort()).toEqual(manifest.files.filter((name) => !name.startsWith('!')).sort());
    for (const file of ['deploy/slack-manifest.yaml', 'examples/coding-agent.yaml', 'console/index.html']) {
      expect(existsSync(join(installed, file)), file).toBe(true);
    }
    expect(PEERS.filter((peer) => existsSync(join(project, 'node_modules', peer)))).toEqual([]);
  });

  it('sets up, serves, and runs a command once it is approved', async () => {
    const fake = await startFakeTelegram();
    onTestFinished(() => fake.close());
    const [owner] = fake.users;
    const env = { PATH: process.env.PATH, HOME: project, COUNTERSIGN_PORT: '0' };
    await run(project, bin, ['init', '--owner', `telegram:${owner}`, '--no-test'], { ...env, ...fake.env });

    const daemon = spawn(bin, ['serve'], { cwd: project, env });
    const exited = once(daemon, 'exit');
    onTestFinished(async () => void (daemon.kill() && (await exited)));
    let log = '';
    daemon.stderr.on('data', (text) => {
      log += text;
    });
    const [, url] = await vi.waitFor(() => /Listening on (http:[\d/.:]+)/.exec(log) ?? expect.unreachable(log), 60_000);
    const client = { ...env, COUNTERSIGN_URL: url };

    const running = run(project, bin, ['run', '--', 'echo', 'hello'], client);
    const card = await Promise.race([
      running,
      fake.until(() => fake.messages.find(({ buttons }) => buttons.length > 0)),
    ]);
    await fake.tap(owner, card, 'Approve');
    expect(await running).toBe('hello\n');
    expect(await (await fetch(`${url}/console/`)).text()).toContain('<html');
    for (const file of ['app.js', 'app.css']) expect((await fetch(`${url}/console/${file}`)).status).toBe(200);
    expect(await run(project, bin, ['audit', 'verify'], env)).toContain('intact');
    await run(project, bin, ['hook', 'install', 'claude-code', '--project', '--rules'], client);
    expect(readFileSync(join(project, '.config/countersign/countersign.yaml'), 'utf8')).toContain('rules:');
    expect(await run(project, bin, ['doctor'], client)).toContain('no faults');
  });

  it('loads and type-checks without the optional peers', async () => {
    await run(project, process.execPath, [
      '--input-type=module',
      '-e',
      PLAIN.map((entry) => `import '${entry}';`).join(''),
    ]);
    expect(await typeErrors(PLAIN)).toEqual([]);
  });

  it('loads and type-checks every export once the peers are there', async () => {
    for (const peer of PEERS) {
      mkdirSync(join(project, 'node_modules', peer, '..'), { recursive: true });
      symlinkSync(join(ROOT, 'node_modules', peer), join(project, 'node_modules', peer));
    }
    await run(project, process.execPath, [
      '--input-type=module',
      '-e',
      ENTRIES.map((entry) => `import '${entry}';`).join(''),
    ]);
    expect(await typeErrors(ENTRIES)).toEqual([]);
  });
});
