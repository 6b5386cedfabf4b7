// The transcripts of Claude Code and Codex, read as the events that their hooks would have sent.

import { createReadStream, existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { CountersignError } from '../../base/errors.ts';
import type { Json, JsonObject } from '../../base/types.ts';
import type { Env } from '../../client/local.ts';
import { claudeCode } from '../../integrations/hooks/agents/claude-code.ts';
import { codex } from '../../integrations/hooks/agents/codex.ts';
import { fields, parsePayload, text, toolInput } from '../../integrations/hooks/payload.ts';
import type { Agent } from '../../integrations/hooks/types.ts';
import { quoteArgv } from '../arguments.ts';

export interface RecordedCall {
  agent: Agent;
  id?: string;
  tool: string;
  input: JsonObject;
  cwd: string;
  /** Where its session began. */
  project: string;
}

type Found = Omit<RecordedCall, 'cwd' | 'project'> & { workdir?: string };

const CODEX_SHELL = /^(exec_command|shell_command|shell|container\.exec)$/;

/** The transcripts at these paths, or else in the agents' own folders, oldest first. */
export function findTranscripts(paths: string[], env: Env): string[] {
  const missing = paths.find((path) => !existsSync(path));
  if (missing !== undefined) throw new CountersignError('bad-request', `There is no file or folder ${missing}.`);
  const usual = [
    join(dirname(claudeCode.settings.userFile(env)), 'projects'),
    ...['sessions', 'archived_sessions'].map((name) => join(dirname(codex.settings.userFile(env)), name)),
  ];
  const files = (paths.length > 0 ? paths : usual.filter(existsSync)).flatMap((path) => {
    if (!statSync(path).isDirectory()) return [resolve(path)];
    const names = readdirSync(path, { recursive: true, encoding: 'utf8' });
    return names.filter((name) => name.endsWith('.jsonl')).map((name) => resolve(path, name));
  });
  const dated = [...new Set(files)].flatMap((file) => {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats && !stats.isDirectory() ? [{ file, at: stats.mtimeMs }] : [];
  });
  return dated.sort((a, b) => a.at - b.at).map(({ file }) => file);
}

/** A transcript's tool calls, with undefined for each line that cannot be read. */
export async function* readTranscript(file: string): AsyncGenerator<RecordedCall | undefined> {
  let project: string | undefined;
  let cwd: string | undefined;
  for await (const line of createInterface({ input: createReadStream(file), crlfDelay: Infinity })) {
    if (line.trim() === '') continue;
    let found: Found[];
    try {
      const row = parsePayload(line);
      const isContext = row.type === 'session_meta' || row.type === 'turn_context';
      cwd = text(isContext ? fields(row.payload).cwd : row.cwd) ?? cwd;
      project ??= cwd;
      found = row.type === 'response_item' ? callsOfCodex(fields(row.payload)) : callsOfClaude(row);
    } catch {
      yield undefined;
      continue;
    }
    for (const { workdir = '.', ...call } of found) {
      yield cwd && project ? { ...call, cwd: resolve(cwd, workdir), project } : undefined;
    }
  }
}

function callsOfClaude({ type, message }: JsonObject): Found[] {
  const blocks = type === 'assistant' ? [fields(message).content].flat().map(fields) : [];
  return blocks
    .filter((block) => block.type === 'tool_use')
    .map((block) => ({ agent: claudeCode, id: text(block.id), tool: String(block.name), input: fields(block.input) }));
}

function callsOfCodex(item: JsonObject): Found[] {
  const call = { agent: codex, id: text(item.call_id) };
  const shell = ({ cmd, command, workdir, working_directory }: JsonObject): Found[] => [
    { ...call, tool: 'Bash', input: { command: lineOf(cmd ?? command) }, workdir: text(workdir ?? working_directory) },
  ];
  if (item.type === 'local_shell_call') return shell(fields(item.action));
  if (item.type !== 'function_call' && item.type !== 'custom_tool_call') return [];
  const input = item.type === 'function_call' ? toolInput(item, 'arguments') : { input: item.input ?? '' };
  const name = String(item.name);
  if (CODEX_SHELL.test(name)) return shell(input);
  if (name === 'apply_patch') return [{ ...call, tool: name, input: { command: input.input ?? '' } }];
  const server = text(item.namespace)?.replace(/__$/, '');
  return [{ ...call, tool: server ? `${server}__${name}` : name, input }];
}

/** Older versions record an argv, which is mostly a shell with its line. */
function lineOf(command: Json | undefined): Json {
  if (!Array.isArray(command)) return command ?? null;
  const argv = command.map(String);
  return argv.length === 3 && /^(.*\/)?(ba|z)?sh -l?c$/.test(`${argv[0]} ${argv[1]}`)
    ? (argv[2] ?? '')
    : quoteArgv(argv);
}
