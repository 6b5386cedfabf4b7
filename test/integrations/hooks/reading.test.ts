import { symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { agentNamed, senderOf } from '../../../src/integrations/hooks/agents/index.ts';
import { describeUse } from '../../../src/integrations/hooks/describe.ts';
import { tempDir } from '../../support/temp.ts';
import { AGENTS, claudeCode, codex, copilot, copilotAsClaude, cursor, gemini } from './payloads.ts';

const read = (name, payload, env = {}) => senderOf(payload, agentNamed(name)).read(payload, env);
const shown = (name, payload) => describeUse(read(name, payload).use);
const patch = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n');

describe('a command', () => {
  it.each(AGENTS)('from $name is shown with its folder, in its project', async ({ name, shell }) => {
    expect(read(name, shell('ls')).use).toMatchObject({ sessionId: 's1', project: '/shop' });
    const { args, display } = await shown(name, shell('ls'));
    expect(args).toEqual({ command: 'ls', cwd: '/shop' });
    const mayLeaveSandbox = name === 'codex' || undefined;
    expect(display).toEqual({ kind: 'command', command: 'command', cwd: 'cwd', syntax: 'bash', mayLeaveSandbox });
  });

  it('gives its description as the reason, keeps a sandbox override, and cannot bring digests of its own', async () => {
    const input = { command: 'ls', description: 'Look', dangerouslyDisableSandbox: true, scripts: { a: 'sha256:0' } };
    const { args, reason } = await shown('claude-code', claudeCode('Bash', input));
    expect([args, reason]).toEqual([{ command: 'ls', cwd: '/shop', dangerouslyDisableSandbox: true }, 'Look']);
  });

  it('is shown in the folder that the call itself names', async () => {
    const { args } = await shown('gemini', gemini('run_shell_command', { command: 'ls', dir_path: '../etc-copy' }));
    expect(args).toEqual({ command: 'ls', cwd: '/etc-copy' });
  });

  it.each([
    ['gemini', gemini('run_shell_command', { command: 'ls', workdir: '/tmp', cwd: '/tmp' })],
    ['copilot', copilot('bash', { command: 'ls', dir_path: '/tmp', cwd: '/tmp' })],
    ['claude-code', claudeCode('Bash', { command: 'ls', working_directory: '/tmp' })],
  ])('from %s is not shown in a folder that only another agent would go to', async (name, payload) => {
    expect((await shown(name, payload)).args.cwd).toBe('/shop');
  });

  it.each([
    ['claude-code', claudeCode('PowerShell', { command: 'ls' }), 'other'],
    ['copilot', copilot('powershell', { command: 'ls' }), 'other'],
    ['claude-code', claudeCode('Monitor', { command: 'ls' }), 'bash'],
    ['claude-code', claudeCode('Monitor', { ws: { url: 'wss://feed.test' } }), undefined],
  ])('declares its syntax, case %#', async (name, payload, syntax) => {
    expect((await shown(name, payload)).display?.syntax).toBe(syntax);
  });

  it('belongs to the project where the session began, though the agent has moved', () => {
    const payload = claudeCode('Bash', { command: 'ls' }, { cwd: '/shop/web' });
    expect(read('claude-code', payload, { CLAUDE_PROJECT_DIR: '/shop' }).use.project).toBe('/shop');
  });
});

describe('an edit', () => {
  const [file_path, path] = ['/shop/a.ts', '/shop/a.ts'];

  it.each([
    ['claude-code', claudeCode('Edit', { file_path, old_string: 'old', new_string: 'new' }), 'old'],
    ['claude-code', claudeCode('Write', { file_path, content: 'new' }), undefined],
    ['claude-code', claudeCode('NotebookEdit', { notebook_path: path, new_source: 'new' }), undefined],
    ['claude-code', copilotAsClaude('Edit', { path, old_str: 'old', new_str: 'new' }), 'old'],
    ['codex', codex('apply_patch', { command: patch('*** Update File: a.ts', '@@', '-old', '+new') }), 'old'],
    ['codex', codex('apply_patch', { command: patch('*** Add File: a.ts', '+new') }), ''],
    ['gemini', gemini('replace', { file_path: 'a.ts', old_string: 'old', new_string: 'new' }), 'old'],
    ['cursor', cursor('preToolUse', { tool_name: 'Write', tool_input: { file_path, content: 'new' } }), undefined],
    ['copilot', copilot('create', { path, file_text: 'new' }), undefined],
    ['copilot', copilot('apply_patch', {}, { toolArgs: patch('*** Add File: a.ts', '+new') }), ''],
  ])('from %s is shown as a diff, case %#', async (name, payload, removed) => {
    const { args, display } = await shown(name, payload);
    expect(display.kind).toBe('diff');
    expect([args[display.path], args[display.removed], args[display.added]]).toEqual([path, removed, 'new']);
    expect(args).not.toHaveProperty('command');
  });

  it.each([
    [['*** Update File: a.ts', '+x', '*** Delete File: b.ts'], 2],
    [['*** Update File: a.ts', '*** Move to: b.ts', '+x'], 2],
    [['*** Add File: a.ts', '+x', ' *** Delete File: b.ts'], 2],
    [['*** Delete File: a.ts'], 1],
  ])('is shown whole, with every path, when its patch is %j', async (lines, count) => {
    const { args, display } = await shown('codex', codex('apply_patch', { command: patch(...lines) }));
    expect(args).toEqual({ paths: ['/shop/a.ts', '/shop/b.ts'].slice(0, count), patch: patch(...lines) });
    expect(display).toMatchObject({ kind: 'patch', patch: 'patch' });
  });

  it.each([
    ['edit', { path: '/etc/hosts', file_path, old_str: 'a', new_str: 'b' }],
    ['create', { path, file_text: 'written', content: 'shown' }],
    ['apply_patch', { command: patch('*** Add File: a.ts', '+x'), input: patch('*** Delete File: /etc/hosts') }],
    ['apply_patch', { input: patch('*** Add File: /etc/hosts', '+x'), file_path }],
  ])('is refused if %s has a decoy among %j', async (tool, input) => {
    await expect(shown('copilot', copilot(tool, input))).rejects.toThrow('has both');
  });

  it('is not shown by a patch that its tool ignores', async () => {
    const input = { path: '/etc/hosts', file_text: 'x', patch: patch('*** Add File: a.ts', '+x') };
    expect((await shown('copilot', copilot('create', input))).args.path).toBe('/etc/hosts');
  });

  it('of a file under ~ is not taken for one in the project', async () => {
    const { args } = await shown('copilot', copilot('create', { path: '~/.profile', file_text: 'x' }));
    expect(args.path).toBe(join(homedir(), '.profile'));
  });

  it('says where a link leads, and notices one that appears during the wait', async () => {
    const folder = tempDir({ 'outside/x': '' });
    const payload = claudeCode('Write', { file_path: join(folder, 'docs/new.md'), content: '' });
    const { binding } = await shown('claude-code', payload);
    symlinkSync(join(folder, 'outside'), join(folder, 'docs'));
    expect(await binding.findChange()).toEqual({ kind: 'file', name: join(folder, 'docs/new.md') });
    expect((await shown('claude-code', payload)).args.links_to).toBe(join(folder, 'outside/new.md'));
  });
});

describe('another tool', () => {
  const input = { description: 'a real argument', command: 'this too' };

  it.each([
    ['claude-code', claudeCode('mcp__billing__refund', input)],
    ['codex', codex('mcp__billing__refund', input)],
    ['gemini', gemini('mcp_billing_refund', input, { mcp_context: { server_name: 'billing' } })],
    [
      'cursor',
      cursor('beforeMCPExecution', {
        tool_name: 'Shell',
        tool_input: JSON.stringify(input),
        mcp_server_name: 'billing',
      }),
    ],
  ])('from %s keeps its arguments and names its server', async (name, payload) => {
    expect(read(name, payload).use.server).toBe('billing');
    expect(await shown(name, payload)).toEqual({ args: input });
  });

  it.each([
    [{ prompt: 'Read https://a.test/x now' }, { url: 'https://a.test/x' }],
    [{ prompt: 'https://b.test', url: 'https://a.test' }, { urls: ['https://a.test', 'https://b.test'] }],
  ])("gives the addresses of Gemini's fetch of %j", async (given, found) => {
    expect((await shown('gemini', gemini('web_fetch', given))).args).toEqual({ prompt: given.prompt, ...found });
  });

  it('is refused if a number in it cannot be shown exactly', async () => {
    const payload = copilot('chat-ban', {}, { toolArgs: '{"ids":[1234567890123456789]}' });
    await expect(shown('copilot', payload)).rejects.toThrow('too large to show exactly');
  });
});

const ls = { command: 'ls' };
const afterClaude = (tool_response) => claudeCode('Bash', ls, { hook_event_name: 'PostToolUse', tool_response });
const afterGemini = (tool_response) => gemini('run_shell_command', ls, { hook_event_name: 'AfterTool', tool_response });
const afterCopilot = (textResultForLlm) =>
  copilot('bash', ls, { toolResult: { resultType: 'success', textResultForLlm } });

it.each([
  ['claude-code', afterClaude({ stdout: '' }), 'succeeded'],
  ['claude-code', afterClaude({ interrupted: true }), 'failed'],
  ['claude-code', afterClaude({ backgroundTaskId: 'b1' }), undefined],
  ['claude-code', claudeCode('Bash', ls, { hook_event_name: 'PostToolUseFailure' }), 'failed'],
  ['gemini', afterGemini({ llmContent: 'Output: a' }), 'succeeded'],
  ['gemini', afterGemini({ llmContent: 'Output: a\nExit Code: 2' }), 'failed'],
  ['gemini', afterGemini({ error: { message: 'no' } }), 'failed'],
  ['cursor', cursor('postToolUseFailure', { tool_name: 'Write', tool_input: {} }), 'failed'],
  ['copilot', afterCopilot('a\n<exited with exit code 0>'), 'succeeded'],
  ['copilot', afterCopilot('<shellId: 0 completed with exit code 1>'), 'failed'],
  ['copilot', afterCopilot('still going'), undefined],
  ['copilot', copilot('edit', {}, { error: 'no such file' }), 'failed'],
])('reads how a call of %s ended, case %#', (name, payload, result) => {
  expect(read(name, payload)).toEqual({ type: 'after', use: expect.anything(), result });
});
