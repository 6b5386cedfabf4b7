import { spawn } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, vi } from 'vitest';
import { parse } from 'yaml';
import { quoteArgv } from '../../../src/cli/arguments.ts';
import { BIN, startCli } from '../../support/daemon.ts';
import { deadUrl } from '../../support/loopback.ts';
import { startWithOwner } from '../../support/owner.ts';
import { tempDir } from '../../support/temp.ts';
import { AGENTS, answerOf, claudeCode, codex, cursor, feed } from './payloads.ts';

const [CLAUDE, CODEX, GEMINI] = AGENTS;
const STARTER = parse(readFileSync(new URL('../../../examples/coding-agent.yaml', import.meta.url), 'utf8'));
const saying = (pattern) => expect.stringMatching(pattern);

async function setUp(settings = STARTER) {
  const world = await startWithOwner(settings);
  const env = { COUNTERSIGN_DATA_DIR: world.daemon.dataDir };
  const startHook = (name, payload, ...options) => feed(world.daemon.cli(['hook', name, ...options], { env }), payload);
  const approvals = async () => (await world.daemon.api('GET', '/v1/approvals')).body.items;
  return { ...world, startHook, approvals, hook: (...args) => answerOf(startHook(...args)) };
}

it.each(AGENTS)('answers $name by rule, by Approve and by Deny', async ({ name, shell, allow, deny }) => {
  const { hook, answer, shows } = await setUp();
  expect(await hook(name, shell('git status'))).toEqual(allow);

  const approved = hook(name, shell('git push origin a'));
  await shows(await answer('Approve', 'origin a'), /handed off/);
  expect(await approved).toEqual(allow);

  const denied = hook(name, shell('git push origin b'));
  await answer('Deny', 'origin b');
  expect(await denied).toEqual(deny(saying(/a person denied/)));
});

it("has the card expire before the agent's limit, though the rules allow an hour", async () => {
  const { hook, approvals } = await setUp();
  expect(await hook('gemini', GEMINI.shell('make seed'), '--timeout', '2')).toEqual(
    GEMINI.deny(saying(/expired|time/)),
  );
  await expect.poll(approvals, { timeout: 30_000 }).not.toContainEqual(expect.objectContaining({ state: 'pending' }));
});

it('runs as installed, from an environment that has none of our variables', async () => {
  const { daemon, approvals } = await setUp();
  const home = tempDir();
  const options = ['--url', daemon.url, '--data-dir', daemon.dataDir, '--rules'];
  expect((await startCli(['hook', 'install', 'claude-code', ...options], { cwd: home }).exited).code).toBe(0);
  expect(parse(readFileSync(join(home, '.config/countersign/countersign.yaml'), 'utf8'))).toEqual(STARTER);
  const { hooks } = JSON.parse(readFileSync(join(home, '.claude/settings.json'), 'utf8'));
  function fire(hook_event_name) {
    const shell = spawn('/bin/sh', ['-c', hooks[hook_event_name][0].hooks[0].command], { env: { HOME: home } });
    shell.stdin.end(JSON.stringify(CLAUDE.shell('ls', { hook_event_name })));
    return text(shell.stdout);
  }
  expect(JSON.parse(await fire('PreToolUse'))).toEqual(CLAUDE.allow);
  expect(await fire('PostToolUse')).toBe('');
  expect(await approvals()).toMatchObject([{ source: 'rule', outcome: 'succeeded' }]);
});

it('needs no home folder when it is given the address and the key', async () => {
  const { daemon, answer } = await setUp();
  // As for a container's user, whom the system does not know.
  const homeless = "require('node:os').homedir = () => { throw new Error('no such user'); };";
  const NODE_OPTIONS = `--require ${join(tempDir({ 'homeless.cjs': homeless }), 'homeless.cjs')}`;
  for (const env of [{ HOME: undefined, NODE_OPTIONS }, { HOME: '/dev/null' }]) {
    const verdict = answerOf(feed(daemon.cli(['hook', 'claude-code'], { env }), CLAUDE.shell('make seed')));
    await answer('Approve');
    expect(await verdict).toEqual(CLAUDE.allow);
  }
});

