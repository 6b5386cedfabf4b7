import { isAbsolute, join, resolve } from 'node:path';
import { CountersignError } from '../../base/errors.ts';
import type { Display, Json, JsonObject } from '../../base/types.ts';
import { type Binding, bindCommand, realPath } from '../binding.ts';
import { commandWords } from '../command-words.ts';
import { type Checkout, checkoutOf } from '../project.ts';
import { locate } from '../scripts.ts';
import { type Findings, lookAtFiles, lookAtLine, lookAtSearch, vouch } from '../vouch.ts';
import { patchedFiles, singleFileEdit } from './patch.ts';
import { required, text, unreadable } from './payload.ts';
import type { Reader, ShownCall, ToolUse } from './types.ts';

// What the agents' own editing tools call their arguments.
const PATH = ['file_path', 'filePath', 'notebook_path', 'path'];
const REMOVED = ['old_string', 'oldString', 'old_str'];
const ADDED = ['new_string', 'newString', 'new_str', 'content', 'contents', 'file_text', 'new_source'];
const PATCH = ['command', 'patch', 'input'];

type BoundCall = ShownCall & { binding?: Pick<Binding, 'findChange'> };

/** What a tool use will do: a command with its folder and scripts, a diff, a read, or its arguments as they are. */
export async function describeUse(use: ToolUse): Promise<BoundCall> {
  refuseRounded(use.input);
  if (use.reader) return describeRead(use, use.reader);
  if (use.kind === 'plan')
    return { args: { plan: required(use.input, 'plan') }, display: { kind: 'plan', plan: 'plan' } };
  if (use.kind === undefined || use.kind === 'questions') return { args: use.input };
  const call = use.kind === 'edit' ? describeEdit(use) : await describeCommand(use, use.kind);
  if (use.mayLeaveSandbox) call.args.sandbox_permissions = 'require_escalated';
  if (use.answersPrompt && call.display) call.display.mayLeaveSandbox = true;
  return call;
}

/** The id of a session as the daemon knows it. A sub-agent's is below its parent's. */
export function sessionOf({ sessionId, subAgent }: Pick<ToolUse, 'sessionId' | 'subAgent'>): string {
  return subAgent ? `${sessionId}/${subAgent.id}` : sessionId;
}

/** The session's project, and the worktree of it that holds `path`, or else the session's own. */
export function checkoutFor({ project, isRemote }: Pick<ToolUse, 'project' | 'isRemote'>, path = project): Checkout {
  if (isRemote) return { project, root: project };
  const own = checkoutOf(project);
  const other = path === project ? own : checkoutOf(path);
  return other.project === own.project ? other : own;
}

async function describeCommand(use: ToolUse, syntax: 'bash' | 'other'): Promise<BoundCall> {
  const { command, description, cwd: _cwd, scripts: _scripts, ...rest } = use.input;
  if (typeof command !== 'string') throw unreadable(`the command of ${use.tool} is not text`);
  const folder = resolve(use.cwd, (use.folderArg && text(use.input[use.folderArg])) || '.');
  if (use.folderArg) delete rest[use.folderArg];
  // In PowerShell a backslash separates folders and escapes nothing.
  const line = syntax === 'bash' ? command : command.replaceAll('\\', '/');
  const binding = use.isRemote ? undefined : await bindCommand(commandWords(line), folder);
  const cwd = binding?.cwd ?? folder;
  const args = { command, cwd, ...(binding?.scripts && { scripts: binding.scripts }), ...rest };
  const display: Display = { kind: 'command', command: 'command', cwd: 'cwd', syntax };
  const look = looking(use, cwd, () => lookAtLine(line, cwd));
  return { ...vouch({ args, display }, look, binding), reason: text(description) };
}

