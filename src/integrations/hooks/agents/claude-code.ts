import { join } from 'node:path';
import type { JsonObject } from '../../../base/types.ts';
import { type Env, homeDir } from '../../../client/local.ts';
import { sessionOf } from '../describe.ts';
import { fields, required, text } from '../payload.ts';
import { lists, matchersFor, reads, searches } from '../reads.ts';
import type { Agent, Tools, ToolUse, Turn } from '../types.ts';
import {
  blockStop,
  commandHandler,
  permissionRequestAnswer,
  preToolUseAnswer,
  promptOrStop,
  readLifecycle,
  readTurn,
  readUse,
} from './claude-format.ts';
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
const DIALOGS: Tools = { AskUserQuestion: 'questions', ExitPlanMode: 'plan' };
const DIALOG_MATCHER = `^(${Object.keys(DIALOGS).join('|')})$`;
/** The modes in which `ask` is known to show a prompt that a hook can answer. */
const PROMPTING_MODES = ['default', 'acceptEdits', 'auto', 'dontAsk', 'plan'];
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
      // A dialog is answered once it is open.
      if (Object.hasOwn(DIALOGS, use.tool) && eventName !== 'PermissionRequest') return { type: 'other' };
      return CHANGES_NOTHING.get(use.tool)?.(use.input) ? { type: 'other' } : { type: 'before', eventName, use };
    }
    if (eventName === 'PostToolBatch') {
      const id = text(payload.agent_id);
      const session = sessionOf({ sessionId: required(payload, 'session_id'), subAgent: id ? { id } : undefined });
      return { type: 'batch-ended', session };
    }
    const turn = turnOf(payload);
    if (turn) return readTurn(payload, turn, env.CLAUDE_PROJECT_DIR);
    if (eventName !== 'PostToolUse' && eventName !== 'PostToolUseFailure') return readLifecycle(payload);
    const use = useOf(payload, env);
    const durationMs = typeof payload.duration_ms === 'number' ? payload.duration_ms : undefined;
    if (eventName === 'PostToolUseFailure') return { type: 'after', use, result: 'failed', durationMs };
    const { interrupted, backgroundTaskId } = fields(payload.tool_response);
    const isRunning = use.tool === 'Monitor' || use.input.run_in_background === true || backgroundTaskId;
    return { type: 'after', use, result: isRunning ? undefined : interrupted ? 'failed' : 'succeeded', durationMs };
  },

  ownPrompt({ hook_event_name: event, permission_mode: mode, tool_name: tool }, env, keyboard) {
    if (event === 'PermissionRequest') return keyboard && tool !== 'ExitPlanMode' ? 'open-if-ours' : 'open';
    if (event !== 'PreToolUse') return undefined;
    return keyboard && isAttended(env) && PROMPTING_MODES.includes(String(mode)) ? 'beside' : 'instead';
  },
  isAttended,
  goOn: blockStop,
  replyLimit: { count: 8, between: 'calls' },

  answer(response, payload) {
    if (response.decision === 'pass') return undefined;
    if (payload.hook_event_name === SKILL_COMMAND) {
      return preToolUseAnswer(response.decision === 'allow' ? 'allow' : 'deny', response.reason, SKILL_COMMAND);
    }
    if (payload.hook_event_name === 'PermissionRequest') {
      // The terminal's own dialog is open already.
      if (response.decision === 'absent') return undefined;
      // Without its input, a dialog is not answered.
      const isDialog = Object.hasOwn(DIALOGS, String(payload.tool_name));
      const input = { ...fields(payload.tool_input), ...(response.answers && { answers: response.answers }) };
      return permissionRequestAnswer(response, isDialog ? input : undefined);
    }
    return preToolUseAnswer(response.decision === 'absent' ? 'ask' : response.decision, response.reason);
  },

  settings: {
    userFile: (env) => join(env.CLAUDE_CONFIG_DIR || join(homeDir(env), '.claude'), 'settings.json'),
    projectFile: '.claude/settings.json',
    layout: 'grouped',
    registrations: [
      { event: 'PreToolUse', matcher: guarded, blocks: true },
      { event: SKILL_COMMAND, blocks: true },
      {
        event: 'PermissionRequest',
        matcher: DIALOG_MATCHER,
        keyboardMatcher: `${guarded}|${DIALOG_MATCHER}`,
        waits: true,
      },
      ...['PostToolUse', 'PostToolUseFailure'].flatMap((event) => [
        { event, matcher: `${reported}|${DIALOG_MATCHER}` },
        { event, matcher: '^(Read|Grep|Glob)$', followsPrompts: true },
      ]),
      { event: 'PostToolBatch', followsPrompts: true },
      { event: 'UserPromptSubmit' },
      { event: 'Notification', matcher: 'permission_prompt|elicitation_dialog' },
      { event: 'Stop', waits: true },
      { event: 'StopFailure' },
      { event: 'Interrupt' },
      { event: 'SessionEnd' },
    ],
    handler: commandHandler,
    timeoutSecOf: (handler) => handler.timeout,
    failClosed: { onFailure: 'block' },
    nextStep: 'These hooks are for Claude Code 2.1.332 or later. Check them there with /hooks.',
  },
};

function isAttended(env: Env): boolean {
  return env.CLAUDE_CODE_ENTRYPOINT === 'cli' && env.CLAUDE_CODE_SESSION_ATTENDED !== '0';
}

function turnOf(payload: JsonObject): Turn | undefined {
  const { hook_event_name: event, last_assistant_message, error, message, notification_type } = payload;
  if (event === 'StopFailure') return { event: 'failed', text: text(last_assistant_message) ?? text(error) };
  const isStuck = notification_type === 'permission_prompt' || notification_type === 'elicitation_dialog';
  return isStuck ? { event: 'stuck', text: text(message) } : promptOrStop(payload);
}

function useOf(payload: JsonObject, env: Env): ToolUse {
  const use = readUse(payload, { ...VS_CODE_TOOLS, ...TOOLS, ...DIALOGS }, env.CLAUDE_PROJECT_DIR);
  // Monitor watches either a command or a WebSocket.
  return use.tool === 'Monitor' && use.input.command === undefined ? { ...use, kind: undefined } : use;
}