it("shows a sub-agent's call under its session, and then how it ended", async () => {
  const { hook, answer, shows } = await setUp();
  const payload = claudeCode(
    'Bash',
    { command: 'make seed', description: 'Build it' },
    { agent_id: 'a', agent_type: 'tester' },
  );
  const [, card] = await Promise.all([hook('claude-code', payload), answer('Approve')]);
  for (const part of ['Claude Code in shop', 'tester', 'Build it']) expect(card.text).toContain(part);
  await hook('claude-code', { ...payload, hook_event_name: 'PostToolUseFailure' });
  await shows(card, /failed/);
});

it('denies a command whose script was edited during the wait', async () => {
  const { hook, card, answer, shows } = await setUp();
  const cwd = tempDir({ 'deploy.sh': 'echo one' });
  const verdict = hook('gemini', GEMINI.shell('sh deploy.sh', { cwd }));
  await card();
  writeFileSync(join(cwd, 'deploy.sh'), 'echo two');
  await shows(await answer('Approve'), /never ran/);
  expect(await verdict).toEqual(GEMINI.deny(saying(/deploy\.sh changed/)));
});

it('leaves it to the terminal in Claude Code, and denies elsewhere, when the owner is away', async () => {
  const { hook, chat, owner } = await setUp();
  await chat.command(owner, { userId: owner }, 'away');
  expect((await hook('claude-code', CLAUDE.shell('make seed'))).hookSpecificOutput.permissionDecision).toBe('ask');
  expect(
    await hook('claude-code', CLAUDE.shell('make seed', { hook_event_name: 'PermissionRequest' })),
  ).toBeUndefined();
  expect(await hook('codex', CODEX.shell('make seed'))).toEqual(CODEX.deny(saying(/present/)));
});

describe('the card is withdrawn', () => {
  it.each(['SIGTERM', 'SIGKILL'])('when the hook gets %s', async (signal) => {
    const { startHook, card, shows, approvals } = await setUp({
      limits: { grace: signal === 'SIGKILL' ? '2s' : '1h' },
    });
    const { child } = startHook('claude-code', CLAUDE.shell('make seed'));
    const shown = await card();
    child.kill(signal);
    await shows(shown, /Cancelled/);
    expect(await approvals()).toMatchObject([{ source: 'turn-ended' }]);
  });

  it('when only the shell around the hook is killed', async () => {
    const { daemon, card, shows, approvals } = await setUp({ limits: { grace: '1h' } });
    const line = `${quoteArgv([process.execPath, BIN])} hook codex --timeout 60 || exit 2`;
    const shell = spawn('/bin/sh', ['-c', line], { env: { ...daemon.clientEnv, HOME: daemon.cwd } });
    shell.stdin.end(JSON.stringify(CODEX.shell('make seed')));
    const shown = await card();
    shell.kill('SIGKILL');
    await shows(shown, /Cancelled/);
    expect(await approvals()).toMatchObject([{ source: 'turn-ended' }]);
  });

  it('when the agent is killed, and the shell around the hook lives on', async () => {
    const { daemon, card, shows, approvals } = await setUp({ limits: { grace: '1h' } });
    const line = `${quoteArgv([process.execPath, BIN])} hook codex --timeout 600 || exit 2`;
    const start = "require('child_process').spawn('/bin/sh', ['-c', process.argv[1]], { stdio: 'inherit' })";
    // The hook looks for its agent only once there is a card. This `ps` tells when it has found it.
    const bin = tempDir({ ps: '#!/bin/sh\nPATH=/bin:/usr/bin\nps "$@" | tee -a "$0.seen"', 'ps.seen': '' });
    chmodSync(join(bin, 'ps'), 0o755);
    const env = { ...daemon.clientEnv, HOME: daemon.cwd, PATH: bin };
    const agent = spawn(process.execPath, ['-e', start, line], { env });
    agent.stdin.end(JSON.stringify(CODEX.shell('make seed')));
    const shown = await card();
    await vi.waitUntil(() => readFileSync(join(bin, 'ps.seen'), 'utf8').includes('child_process'), 30_000);
    agent.kill('SIGKILL');
    await shows(shown, /Cancelled/);
    expect(await approvals()).toMatchObject([{ source: 'turn-ended' }]);
  });

  it.each(['Interrupt', 'SessionEnd'])(
    "at %s, a sub-agent's too, but not another session's",
    async (hook_event_name) => {
      const { hook, startHook, card, approvals } = await setUp();
      const verdict = hook('claude-code', CLAUDE.shell('make mine', { agent_id: 'a' }));
      startHook('claude-code', CLAUDE.shell('make theirs', { session_id: 's2' }));
      await Promise.all([card('mine'), card('theirs')]);
      await hook('claude-code', { session_id: 's1', prompt_id: 't1', hook_event_name });
      expect(await verdict).toEqual(CLAUDE.deny(saying(/cancelled/)));
      expect((await approvals()).filter(({ state }) => state === 'pending')).toMatchObject([{ sessionId: 's2' }]);
    },
  );
});

