import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { agentNamed } from '../../../src/integrations/hooks/agents/index.ts';
import { withHooks } from '../../../src/integrations/hooks/install/entries.ts';
import { startCli } from '../../support/daemon.ts';
import { deadUrl, serve } from '../../support/loopback.ts';
import { tempDir } from '../../support/temp.ts';
import { AGENTS, answerOf, claudeCode, copilotAsClaude, feed } from './payloads.ts';

const [CLAUDE, , GEMINI, CURSOR, COPILOT] = AGENTS;
const saying = (pattern) => expect.stringMatching(pattern);

async function answer(args, payload, { url = undefined, env = {} } = {}) {
  const place = { COUNTERSIGN_URL: url ?? (await deadUrl()), COUNTERSIGN_DATA_DIR: tempDir() };
  return answerOf(feed(startCli(['hook', ...args], { env: { ...place, ...env } }), payload));
}

describe.each(AGENTS)('the hook for $name denies in its own form', ({ name, shell, deny }) => {
  it('when the daemon is down, without telling the model how to bring up another', async () => {
    const denial = await answer([name], `\uFEFF${JSON.stringify(shell('ls'))}`);
    expect(denial).toEqual(deny(saying(/unreachable/)));
    expect(JSON.stringify(denial)).not.toMatch(/serve|COUNTERSIGN_/);
  });

  it('when its input is 40 MB, without asking the daemon', async () => {
    expect(await answer([name], shell('a'.repeat(40_000_000)))).toEqual(deny(saying(/limit of 4 MiB/)));
  });

  it('when its input is unreadable', async () => {
    for (const input of ['', '{"tool_name', '[]', '{}', shell(7)]) {
      expect(await answer([name], input)).toEqual(deny(saying(/cannot be read/)));
    }
  });
});

it.each([
  ['an unknown option', ['--timeuot', '9']],
  ['a time-out that is none', ['--timeout=soon']],
  ['a missing key file', ['--key-file', '/no/such/file']],
  ['an address that is none', ['--url', 'daemon']],
])('denies when its command line has %s', async (_name, options) => {
  expect(await answer(['gemini', ...options], GEMINI.shell('ls'))).toEqual(GEMINI.deny(saying(/settings are wrong/)));
});

it('denies in time when the daemon never answers', async () => {
  const { url } = await serve(() => {});
  expect(await answer(['copilot', '--timeout', '1s'], COPILOT.shell('ls'), { url })).toEqual(
    COPILOT.deny(saying(/time/)),
  );
});

it('denies in time when the daemon goes away during the wait', async () => {
  const card = JSON.stringify({ id: 'a1', state: 'pending', expiresAt: Date.now() + 3_600_000 });
  const { url } = await serve((request, response) =>
    request.url === '/v1/approvals?wait=50' ? response.end(card) : request.destroy(),
  );
  expect(await answer(['gemini', '--timeout', '1'], GEMINI.shell('ls'), { url })).toEqual(GEMINI.deny(saying(/time/)));
});

it('denies in time when its input never ends', async () => {
  expect(await answer(['copilot', '--timeout', '1'], undefined)).toEqual(COPILOT.deny(saying(/time/)));
});

it('denies when something else answers at the address', async () => {
  const { url } = await serve((_request, response) => response.end('{"ok":true}'));
  expect(await answer(['gemini'], GEMINI.shell('ls'), { url })).toEqual(GEMINI.deny(saying(/did not run/)));
});

it('denies when it has a bug', async () => {
  const bug = "process.stdin.once('end', () => setImmediate(() => { throw new Error('a bug'); }));";
  const env = { NODE_OPTIONS: `--require ${join(tempDir({ 'bug.cjs': bug }), 'bug.cjs')}` };
  const { url } = await serve(() => {});
  expect(await answer(['gemini'], GEMINI.shell('ls'), { url, env })).toEqual(GEMINI.deny(saying(/internal error/)));
});

it("denies another agent's event, which it does not know", async () => {
  expect(await answer(['claude-code'], GEMINI.shell('ls'))).toEqual(CLAUDE.deny(saying(/BeforeTool/)));
});

it("answers Cursor and Copilot in their form when they run Claude Code's hook", async () => {
  expect(await answer(['claude-code'], CURSOR.shell('ls'))).toEqual(CURSOR.deny(saying(/unreachable/)));
  const fromCopilot = await answer(['claude-code'], copilotAsClaude('Bash', { command: 'ls' }));
  expect(fromCopilot).toMatchObject(COPILOT.deny(saying(/unreachable/)));
});

it("keeps within Copilot's own limit when it runs Claude Code's hook", async () => {
  let maxWait = '';
  const { url } = await serve(async (request, response) => {
    ({ maxWait } = await json(request));
    response.end('{}');
  });
  await answer(['claude-code'], copilotAsClaude('Bash', { command: 'ls' }), { url });
  expect(Number.parseInt(maxWait, 10)).toBeLessThan(30_000);
});

it('prints nothing for events that take no verdict, though the daemon is down', async () => {
  const events = ['UserPromptSubmit', 'SessionEnd'].map((hook_event_name) => ({ session_id: 's1', hook_event_name }));
  for (const payload of [...events, claudeCode('Bash', { command: 'ls' }, { hook_event_name: 'PostToolUse' })]) {
    expect(await answer(['claude-code'], payload)).toBeUndefined();
  }
});

it('blocks with exit code 2 and a reason when the installed program is gone', async () => {
  const plan = { command: '/no/such/countersign hook gemini', timeoutSec: 60 };
  const { command } = JSON.parse(withHooks('', 'f', agentNamed('gemini'), plan)).hooks.BeforeTool[0].hooks[0];
  expect(spawnSync('sh', ['-c', command], { encoding: 'utf8' })).toMatchObject({
    status: 2,
    stdout: '',
    stderr: saying(/hook failed/),
  });
});

it('makes one request for an allowed call, and loads none of the heavy parts of Node', async () => {
  const spy = "process.on('exit', () => require('node:fs').writeSync(2, process.moduleLoadList.join('\\n')));";
  const NODE_OPTIONS = `--require ${join(tempDir({ 'spy.cjs': spy }), 'spy.cjs')}`;
  const requests = [];
  const { url } = await serve((request, response) => {
    requests.push(request.url);
    response.end('{"id":"a1","state":"approved","outcome":"handed-off","claimed":{}}');
  });
  const hook = feed(
    startCli(['hook', 'claude-code'], { env: { COUNTERSIGN_URL: url, NODE_OPTIONS } }),
    CLAUDE.shell('ls'),
  );
  expect([await answerOf(hook), requests]).toEqual([CLAUDE.allow, ['/v1/approvals?wait=50']]);
  expect(hook.stderr()).toMatch(/^NativeModule http$/m);
  expect(hook.stderr()).not.toMatch(/^NativeModule (crypto|tls|child_process|zlib|.*undici)$/m);
});
