import { join } from 'node:path';
import type { JsonObject } from '../../../base/types.ts';
import { type Env, homeDir } from '../../../client/local.ts';
import { fields } from '../payload.ts';
import { lists, matchersFor, reads, searches } from '../reads.ts';
import type { Agent, Tools, ToolUse } from '../types.ts';
import { commandHandler, permissionRequestAnswer, preToolUseAnswer, readLifecycle, readUse } from './claude-format.ts';
import { VS_CODE_TOOLS } from './vs-code.ts';

const TOOLS: Tools = {
  Bash: 'bash',
  Monitor: 'bash',
  PowerShell: 'other',
  Write: 'edit',
  Edit: 'edit',
  MultiEdit: 'edit',
  NotebookEdit: 'edit',
  Read: reads('file_path'),
  Grep: searches(['path'], 'glob'),
  Glob: lists('path'),
};
/** Tools that publish, schedule or discard, each with the test for a call that does none of that. */
const CHANGES_NOTHING = new Map<string, (input: JsonObject) => boolean>([
  ['Artifact', ({ action, out_dir }) => !out_dir && /^(list(_\w+)?|read|status|(un)?watch)$/.test(String(action))],
  ['Projects', ({ method }) => /^project_(info|read|search|memory_list|memory_read)$/.test(String(method))],
  ['RemoteTrigger', ({ action }) => /^(list|get|list_runs|get_run_log)$/.test(String(action))],
  ['CronCreate', () => false],
  ['ExitWorktree', ({ discard_changes }) => !discard_changes],
]);
const { guarded, reported } = matchersFor(TOOLS, ...CHANGES_NOTHING.keys(), 'WebFetch', 'mcp__.*');
const SKILL_COMMAND = 'PreSkillShellCommand';

export const claudeCode: Agent = {
  name: 'claude-code',
  title: 'Claude Code',
  defaultTimeoutSec: 600,
  reportsResults: true,

  read(payload, env) {
    const eventName = payload.hook_event_name;
    if (eventName === 'PreToolUse' || eventName === 'PermissionRequest' || eventName === SKILL_COMMAND) {
      const use = useOf(payload, env);
      return CHANGES_NOTHING.get(use.tool)?.(use.input) ? { type: 'other' } : { type: 'before', eventName, use };
    }
    if (eventName === 'PostToolUseFailure') return { type: 'after', use: useOf(payload, env), result: 'failed' };
    if (eventName !== 'PostToolUse') return readLifecycle(payload);
    const use = useOf(payload, env);
    const { interrupted, backgroundTaskId } = fields(payload.tool_response);
    const isRunning = use.tool === 'Monitor' || use.input.run_in_background === true || backgroundTaskId;
    return { type: 'after', use, result: isRunning ? undefined : interrupted ? 'failed' : 'succeeded' };
  },

  answer(response, payload) {
    if (response.decision === 'pass') return undefined;
    if (payload.hook_event_name === SKILL_COMMAND) {
      // It has no prompt to fall back on.
      return preToolUseAnswer(response.decision === 'allow' ? 'allow' : 'deny', response.reason, SKILL_COMMAND);
    }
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
    // Versions that lack an event complain about settings that name it, so Interrupt, which guards nothing, is left out.
    registrations: [
      { event: 'PreToolUse', matcher: guarded, blocks: true },
      { event: SKILL_COMMAND, blocks: true },
      { event: 'PostToolUse', matcher: reported },
      { event: 'PostToolUseFailure', matcher: reported },
      { event: 'SessionEnd' },
    ],
    handler: commandHandler,
    timeoutSecOf: (handler) => handler.timeout,
    failClosed: { onFailure: 'block' },
    nextStep: 'These hooks are for Claude Code 2.1.332 or later. Check them there with /hooks.',
  },
};

function useOf(payload: JsonObject, env: Env): ToolUse {
  const use = readUse(payload, { ...VS_CODE_TOOLS, ...TOOLS }, env.CLAUDE_PROJECT_DIR);
  // Monitor watches either a command or a WebSocket.
  return use.tool === 'Monitor' && use.input.command === undefined ? { ...use, kind: undefined } : use;
}
