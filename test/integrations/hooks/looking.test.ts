import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { agentNamed, senderOf } from '../../../src/integrations/hooks/agents/index.ts';
import { checkoutFor, describeUse } from '../../../src/integrations/hooks/describe.ts';
import { findTasks } from '../../../src/integrations/tasks.ts';
import { startWithOwner } from '../../support/owner.ts';
import { tempDir } from '../../support/temp.ts';
import { answerOf, claudeCode, codex, copilot, copilotAsClaude, cursor, feed, gemini } from './payloads.ts';

const read = (name, payload) => senderOf(payload, agentNamed(name)).read(payload, {});
const shown = (name, payload) => describeUse(read(name, payload).use);
const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });
const PATCH = '*** Begin Patch\n*** Add File: a\n+x\n*** Add File: b\n+y\n*** End Patch';

describe('the project', () => {
  it("is the repository's root, for its worktrees too, and not for a folder that only claims to be one", async () => {
    const folder = tempDir({ 'shop/web/a': '', 'fake/a': '' });
    const [shop, fix, fake] = ['shop', 'fix', 'fake'].map((name) => join(folder, name));
    const git = (line) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@t', ...line.split(' ')], { cwd: shop });
    for (const line of ['init -q', 'commit -q --allow-empty -m a', 'worktree add -q ../fix']) git(line);
    writeFileSync(join(fake, '.git'), readFileSync(join(fix, '.git')));
    const inFolder = (cwd) => codex('Bash', { command: 'ls' }, { cwd });
    const projects = [join(shop, 'web'), fix, fake].map((cwd) => checkoutFor(read('codex', inFolder(cwd)).use).project);
    expect(projects).toEqual([shop, shop, fake]);
    expect(await shown('codex', inFolder(fix))).toMatchObject({
      args: { worktree: fix },
      display: { worktree: 'worktree' },
    });
  });

  it('is where a Codex session began, wherever its command runs', () => {
    const folder = tempDir({ 't.jsonl': JSON.stringify({ type: 'session_meta', payload: { cwd: '/code/shop' } }) });
    const payload = codex('Bash', { command: 'ls' }, { cwd: '/code', transcript_path: join(folder, 't.jsonl') });
    expect(read('codex', payload).use.project).toBe('/code/shop');
  });

  it("is the one of Cursor's roots that holds the file", () => {
    const edit = {
      tool_name: 'Write',
      tool_input: { file_path: '/api/a', content: '' },
      workspace_roots: ['/shop', '/api'],
    };
    expect(read('cursor', cursor('preToolUse', edit)).use.project).toBe('/api');
  });
});

describe('what a door vouches for', () => {
  const FILES = {
    'package.json': `\uFEFF${manifest({ pretest: 'a', test: 'run-s "lint:*"', 'lint:js': 'b', ship: 'c', postinstall: 'd' }, { workspaces: ['apps/*'] })}`,
    'apps/web/package.json': manifest({ test: 'e', dev: 'f' }),
    'apps/web/src/a': '',
  };

  it.each([
    ['npm t', { '.': ['pretest', 'test', 'lint:js'] }],
    ['npm ci', { '.': ['postinstall'] }],
    ['cd apps/web/src && pnpm dev', { '.': [], 'apps/web': ['dev'] }],
    ['sh -c "npm --prefix=x run ship"', { '.': ['ship'] }],
    ['npm run dev -w web', { '.': [], 'apps/web': ['dev'] }],
    ['go test', {}],
  ])('has the tasks of %s', (line, names) => {
    const tasks = Object.entries(findTasks(line, tempDir(FILES)) ?? {});
    expect(Object.fromEntries(tasks.map(([folder, bodies]) => [folder, Object.keys(bodies)]))).toEqual(names);
  });

  it('cannot come from the model, is bound, and is not looked up for another machine', async () => {
    const cwd = tempDir(FILES);
    symlinkSync('/etc/not-there', join(cwd, 'out'));
    const input = { command: 'npm run ship > out', tasks: {}, links: {}, worktree: '/', home: '/' };
    const { args, binding } = await shown('claude-code', claudeCode('Bash', input, { cwd }));
    const links = { [join(cwd, 'out')]: '/etc/not-there' };
    expect(args).toEqual({ command: input.command, cwd, tasks: { '.': { ship: 'c' } }, links });
    expect(await binding.findChange()).toBeUndefined();
    writeFileSync(join(cwd, 'package.json'), manifest({ ship: 'git push' }));
    expect(await binding.findChange()).toEqual({ kind: 'file', name: 'package.json' });
    const remote = await shown('codex', codex('Bash', input, { cwd, tool_target_is_remote: true }));
    expect(remote.args).toEqual({ command: input.command, cwd });
  });
});

