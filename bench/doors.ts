import { mkdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { createCountersign } from 'countersign';
import { connect } from 'countersign/client';
import { parse } from 'yaml';
import { startFakeTelegram } from '../test/support/fake-telegram/index.ts';
import { approveAll, SETTINGS } from './approver.ts';
import { cli, mcpClient, node, serve } from './commands.ts';
import { type BenchDaemon, daemonEnv, startDaemon } from './daemon.ts';
import { figure, median, medianMs, printTable, scratch } from './support.ts';
import { idleUsage } from './usage.ts';

const { resolve } = createRequire(import.meta.url);
const STARTER = parse(readFileSync(new URL('../examples/coding-agent.yaml', import.meta.url), 'utf8'));
const RULES = [{ tool: 'echo', action: 'allow' }, { command: 'true', action: 'allow' }, ...STARTER.rules];
const SIZES = [1000, 10_000, 100_000, 1_000_000];
// A hook looks at the project, so there must be one.
const HOME = scratch();
const PROJECT = join(HOME, 'app');
mkdirSync(join(PROJECT, '.git'), { recursive: true });

/** Real source code, which we have not tuned to. */
function sourceText(bytes: number): string {
  const text = readFileSync(resolve('fastify'), 'utf8');
  return text.repeat(Math.ceil(bytes / text.length)).slice(0, bytes);
}

async function hook({ env }: BenchDaemon, id: string, tool_name: string, tool_input: object): Promise<void> {
  const event = {
    session_id: 's',
    cwd: PROJECT,
    hook_event_name: 'PreToolUse',
    tool_use_id: id,
    tool_name,
    tool_input,
  };
  const answer = await cli(['hook', 'claude-code'], { ...env, HOME }, JSON.stringify(event));
  if (!answer.includes('"allow"')) throw new Error(`The hook answered ${answer}`);
}

async function echo(client: Client, message: string): Promise<void> {
  if ((await client.callTool({ name: 'echo', arguments: { message } })).isError)
    throw new Error('The call was refused.');
}

async function starts(daemon: BenchDaemon): Promise<void> {
  const times = await medianMs(150, {
    '`node -e 0`': () => node(['-e', '0']),
    'hook, allowed by a starter rule': (round) => hook(daemon, `status-${round}`, 'Bash', { command: 'git status' }),
    '`--help`': () => cli(['--help']),
    '`run -- true`, allowed by a rule': () => cli(['run', '--', 'true'], { ...daemon.env, PATH: '/usr/bin:/bin' }),
  });
  const rows = Object.entries(times).map(([name, ms]) => [name, ms, `${figure(ms / times['`node -e 0`'])}x`]);
  printTable('Commands', ['', 'ms', 'against bare Node'], rows);
}

async function proxy(direct: Client, proxied: Client): Promise<void> {
  const ms = await medianMs(2000, {
    call: () => echo(direct, 'hello'),
    proxiedCall: () => echo(proxied, 'hello'),
    ping: () => direct.ping(),
    proxiedPing: () => proxied.ping(),
  });
  printTable(
    'The MCP proxy, in ms',
    ['', 'direct', 'proxied', 'added'],
    [
      ['a call that a rule allows', ms.call, ms.proxiedCall, ms.proxiedCall - ms.call],
      ['another message', ms.ping, ms.proxiedPing, ms.proxiedPing - ms.ping],
    ],
  );
}

async function sizes(daemon: BenchDaemon, proxied: Client): Promise<void> {
  const library = await createCountersign({ ...SETTINGS, rules: RULES, dataDir: scratch() });
  await approveAll(library.approvals.registerSurface('bench'));
  const display = { kind: 'diff', path: 'path', added: 'text' } as const;
  const [local, remote] = [library, connect(daemon)].map((guardian) => guardian.guard('write', () => {}, { display }));
  const columns: Record<string, number>[] = [];
  for (const size of SIZES) {
    const text = sourceText(size);
    columns.push(
      await medianMs(15, {
        library: () => local?.({ path: 'a.js', text }),
        HTTP: () => remote?.({ path: 'a.js', text }),
        hook: (round) =>
          hook(daemon, `write-${size}-${round}`, 'Write', { file_path: join(PROJECT, 'a.js'), content: text }),
        'MCP proxy': () => echo(proxied, text),
      }),
    );
  }
  await library.close();
  const rows = Object.keys(columns[0] ?? {}).map((door) => [door, ...columns.map((column) => column[door] ?? 0)]);
  printTable(
    'A whole call by the size of its arguments, in ms',
    ['', ...SIZES.map((size) => `${figure(size / 1000)} kB`)],
    rows,
  );
}

async function daemonAtRest(): Promise<void> {
  const fake = await startFakeTelegram();
  const dir = scratch();
  const env = { ...daemonEnv(dir), ...fake.env };
  const readyMs: number[] = [];
  for (let round = 0; round < 5; round++) {
    const started = await serve(dir, env);
    readyMs.push(started.readyMs);
    await started.stop();
  }
  const serving = await serve(dir, env);
  const { megabytes, percentOfCore } = await idleUsage(serving.pid);
  await serving.stop();
  await fake.close();
  printTable(
    '`serve` with Telegram',
    ['ready, ms', 'idle, MB', 'idle, % of a core'],
    [[median(readyMs), megabytes, percentOfCore]],
  );
}

export async function run(): Promise<void> {
  const daemon = await startDaemon({ settings: { rules: RULES } });
  await starts(daemon);
  const [direct, proxied] = [await mcpClient(daemon.env), await mcpClient(daemon.env, [])];
  await proxy(direct, proxied);
  await sizes(daemon, proxied);
  await Promise.all([direct.close(), proxied.close(), daemon.stop()]);
  await daemonAtRest();
}