describe('a call that arrives twice', () => {
  const allowPrompt = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };
  const asPrompt = (payload) => ({ ...payload, hook_event_name: 'PermissionRequest', tool_use_id: undefined });

  it('through two installed hooks needs one tap', async () => {
    const { hook, answer, chat } = await setUp();
    const payload = CLAUDE.shell('make seed');
    const verdicts = Promise.all(['600', '900'].map((timeout) => hook('claude-code', payload, '--timeout', timeout)));
    await answer('Approve');
    expect(await verdicts).toEqual([CLAUDE.allow, CLAUDE.allow]);
    expect(chat.messages).toHaveLength(1);
  });

  it('through one hook is a replay, and is denied', async () => {
    const { hook, answer } = await setUp();
    const payload = CLAUDE.shell('make seed');
    await Promise.all([hook('claude-code', payload), answer('Approve')]);
    expect(await hook('claude-code', payload)).toEqual(CLAUDE.deny(saying(/already used/)));
  });

  it('with no id needs a tap each time', async () => {
    const { hook, answer } = await setUp();
    await Promise.all([hook('gemini', GEMINI.shell('make seed')), answer('Approve')]);
    const [again] = await Promise.all([hook('gemini', GEMINI.shell('make seed')), answer('Deny')]);
    expect(again).toEqual(GEMINI.deny(saying(/denied/)));
  });

  it('under a reused id is judged afresh', async () => {
    const { hook, chat, owner } = await setUp();
    const reused = (command) => hook('claude-code', CLAUDE.shell(command, { tool_use_id: 'call_0' }));
    expect([await reused('ls'), await reused('pwd'), await reused('ls')]).toEqual(Array(3).fill(CLAUDE.allow));
    await chat.command(owner, { userId: owner }, 'pause');
    expect(await reused('ls')).toEqual(CLAUDE.deny(saying(/paused/)));
  });

  it.each([
    ['Bash', 'git push'],
    ['apply_patch', '*** Begin Patch\n*** Add File: a\n+x\n*** End Patch'],
  ])("as Codex's own prompt for %s is answered by the first tap, once", async (tool, command) => {
    const { hook, answer } = await setUp();
    await Promise.all([hook('codex', codex(tool, { command })), answer('Approve')]);
    const prompt = asPrompt(codex(tool, { command, description: 'Needs the network' }));
    expect(await hook('codex', prompt)).toEqual(allowPrompt);
    const [again] = await Promise.all([hook('codex', prompt), answer('Deny')]);
    expect(again.hookSpecificOutput.decision).toEqual({ behavior: 'deny', message: saying(/denied/) });
  });

  it('through a second hook needs its own tap if anything else about it differs', async () => {
    const { hook, answer } = await setUp({ limits: { cooldown: '1ms' } });
    const cwd = tempDir({ 'deploy.sh': 'echo one' });
    const payload = CLAUDE.shell('sh deploy.sh', { cwd });
    await Promise.all([hook('claude-code', payload), answer('Approve')]);
    async function expectCard(second) {
      const [verdict] = await Promise.all([hook('claude-code', second, '--timeout', '900'), answer('Deny')]);
      expect(JSON.stringify(verdict)).toContain('a person denied');
    }
    await expectCard({ ...payload, tool_use_id: 'another call' });
    await expectCard(asPrompt({ ...payload, cwd: tempDir({ 'deploy.sh': 'echo one' }) }));
    await expectCard(asPrompt({ ...payload, tool_input: { ...payload.tool_input, dangerouslyDisableSandbox: true } }));
    writeFileSync(join(cwd, 'deploy.sh'), 'echo two');
    await expectCard(asPrompt(payload));
  });

  it("as Codex's own prompt needs a tap if only a rule allowed it", async () => {
    const { hook, answer } = await setUp();
    await hook('codex', CODEX.shell('npm test'));
    const [verdict] = await Promise.all([
      hook('codex', asPrompt(CODEX.shell('npm test'))),
      answer('Approve', 'outside the agent’s sandbox'),
    ]);
    expect(verdict).toEqual(allowPrompt);
  });
});

