import { join } from 'node:path';
import type { JsonObject } from '../../../base/types.ts';
import { homeDir } from '../../../client/local.ts';
import { fields, required, text, toolInput } from '../payload.ts';
import { type Agent, type HookEvent, LOCAL_SHELL, type ToolUse } from '../types.ts';
import { preToolUseAnswer, readLifecycle, readUse } from './claude-format.ts';

const KINDS = new Map<string, ToolUse['kind']>([
  ['bash', 'bash'],
  ['powershell', 'other'],
  ['create', 'edit'],
  ['edit', 'edit'],
  ['str_replace_editor', 'edit'],
  ['apply_patch', 'edit'],
]);
// Under the event names of Claude Code's settings, Copilot uses Claude Code's tool names too.
const CLAUDE_KINDS = new Map<string, ToolUse['kind']>([
  ['Bash', LOCAL_SHELL],
  ['Write', 'edit'],
  ['Edit', 'edit'],
]);
// write_bash types into a running shell. An MCP tool is named after its server, with a hyphen or slash between.
const GUARDED = `${[...KINDS.keys()].join('|')}|write_bash|write_powershell|web_fetch|.+[-/].+`;
// The last line of a finished command's output.
const EXIT_NOTE = /exit code (-?\d+)>\s*$/;

export const copilot: Agent = {
  name: 'copilot',
  title: 'Copilot CLI',
  defaultTimeoutSec: 30,
  reportsResults: true,

  read(payload) {
    if (payload.hook_event_name !== undefined) return readClaudeFormat(payload);
    // Its own format names no event.
    if (payload.toolName === undefined && payload.reason !== undefined) {
      return { type: 'stopped', sessionId: required(payload, 'sessionId') };
    }
    const tool = required(payload, 'toolName');
    const cwd = required(payload, 'cwd');
    const input = toolInput(payload, 'toolArgs');
    const use = { tool, input, kind: KINDS.get(tool), sessionId: required(payload, 'sessionId'), cwd, project: cwd };
    if (payload.error !== undefined) return { type: 'after', use, result: 'failed' };
    if (payload.toolResult === undefined) return { type: 'before', eventName: 'preToolUse', use };
    const { resultType, textResultForLlm } = fields(payload.toolResult);
    return resultType === 'success' ? worked(use, text(textResultForLlm)) : { type: 'after', use, result: 'failed' };
  },

  answer({ decision, reason }, payload) {
    const permissionDecision = decision === 'allow' ? decision : 'deny';
    const asClaude = payload.hook_event_name !== undefined && preToolUseAnswer(permissionDecision, reason);
    return { permissionDecision, ...(decision !== 'allow' && { permissionDecisionReason: reason }), ...asClaude };
  },

  settings: {
    userFile: (env) => join(env.COPILOT_HOME || join(homeDir(env), '.copilot'), 'hooks', 'countersign.json'),
    projectFile: '.github/hooks/countersign.json',
    layout: 'flat',
    registrations: [
      { event: 'preToolUse', matcher: GUARDED, blocks: true },
      { event: 'postToolUse', matcher: GUARDED },
      { event: 'postToolUseFailure', matcher: GUARDED },
      { event: 'sessionEnd' },
    ],
    handler: (command, timeoutSec) => ({
      type: 'command',
      [process.platform === 'win32' ? 'powershell' : 'bash']: command,
      timeoutSec,
    }),
    timeoutSecOf: (handler) => handler.timeoutSec ?? handler.timeout,
    nextStep: 'Start a new Copilot CLI session to load the hooks.',
  },
};

function readClaudeFormat(payload: JsonObject): HookEvent {
  const eventName = payload.hook_event_name;
  if (eventName !== 'PreToolUse' && eventName !== 'PostToolUse' && eventName !== 'PostToolUseFailure')
    return readLifecycle(payload);
  const use = readUse(payload, CLAUDE_KINDS);
  if (eventName === 'PreToolUse') return { type: 'before', eventName, use };
  if (eventName === 'PostToolUseFailure') return { type: 'after', use, result: 'failed' };
  return worked(use, text(fields(payload.tool_result).text_result_for_llm));
}

/** A shell tool has worked even if its command failed, or is still running. */
function worked(use: ToolUse, output = ''): HookEvent {
  if (use.kind !== 'bash' && use.kind !== 'other') return { type: 'after', use, result: 'succeeded' };
  const code = EXIT_NOTE.exec(output.slice(-200))?.[1];
  return { type: 'after', use, result: code === undefined ? undefined : code === '0' ? 'succeeded' : 'failed' };
}