it("reads Copilot's patch through Claude Code's settings as a patch", async () => {
  expect((await shown('claude-code', copilotAsClaude('Edit', PATCH))).args.paths).toEqual(['/shop/a', '/shop/b']);
});

it.each([
  ['Artifact', { action: 'list' }, { file_path: 'a.html' }],
  ['Projects', { method: 'project_read' }, { method: 'project_delete' }],
  ['RemoteTrigger', { action: 'get' }, { action: 'run' }],
  ['ExitWorktree', { action: 'remove' }, { action: 'remove', discard_changes: true }],
])('guards %s where it changes something', (tool, ...inputs) => {
  expect(inputs.map((input) => read('claude-code', claudeCode(tool, input)).type)).toEqual(['other', 'before']);
});

describe('with a daemon', { timeout: 20_000 }, () => {
  async function setUp(rules) {
    const world = await startWithOwner({ rules });
    const env = { COUNTERSIGN_DATA_DIR: world.daemon.dataDir };
    const hook = (name, payload) => answerOf(feed(world.daemon.cli(['hook', name], { env }), payload));
    return { ...world, hook, stored: async () => (await world.daemon.api('GET', '/v1/approvals')).body.items };
  }
  const decisionOf = (answer) => answer?.hookSpecificOutput.permissionDecision;

  it('leaves a harmless read to the agent and stores nothing, but asks for a secret and obeys a deny', async () => {
    const { hook, stored, answer } = await setUp([{ tool: 'Read', args: { file_path: '*.csv' }, action: 'deny' }]);
    const answers = await Promise.all([
      hook('claude-code', claudeCode('Grep', { pattern: 'tax' })),
      hook('claude-code', claudeCode('read_file', { filePath: '/shop/a.ts' })),
      hook('copilot', copilot('view', { path: '/shop/.env.example' })),
      hook('gemini', gemini('read_many_files', { include: ['a.ts', 'src/**/*.ts'] })),
      hook('cursor', cursor('preToolUse', { tool_name: 'Read', tool_input: { file_path: '/shop/a.ts' } })),
      hook('codex', codex('Bash', { command: 'git push' }, { review_only: true })),
    ]);
    expect(answers).toEqual([undefined, undefined, undefined, {}, { permission: 'allow' }, undefined]);
    expect(await stored()).toEqual([]);

    expect(decisionOf(await hook('claude-code', claudeCode('Read', { file_path: '/shop/a.csv' })))).toBe('deny');
    const secret = hook('gemini', gemini('read_many_files', { include: ['a.ts', '.env'] }));
    await answer('Deny', '.env');
    expect(await secret).toMatchObject({ decision: 'deny' });
  });

  it("lifts no limit of plan mode, and judges a skill's command", async () => {
    const { hook } = await setUp([
      { tool: 'Write', action: 'allow' },
      { command: 'git push', action: 'deny' },
    ]);
    const write = (permission_mode) => claudeCode('Write', { file_path: '/shop/a', content: '' }, { permission_mode });
    expect(decisionOf(await hook('claude-code', write('default')))).toBe('allow');
    expect(await hook('claude-code', write('plan'))).toBeUndefined();
    const skill = claudeCode('Bash', { command: 'git push' }, { hook_event_name: 'PreSkillShellCommand' });
    expect((await hook('claude-code', skill)).hookSpecificOutput).toMatchObject({
      hookEventName: 'PreSkillShellCommand',
      permissionDecision: 'deny',
    });
  });

  it("needs one card for Codex's patch in a shell line", async () => {
    const { hook, stored, answer } = await setUp([]);
    const line = codex('Bash', { command: `apply_patch <<'EOF'\n${PATCH}\nEOF\n` });
    await Promise.all([hook('codex', line), answer('Approve')]);
    const inner = codex(
      'apply_patch',
      { command: PATCH },
      { parent_tool_use_id: line.tool_use_id, workspace_cwd: '/shop' },
    );
    expect(await hook('codex', inner)).toBeUndefined();
    expect(await stored()).toHaveLength(1);
  });
});
