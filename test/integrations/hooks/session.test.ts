import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { BIN, startCli } from '../../support/daemon.ts';
import { startWithOwner } from '../../support/owner.ts';
import { tempDir } from '../../support/temp.ts';
import { answerOf, claudeCode, codex, cursor, feed, gemini } from './payloads.ts';

// What test/agents cannot show with the agents themselves.

const ON_TERMINAL = { CLAUDE_CODE_ENTRYPOINT: 'cli' };
const KEYBOARD = ['--keyboard', 'on'];
const make = (more = {}) => claudeCode('Bash', { command: 'make seed' }, more);
const decisionOf = (answer) => answer.hookSpecificOutput.permissionDecision;

async function setUp(settings = {}, daemonEnv = {}) {
  const world = await startWithOwner(settings, daemonEnv);
  const own = { COUNTERSIGN_DATA_DIR: world.daemon.dataDir };
  const hook = (name, payload, options = [], env = {}) =>
    answerOf(feed(world.daemon.cli(['hook', name, ...options], { env: { ...own, ...env } }), payload));
  /** Runs a hook from a stand-in for an agent, which is started on a terminal with these shell words. */
  async function hookOnTerminal(name, payload, options = [], words = '') {
    const input = JSON.stringify({ input: JSON.stringify(payload) });
    const run = `execFileSync(process.execPath, ${JSON.stringify([BIN, 'hook', name, ...options])}, ${input})`;
    const cwd = tempDir({ 'agent.cjs': `require('fs').writeFileSync('answer', require('child_process').${run});` });
    const env = { ...world.daemon.clientEnv, ...own, PATH: process.env.PATH, HOME: cwd };
    const terminal = spawn('script', ['-qc', `${process.execPath} agent.cjs ${words}`, '/dev/null'], { cwd, env });
    onTestFinished(() => void terminal.kill());
    await once(terminal, 'exit');
    return JSON.parse(readFileSync(join(cwd, 'answer'), 'utf8'));
  }
  return { ...world, hook, hookOnTerminal };
}

