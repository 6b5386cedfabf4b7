import { join } from 'node:path';
import type { JsonObject } from '../../../base/types.ts';
import { type Env, homeDir } from '../../../client/local.ts';
import { fields } from '../payload.ts';
import type { Agent, ToolUse } from '../types.ts';
import { commandHandler, permissionRequestAnswer, preToolUseAnswer, readLifecycle, readUse } from './claude-format.ts';

const KINDS = new Map<string, ToolUse['kind']>([
  ['Bash', 'bash'],
  ['Monitor', 'bash'],
  ['PowerShell', 'other'],
  ['Write', 'edit'],
  ['Edit', 'edit'],
  ['MultiEdit', 'edit'],
  ['NotebookEdit', 'edit'],
]);
const GUARDED = `^(${[...KINDS.keys()].join('|')}|WebFetch|mcp__.*)$`;

export const claudeCode: Agent = {
  name: 'claude-code',
  title: 'Claude Code',
  defaultTimeoutSec: 600,
  reportsResults: true,

  read(payload, env) {
    const eventName = payload.hook_event_name;
    if (eventName === 'PreToolUse' || eventName === 'PermissionRequest')
      return { type: 'before', eventName, use: useOf(payload, env) };
    if (eventName === 'PostToolUseFailure') return { type: 'after', use: useOf(payload, env), result: 'failed' };
    if (eventName !== 'PostToolUse') return readLifecycle(payload);
    const use = useOf(payload, env);
    const { interrupted, backgroundTaskId } = fields(payload.tool_response);
    const isRunning = use.tool === 'Monitor' || use.input.run_in_background === true || backgroundTaskId;
    return { type: 'after', use, result: isRunning ? undefined : interrupted ? 'failed' : 'succeeded' };
  },

  answer(response, payload) {
    if (payload.hook_event_name === 'PermissionRequest') {
      // The terminal's own dialog is open already.
      return response.decision === 'absent' ? undefined : permissionRequestAnswer(response);
    }
    if (response.decision !== 'absent') return preToolUseAnswer(response.decision, response.reason);
    return preToolUseAnswer('ask', 'countersign could not reach an owner in chat, so the decision is yours.');
  },

  settings: {
    userFile: (env) => join(env.CLAUDE_CONFIG_DIR || join(homeDir(env), '.claude'), 'settings.json'),
    projectFile: '.claude/settings.json',
    layout: 'grouped',
    // Not Interrupt: versions that lack an event complain about settings that name it.
    registrations: [
      { event: 'PreToolUse', matcher: GUARDED, blocks: true },
      { event: 'PostToolUse', matcher: GUARDED },
      { event: 'PostToolUseFailure', matcher: GUARDED },
      { event: 'SessionEnd' },
    ],
    handler: commandHandler,
    timeoutSecOf: (handler) => handler.timeout,
    failClosed: { onFailure: 'block' },
    nextStep: 'Claude Code 2.1.295 or later also blocks a call whose hook times out. Check the hook there with /hooks.',
  },
};

function useOf(payload: JsonObject, env: Env): ToolUse {
  const use = readUse(payload, KINDS, env.CLAUDE_PROJECT_DIR);
  // Monitor watches either a command or a WebSocket.
  return use.tool === 'Monitor' && use.input.command === undefined ? { ...use, kind: undefined } : use;
}