describe('under the starter rules', () => {
  it.each([
    ['approved', ['cd web && npm test 2>&1 | tail -20', 'git add -A && git commit -m "Fix the tax"', 'rg TAX src']],
    [
      'pending',
      ['git diff --output=a', 'rg --pre ./x TAX', 'echo a > b', 'ls; rm -rf src', 'tee .claude/settings.json'],
    ],
  ])('everyday commands are %s as they should be', async (state, commands) => {
    const { daemon } = await setUp();
    for (const command of commands) {
      const call = { tool: 'Bash', args: { command }, display: { kind: 'command', command: 'command' } };
      expect((await daemon.api('POST', '/v1/approvals', call)).body.state, command).toBe(state);
    }
  });

  it("one tap covers a project's edits, but not the hook's settings or another project", async () => {
    const { hook, answer } = await setUp();
    const [shop, blog] = [tempDir(), tempDir()];
    const write = (cwd, file) =>
      hook('claude-code', claudeCode('Write', { file_path: join(cwd, file), content: 'x' }, { cwd }));
    await Promise.all([write(shop, 'a.ts'), answer('Always allow')]);
    expect(await write(shop, 'src/b.ts')).toEqual(CLAUDE.allow);
    for (const [cwd, file] of [
      [shop, '.claude/settings.json'],
      [blog, 'c.ts'],
    ]) {
      const [verdict] = await Promise.all([write(cwd, file), answer('Deny', file)]);
      expect(verdict).toEqual(CLAUDE.deny(saying(/denied/)));
    }
  });
});

describe("Cursor, with its own hooks and Claude Code's", () => {
  const ALLOW = { permission: 'allow' };
  const early = (tool_name, tool_input, more = {}) =>
    cursor('preToolUse', { tool_name, tool_input, tool_use_id: 'c1', cwd: '/shop', ...more });
  const query = (more) => early('MCP:query', { sql: 'drop table a' }, more);

  it.each([
    ['a command', early('Shell', { command: 'git push', cwd: '', timeout: 30_000 }), AGENTS[3].shell('git push')],
    ['an edit', ...Array(2).fill(early('Write', { file_path: '/shop/a', content: 'a' }))],
    [
      'an MCP call',
      query(),
      cursor('beforeMCPExecution', { tool_name: 'query', tool_input: '{"sql":"drop table a"}', mcp_server_name: 'db' }),
    ],
  ])('brings one card for %s', async (_, borrowed, own) => {
    const { hook, answer, approvals } = await setUp();
    await hook('cursor', cursor('beforeSubmitPrompt', { prompt: 'go' }));
    const both = async () => [await hook('claude-code', borrowed), await hook('cursor', own)];
    expect((await Promise.all([both(), answer('Approve')]))[0]).toEqual([ALLOW, ALLOW]);
    expect(await approvals()).toHaveLength(1);
  });

  it("guards an MCP call through Claude Code's hook unless its own has run in that turn, for that daemon", async () => {
    const { hook } = await setUp({ rules: [{ tool: 'MCP:query', action: 'deny' }] });
    const prompt = (generation_id) => cursor('beforeSubmitPrompt', { prompt: 'go', generation_id });
    await hook('cursor', prompt('t0'));
    await hook('claude-code', prompt('t1'));
    await hook('cursor', prompt('t1'), '--url', await deadUrl());
    expect(await hook('claude-code', query())).toMatchObject({ permission: 'deny' });
    expect(await hook('claude-code', query({ generation_id: 't0' }))).toEqual(ALLOW);
  });
});
