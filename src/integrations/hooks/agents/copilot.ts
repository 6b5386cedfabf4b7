import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../../base/errors.ts';
import type { JsonObject } from '../../../base/types.ts';
import { homeDir } from '../../../client/local.ts';
import { fields, required, text, toolInput } from '../payload.ts';
import { lists, matchersFor, natureOf, reads, searches } from '../reads.ts';
import { type Agent, type HookEvent, LOCAL_SHELL, type Tools, type ToolUse, type Turn } from '../types.ts';
import { blockStop, preToolUseAnswer, readLifecycle, readTurn, readUse } from './claude-format.ts';
import { isInteractive, PROMPT_OPTION } from './process.ts';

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
const TRANSCRIPT_LOOKS = 30;
const TRANSCRIPT_LOOK_EVERY_MS = 100;

export const copilot: Agent = {
  name: 'copilot',
  title: 'Copilot CLI',
  defaultTimeoutSec: 30,
  reportsResults: true,

  read(payload) {
    const turn = payload.sessionId !== undefined && turnOf(payload);
    if (turn) return readTurn(payload, turn);
    // It runs this hook of Claude Code's too, for calls that have passed the one before.
    if (payload.hook_event_name === 'PermissionRequest' || payload.hookName === 'permissionRequest')
      return { type: 'other' };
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

  // It shows a prompt only after the hook has answered.
  ownPrompt: (_payload, _env, keyboard) => (keyboard ? 'instead-if-attended' : undefined),
  isAttended: () => isInteractive(PROMPT_OPTION),
  goOn: blockStop,
  replyLimit: { count: 8, between: 'prompts' },

  answer({ decision, reason }, payload) {
    if (decision === 'pass') return undefined;
    const permissionDecision = decision === 'absent' ? 'ask' : decision;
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
      { event: 'userPromptSubmitted' },
      { event: 'notification', matcher: 'permission_prompt|elicitation_dialog' },
      { event: 'agentStop', waits: true },
      { event: 'errorOccurred' },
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

function turnOf({
  toolName,
  prompt,
  stopReason,
  transcriptPath,
  timestamp,
  notification_type,
  message,
  error,
}: JsonObject): Turn | undefined {
  if (toolName !== undefined) return undefined;
  if (prompt !== undefined) return { event: 'typed', text: text(prompt) };
  if (notification_type !== undefined) return { event: 'stuck', text: text(message) };
  if (error !== undefined && stopReason === undefined) return { event: 'failed', text: text(fields(error).message) };
  if (stopReason === undefined) return undefined;
  const transcript = String(transcriptPath);
  const interruption = { transcript, mark: '{"type":"abort"' };
  return { event: 'finished', text: lastWords(transcript, `"timestamp":${timestamp}`), canGoOn: true, interruption };
}

/** Only its transcript has them, which is written late. It is whole once it records this very event, by `mark`. */
function lastWords(transcript: string, mark: string): string | undefined {
  const read = (): string => attempt(() => readFileSync(transcript, 'utf8')) ?? '';
  let events = read();
  for (let look = 0; look < TRANSCRIPT_LOOKS && !events.includes(mark); look++) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, TRANSCRIPT_LOOK_EVERY_MS);
    events = read();
  }
  const last = events.split('\n').findLast((event) => event.startsWith('{"type":"assistant.message"'));
  return attempt(() => text(JSON.parse(last ?? '').data.content));
}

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
