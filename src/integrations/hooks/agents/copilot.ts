import { join } from 'node:path';
import type { JsonObject } from '../../../base/types.ts';
import { homeDir } from '../../../client/local.ts';
import { fields, required, text, toolInput } from '../payload.ts';
import { lists, matchersFor, natureOf, reads, searches } from '../reads.ts';
import { type Agent, type HookEvent, LOCAL_SHELL, type Tools, type ToolUse } from '../types.ts';
import { preToolUseAnswer, readLifecycle, readUse } from './claude-format.ts';

const SEARCH = searches(['path', 'paths'], 'glob');
const LIST = lists('path', 'paths');
const TOOLS: Tools = {
  bash: 'bash',
  powershell: 'other',
  create: 'edit',
  edit: 'edit',
  str_replace_editor: 'edit',
  apply_patch: 'edit',
  view: reads('path'),
  grep: SEARCH,
  rg: SEARCH,
  glob: LIST,
};
// Under the event names of Claude Code's settings, Copilot uses Claude Code's tool names too.
const AS_CLAUDE: Tools = {
  ...TOOLS,
  Bash: LOCAL_SHELL,
  Write: 'edit',
  Edit: 'edit',
  Read: reads('path', 'file_path'),
  Grep: SEARCH,
  Glob: LIST,
};
// write_bash types into a running shell. An MCP tool is named after its server, with a hyphen or slash between.
const { guarded, reported } = matchersFor(TOOLS, 'write_bash', 'write_powershell', 'web_fetch', '.+[-/].+');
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
    const nature = natureOf(TOOLS, tool === 'str_replace_editor' && input.command === 'view' ? 'view' : tool);
    const use = { tool, input, ...nature, sessionId: required(payload, 'sessionId'), cwd, project: cwd };
    if (payload.error !== undefined) return { type: 'after', use, result: 'failed' };
    if (payload.toolResult === undefined) return { type: 'before', eventName: 'preToolUse', use };
    const { resultType, textResultForLlm } = fields(payload.toolResult);
    return resultType === 'success' ? worked(use, text(textResultForLlm)) : { type: 'after', use, result: 'failed' };
  },

  answer({ decision, reason }, payload) {
    if (decision === 'pass') return undefined;
    const permissionDecision = decision === 'allow' ? decision : 'deny';
    const asClaude = payload.hook_event_name !== undefined && preToolUseAnswer(permissionDecision, reason);
    return { permissionDecision, ...(decision !== 'allow' && { permissionDecisionReason: reason }), ...asClaude };
  },

  settings: {
    userFile: (env) => join(env.COPILOT_HOME || join(homeDir(env), '.copilot'), 'hooks', 'countersign.json'),
    projectFile: '.github/hooks/countersign.json',
    layout: 'flat',
    registrations: [
      { event: 'preToolUse', matcher: guarded, blocks: true },
      { event: 'postToolUse', matcher: reported },
      { event: 'postToolUseFailure', matcher: reported },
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
  const use = readUse(payload, AS_CLAUDE);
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
