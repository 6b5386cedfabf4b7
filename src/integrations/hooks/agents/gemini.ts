import { join } from 'node:path';
import type { JsonObject } from '../../../base/types.ts';
import { type Env, homeDir } from '../../../client/local.ts';
import { fields, text } from '../payload.ts';
import { lists, matchersFor, reads, searches } from '../reads.ts';
import { type Agent, LOCAL_SHELL, type Tools, type ToolUse, type Turn } from '../types.ts';
import { commandHandler, readLifecycle, readTurn, readUse } from './claude-format.ts';
import { isInteractive, PROMPT_OPTION } from './process.ts';

const TOOLS: Tools = {
  run_shell_command: LOCAL_SHELL,
  write_file: 'edit',
  replace: 'edit',
  read_file: reads('file_path'),
  read_many_files: { ...reads('include'), takesGlobs: true },
  grep_search: searches(['dir_path'], 'include_pattern'),
  glob: lists('dir_path'),
  list_directory: lists('dir_path'),
};
const { guarded, reported } = matchersFor(TOOLS, 'web_fetch', 'mcp_.*', 'discovered_tool_.*');
// How the shell tool tells the model that a command failed.
const SHELL_FAILURE = /^(Exit Code: [1-9]|Signal: \w)/m;

export const gemini: Agent = {
  name: 'gemini',
  title: 'Gemini CLI',
  defaultTimeoutSec: 60,
  reportsResults: true,
  // With nothing on stdout, Gemini reads stderr as the answer.
  noOpinion: {},

  read(payload, env) {
    const eventName = payload.hook_event_name;
    if (eventName === 'BeforeTool') return { type: 'before', eventName, use: useOf(payload, env) };
    const turn = turnOf(payload);
    if (turn) return readTurn(payload, turn, env.GEMINI_PROJECT_DIR);
    if (eventName !== 'AfterTool') return readLifecycle(payload);
    const use = useOf(payload, env);
    const { error, llmContent } = fields(payload.tool_response);
    const hasFailed = error || (use.tool === 'run_shell_command' && SHELL_FAILURE.test(text(llmContent) ?? ''));
    return { type: 'after', use, result: hasFailed ? 'failed' : use.input.is_background ? undefined : 'succeeded' };
  },

  // It shows a prompt only after the hook has answered.
  ownPrompt: (_payload, _env, keyboard) => (keyboard ? 'instead-if-attended' : undefined),
  isAttended: (env) => env.CI !== 'true' && env.GITHUB_ACTIONS !== 'true' && isInteractive(PROMPT_OPTION),
  goOn: (reason) => ({ decision: 'deny', reason }),

  answer({ decision, reason }) {
    if (decision === 'pass') return {};
    if (decision === 'absent') return { decision: 'ask', reason };
    return decision === 'allow' ? { decision } : { decision: 'deny', reason };
  },

  settings: {
    userFile: (env) => join(env.GEMINI_CLI_HOME || homeDir(env), '.gemini', 'settings.json'),
    projectFile: '.gemini/settings.json',
    layout: 'grouped',
    registrations: [
      { event: 'BeforeTool', matcher: guarded, blocks: true },
      { event: 'AfterTool', matcher: reported },
      { event: 'BeforeAgent' },
      { event: 'Notification' },
      { event: 'AfterAgent', waits: true },
      { event: 'SessionEnd' },
    ],
    handler: (command, timeoutSec) => commandHandler(command, timeoutSec * 1000),
    timeoutSecOf: ({ timeout }) => (typeof timeout === 'number' ? timeout / 1000 : undefined),
    nextStep:
      'Gemini CLI loads hooks only in trusted folders, and still shows its own prompt unless it auto-approves these tools.',
  },
};

function turnOf({
  hook_event_name: event,
  prompt,
  prompt_response,
  message,
  transcript_path,
}: JsonObject): Turn | undefined {
  if (event === 'BeforeAgent') return { event: 'typed', text: text(prompt) };
  if (event === 'Notification') return { event: 'stuck', text: text(message) };
  if (event !== 'AfterAgent') return undefined;
  const interruption = { transcript: String(transcript_path), mark: '"Request cancelled."' };
  return { event: 'finished', text: text(prompt_response), canGoOn: true, interruption };
}

function useOf(payload: JsonObject, env: Env): ToolUse {
  const use = { ...readUse(payload, TOOLS, env.GEMINI_PROJECT_DIR), folderArg: 'dir_path' };
  const server = text(fields(payload.mcp_context).server_name);
  if (server) return { ...use, server, kind: undefined, reader: undefined };
  return use.tool === 'web_fetch' ? { ...use, input: withUrl(use.input) } : use;
}

/** The addresses to fetch are somewhere in a prompt. If there is just one, rules and grants can go by it. */
function withUrl(input: JsonObject): JsonObject {
  const { url: given, ...rest } = input;
  const inPrompt = (text(input.prompt) ?? '').split(/\s+/).filter((word) => word.includes('://'));
  const urls = [...new Set(given === undefined ? inPrompt : [given, ...inPrompt])];
  return urls.length === 1 ? { url: urls[0] ?? null, ...rest } : { urls, ...rest };
}
