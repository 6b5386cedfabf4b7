import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { guardHooks } from '../../../src/integrations/frameworks/claude-agent-sdk.ts';
import { tempDir } from '../../support/temp.ts';
import { adapterContract } from './contract.ts';
import { openDesk } from './desk.ts';

/** Calls the hook as the SDK does. */
async function preToolUse(hooks, fields, signal = new AbortController().signal) {
  const input = {
    hook_event_name: 'PreToolUse',
    session_id: 's1',
    transcript_path: '/t.jsonl',
    cwd: '/',
    tool_use_id: 'toolu_01Vd3kQ9xLm2Tz8RwY',
    ...fields,
  };
  const { hookSpecificOutput } = await hooks.PreToolUse[0].hooks[0](input, input.tool_use_id, { signal });
  expect(hookSpecificOutput.hookEventName).toBe('PreToolUse');
  const {
    permissionDecision: decision,
    permissionDecisionReason: reason,
    updatedInput,
    additionalContext,
  } = hookSpecificOutput;
  return { decision, reason, updatedInput, additionalContext };
}

const bash = (command, cwd = '/') => ({ tool_name: 'Bash', tool_input: { command, description: 'Ships it' }, cwd });

adapterContract(
  async (guardian, { call, execute, conversation, options, signal }) => {
    const fields = { session_id: conversation, tool_name: call.name, tool_input: call.args, tool_use_id: call.id };
    const {
      decision,
      reason,
      updatedInput = call.args,
      additionalContext = '',
    } = await preToolUse(guardHooks(guardian, options), fields, signal);
    return decision === 'allow' ? additionalContext + execute(updatedInput) : reason;
  },
  { runsTheTool: false },
);

it("shows a sub-agent's command with its folder, its reason and who asks", async () => {
  const [desk, cwd] = [await openDesk(), tempDir()];
  const answered = preToolUse(guardHooks(desk.library), {
    ...bash('git push', cwd),
    agent_id: 'a1',
    agent_type: 'Releaser',
  });
  const card = await desk.approve();
  expect(card).toMatchObject({
    facts: { command: 'git push', cwd },
    reason: 'Ships it',
    chain: [{ title: 'Releaser' }],
  });
  expect((await answered).decision).toBe('allow');
});

it('denies a command whose script was edited while the card waited', async () => {
  const [desk, cwd] = [await openDesk(), tempDir()];
  writeFileSync(join(cwd, 'deploy.sh'), 'echo one');
  const answered = preToolUse(guardHooks(desk.client), bash('sh deploy.sh', cwd));
  await desk.card();
  writeFileSync(join(cwd, 'deploy.sh'), 'echo other');
  await desk.approve();
  expect(await answered).toEqual({ decision: 'deny', reason: expect.stringMatching(/deploy\.sh changed/) });
  expect((await desk.client.list()).items).toMatchObject([{ outcome: 'never-ran' }]);
});

it.each([
  ['no tool', {}],
  ['a command that is not text', bash(['git'])],
  ['another event', { ...bash('git push'), hook_event_name: 'PostToolUse' }],
])('denies, and does not throw, for an input with %s', async (_, fields) => {
  const desk = await openDesk({ rules: [{ tool: '*', action: 'allow' }] });
  expect(await preToolUse(guardHooks(desk.client), fields)).toEqual({
    decision: 'deny',
    reason: expect.stringMatching(/did not run/),
  });
});

it('fails closed, and leaves the agent’s own notes alone unless told', () => {
  const [{ matcher, onFailure }] = guardHooks({}).PreToolUse;
  expect(
    ['Bash', 'Edit', 'mcp__db__query', 'Read', 'TodoWrite'].filter((name) => !new RegExp(matcher).test(name)),
  ).toEqual(['TodoWrite']);
  expect([onFailure, guardHooks({}, {}, { matcher: '.*' }).PreToolUse[0].matcher]).toEqual(['block', '.*']);
});

it('runs the example', async () => {
  const desk = await openDesk();
  desk.becomeDefault();
  const { options } = await import('../../../examples/claude-agent-sdk.ts');
  const answered = preToolUse(options.hooks, bash('git push'));
  expect((await desk.approve()).title).toBe('Release assistant');
  expect((await answered).decision).toBe('allow');
});

it.each([
  [
    'git push origin fix',
    { decision: 'allow', updatedInput: { command: 'git push origin fix', description: 'Ships it' } },
  ],
  ['sh release.sh', { decision: 'deny', reason: expect.stringContaining('other files or scripts') }],
])('hands on a command edited to `%s` only if the card showed all that it runs', async (command, expected) => {
  const [desk, cwd] = [await openDesk({ rules: [{ tool: 'Bash', action: 'ask', editable: ['command'] }] }), tempDir()];
  writeFileSync(join(cwd, 'release.sh'), 'npm publish');
  const answered = preToolUse(guardHooks(desk.library), bash('git push', cwd));
  await desk.edit(await desk.card(), 'command', command);
  await desk.approve(1);
  expect(await answered).toMatchObject(expected);
});

it('measures a call for its card, and refuses it if more would be lost by the tap', async () => {
  const [desk, cwd] = [await openDesk(), tempDir({ 'old/a': '' })];
  const answered = preToolUse(guardHooks(desk.library), bash('rm -r old', cwd));
  expect((await desk.card()).preview).toMatchObject([{ kind: 'delete', count: 1 }]);
  writeFileSync(join(cwd, 'old/b'), '');
  await desk.approve();
  expect(await answered).toMatchObject({ decision: 'deny', reason: expect.stringContaining('lost for good grew') });
});