describe('Claude Code', () => {
  it.each([
    ['by a line that was installed before', [], ON_TERMINAL, {}],
    ['headless', KEYBOARD, { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' }, {}],
    ['in a mode that may show no prompt', KEYBOARD, ON_TERMINAL, { permission_mode: 'bypassPermissions' }],
    ['where no file can be kept', KEYBOARD, { ...ON_TERMINAL, COUNTERSIGN_DATA_DIR: '/dev/null' }, {}],
  ])('is held %s', async (_, options, env, more) => {
    const { hook, answer } = await setUp();
    const [verdict] = await Promise.all([hook('claude-code', make(more), options, env), answer('Approve')]);
    expect(decisionOf(verdict)).toBe('allow');
  });

  it('has the card doubt a Deny while its prompt may have been answered', async () => {
    const { hook, answer } = await setUp();
    expect(decisionOf(await hook('claude-code', make(), KEYBOARD, ON_TERMINAL))).toBe('ask');
    expect((await answer('Deny')).text).toContain('the call runs anyway');
  });

  it('falls back on its prompt only with a key whose person may answer', async () => {
    const OWN_KEY = 'the-key-of-the-owners-laptop-0123456789';
    const CI_KEY = 'the-key-of-a-shared-runner-0123456789';
    const { hook, chat, owner } = await setUp(
      { agents: { ci: { keyEnv: 'CI_KEY' }, laptop: { keyEnv: 'OWN_KEY', by: 'telegram:5000000101' } } },
      { CI_KEY, OWN_KEY },
    );
    await chat.command(owner, { userId: owner }, 'away');
    expect(decisionOf(await hook('claude-code', make()))).toBe('ask');
    expect(decisionOf(await hook('claude-code', make(), [], { COUNTERSIGN_API_KEY: CI_KEY }))).toBe('deny');
    expect(decisionOf(await hook('claude-code', make(), [], { COUNTERSIGN_API_KEY: OWN_KEY }))).toBe('ask');
  });

  it('shows its prompt beside the card for a key whose person may answer, and for no other', async () => {
    const keys = { OWN_KEY: 'the-key-of-the-owners-laptop-0123456789', BOB_KEY: 'the-key-of-a-colleague-0123456789' };
    const agents = {
      laptop: { keyEnv: 'OWN_KEY', by: 'telegram:5000000101' },
      bob: { keyEnv: 'BOB_KEY', by: 'telegram:5000000102' },
    };
    const rules = [{ tool: 'Bash', action: 'ask', approvers: 'owners', askFrom: 'anyone' }];
    const { hook, card, answer, shows } = await setUp({ agents, rules }, keys);
    const as = (key, payload) => hook('claude-code', payload, KEYBOARD, { ...ON_TERMINAL, COUNTERSIGN_API_KEY: key });
    const call = make();
    expect(decisionOf(await as(keys.OWN_KEY, call))).toBe('ask');
    const open = await card();
    await as(keys.OWN_KEY, { ...call, hook_event_name: 'PostToolUse' });
    await shows(open, /Answered at the terminal · succeeded/);
    const [held] = await Promise.all([as(keys.BOB_KEY, make()), answer('Approve')]);
    expect(decisionOf(held)).toBe('allow');
  });

  it('has its prompt closed by a pause', async () => {
    const { hook, chat, owner } = await setUp();
    expect(decisionOf(await hook('claude-code', make(), KEYBOARD, ON_TERMINAL))).toBe('ask');
    const prompt = hook(
      'claude-code',
      make({ hook_event_name: 'PermissionRequest', tool_use_id: undefined }),
      KEYBOARD,
    );
    await chat.command(owner, { userId: owner }, 'pause');
    expect((await prompt).hookSpecificOutput.decision.behavior).toBe('deny');
  });

  it('closes the card of a hand-written PermissionRequest hook once the keyboard has run the call', async () => {
    const { hook, card, shows } = await setUp();
    const prompt = hook('claude-code', make({ hook_event_name: 'PermissionRequest', tool_use_id: undefined }));
    const open = await card();
    await hook('claude-code', make({ hook_event_name: 'PostToolUse' }));
    await shows(open, /Answered at the terminal · succeeded/);
    expect((await prompt).hookSpecificOutput.decision.behavior).toBe('deny');
  });

  it('withdraws the card of a call that it refuses without a prompt', async () => {
    const { hook, card, shows } = await setUp();
    await hook('claude-code', make(), KEYBOARD, ON_TERMINAL);
    const open = await card();
    await hook('claude-code', { session_id: 's1', hook_event_name: 'PostToolBatch' });
    await shows(open, /Cancelled/);
    expect(open.text).not.toContain('terminal');
  });

  it('starts no process after a batch while no prompt is open', async () => {
    const home = tempDir();
    await startCli(['hook', 'install', 'claude-code'], { cwd: home }).exited;
    const { command } = JSON.parse(readFileSync(join(home, '.claude/settings.json'), 'utf8')).hooks.PostToolBatch[0]
      .hooks[0];
    const shell = spawn('/bin/sh', ['-xc', command], { stdio: ['ignore', 'ignore', 'pipe'] });
    expect((await shell.stderr.toArray()).join('')).toMatch(/^\+ '?\['? -d .*\n\+ cat\n$/);
  });
});

describe.runIf(process.platform === 'linux')('Gemini CLI while the owner is away', () => {
  const call = gemini('run_shell_command', { command: 'make seed' });
  async function away() {
    const world = await setUp();
    await world.chat.command(world.owner, { userId: world.owner }, 'away');
    return world;
  }

  it('has a Yes at its prompt recorded', async () => {
    const { hook, hookOnTerminal, daemon } = await away();
    expect((await hookOnTerminal('gemini', call, KEYBOARD)).decision).toBe('ask');
    await hook('gemini', { ...call, hook_event_name: 'AfterTool' });
    expect((await daemon.api('GET', '/v1/approvals')).body.items).toMatchObject([{ outcome: 'succeeded' }]);
    expect((await daemon.cli(['audit'], { env: { COUNTERSIGN_DATA_DIR: daemon.dataDir } }).exited).stdout).toContain(
      'corrected',
    );
  });

  it.each(['-p go', '-yp go', 'go > log', 'go < /dev/null'])('is headless after `gemini %s`', async (words) => {
    const { hookOnTerminal } = await away();
    expect((await hookOnTerminal('gemini', call, KEYBOARD, words)).decision).toBe('deny');
  });
});

describe('a reply from chat continues', () => {
  it.runIf(process.platform === 'linux')('Codex on a terminal', async () => {
    const { hook, hookOnTerminal, answer, card, chat, owner } = await setUp();
    await Promise.all([hook('codex', codex('Bash', { command: 'make seed' })), answer('Approve')]);
    const stop = { session_id: 's1', cwd: '/shop', hook_event_name: 'Stop', last_assistant_message: 'Built.' };
    const verdict = hookOnTerminal('codex', stop);
    await chat.say(owner, { userId: owner }, 'Now test it', { replyTo: await card('Built.') });
    expect(await verdict).toEqual({ decision: 'block', reason: expect.stringContaining('Now test it') });
  });

  it.runIf(process.platform !== 'win32')('Cursor', async () => {
    const { hook, answer, card, chat, owner } = await setUp();
    await Promise.all([hook('cursor', cursor('beforeShellExecution', { command: 'make seed' })), answer('Approve')]);
    const stop = hook('cursor', cursor('stop', { status: 'completed' }));
    await chat.say(owner, { userId: owner }, 'Now test it', { replyTo: await card('has finished') });
    expect(await stop).toEqual({ followup_message: expect.stringContaining('Now test it') });
  });
});