function describeRead(use: ToolUse, { kind, paths: [path = 'path'], glob }: Reader): BoundCall {
  const { cwd: _cwd, ...input } = use.input;
  const named = nameOf(text(input[path]) ?? use.cwd, use);
  const display = { kind, path, ...(glob && text(input[glob]) && { glob }) };
  const printsLines = glob && !/^(files_with_matches|count)$/.test(String(input.output_mode));
  const pattern = printsLines ? text(input.pattern ?? input.query) : undefined;
  const look = looking(use, named, (root) => ({
    ...lookAtFiles([named], use.cwd, root),
    ...(glob && pattern !== undefined && lookAtSearch(named, pattern, text(input[glob]))),
  }));
  return vouch({ args: { ...input, [path]: named }, display }, look);
}

function describeEdit(use: ToolUse): BoundCall {
  const { cwd: _cwd, links_to: _linksTo, ...input } = use.input;
  // Through Claude Code's settings, Copilot calls its patch tool Edit.
  const isPatch = use.tool === 'apply_patch' || onlyOneOf(PATH, input) === undefined;
  const patchField = isPatch ? onlyOneOf(PATCH, input) : undefined;
  if (patchField === undefined) return describeFileEdit(use, input);
  const { [patchField]: given, ...rest } = input;
  const patch = String(given);
  const edit = singleFileEdit(patch);
  if (edit)
    return describeFileEdit(use, { ...rest, path: edit.path, old_string: edit.removed, new_string: edit.added });
  const files = patchedFiles(patch).map((file) => (isAbsolute(file) ? file : resolve(use.cwd, file)));
  if (files.length === 0) throw unreadable('the edit names no file');
  const cwd = use.isRemote ? use.cwd : realPath(use.cwd);
  const paths = use.isRemote ? files : files.map(realPath);
  const args = { ...rest, paths, patch, ...(cwd !== checkoutFor(use, files[0]).root && { cwd }) };
  return vouch({ args, display: { kind: 'patch', patch: 'patch' } }, lookingAtFiles(use, files));
}

function describeFileEdit(use: ToolUse, input: JsonObject): BoundCall {
  const [path, removed, added] = [PATH, REMOVED, ADDED].map((names) => onlyOneOf(names, input));
  if (path === undefined) throw unreadable('the edit names no file');
  const named = nameOf(String(input[path]), use);
  const written = use.isRemote ? resolve(named) : realPath(named);
  const args = { ...input, [path]: named, ...(written !== resolve(named) && { links_to: written }) };
  return vouch({ args, display: { kind: 'diff', path, removed, added } }, lookingAtFiles(use, [named]));
}

/** A file's absolute path. The project goes by its real name, even if the agent was opened through a link to it. */
function nameOf(given: string, { cwd, project, isRemote }: ToolUse): string {
  const named = isAbsolute(given) ? given : locate(given, cwd);
  return !isRemote && named.startsWith(join(project, '/'))
    ? realPath(project) + named.slice(resolve(project).length)
    : named;
}

function lookingAtFiles(use: ToolUse, files: string[]): () => Findings {
  return looking(use, files[0] ?? use.cwd, (root) => lookAtFiles(files, use.cwd, root));
}

function looking(use: ToolUse, path: string, look: (root: string) => Findings): () => Findings {
  if (use.isRemote) return () => ({});
  const { project, root } = checkoutFor(use, path);
  return () => ({ ...look(root), worktree: root === project ? undefined : root });
}

/** An agent ignores the names that other agents use, so a call with two could be shown by the one that does not count. */
function onlyOneOf(names: string[], input: JsonObject): string | undefined {
  const given = names.filter((name) => typeof input[name] === 'string');
  if (given.length > 1) throw unreadable(`the edit has both ${given.join(' and ')}`);
  return given[0];
}

/** The agent would run the exact number while the card showed a rounded one. */
function refuseRounded(input: Json): void {
  const pending = [input];
  for (const value of pending) {
    if (typeof value === 'object' && value !== null) for (const inner of Object.values(value)) pending.push(inner);
    if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
      throw new CountersignError(
        'bad-request',
        'A number in the call is too large to show exactly. Pass it as a string.',
      );
    }
  }
}
