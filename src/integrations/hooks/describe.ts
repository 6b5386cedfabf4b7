import { isAbsolute, resolve } from 'node:path';
import { CountersignError } from '../../base/errors.ts';
import type { Json, JsonObject } from '../../base/types.ts';
import { type Binding, bindCommand, realPath } from '../binding.ts';
import { commandWords } from '../command-words.ts';
import { locate } from '../scripts.ts';
import { patchedFiles, singleFileEdit } from './patch.ts';
import { text, unreadable } from './payload.ts';
import type { ShownCall, ToolUse } from './types.ts';

// What the agents' own editing tools call their arguments.
const PATH = ['file_path', 'notebook_path', 'path'];
const REMOVED = ['old_string', 'old_str'];
const ADDED = ['new_string', 'new_str', 'content', 'contents', 'file_text', 'new_source'];
const PATCH = ['command', 'patch', 'input'];

type BoundCall = ShownCall & { binding?: Pick<Binding, 'findChange'> };

/** What a tool use will do: a command with its folder and scripts, a diff, or its arguments as they are. */
export async function describeUse(use: ToolUse): Promise<BoundCall> {
  refuseRounded(use.input);
  if (use.kind === undefined) return { args: use.input };
  const call = use.kind === 'edit' ? describeEdit(use) : await describeCommand(use, use.kind);
  if (use.mayLeaveSandbox) call.args.sandbox_permissions = 'require_escalated';
  return call;
}

/** The id of a session as the daemon knows it. A sub-agent's is below its parent's. */
export function sessionOf({ sessionId, subAgent }: ToolUse): string {
  return subAgent ? `${sessionId}/${subAgent.id}` : sessionId;
}

async function describeCommand(use: ToolUse, syntax: 'bash' | 'other'): Promise<BoundCall> {
  const { command, description, cwd: _cwd, scripts: _scripts, ...rest } = use.input;
  if (typeof command !== 'string') throw unreadable(`the command of ${use.tool} is not text`);
  const folder = resolve(use.cwd, (use.folderArg && text(use.input[use.folderArg])) || '.');
  if (use.folderArg) delete rest[use.folderArg];
  // In PowerShell a backslash separates folders and escapes nothing.
  const binding = await bindCommand(commandWords(syntax === 'bash' ? command : command.replaceAll('\\', '/')), folder);
  return {
    args: { command, cwd: binding.cwd, ...(binding.scripts && { scripts: binding.scripts }), ...rest },
    display: { kind: 'command', command: 'command', cwd: 'cwd', syntax },
    reason: text(description),
    binding,
  };
}

function describeEdit({ tool, input, cwd }: ToolUse): BoundCall {
  const patchField = tool === 'apply_patch' ? onlyOneOf(PATCH, input) : undefined;
  if (patchField === undefined) return describeFileEdit(input, cwd);
  const { [patchField]: given, ...rest } = input;
  const patch = String(given);
  const edit = singleFileEdit(patch);
  if (edit)
    return describeFileEdit({ ...rest, path: edit.path, old_string: edit.removed, new_string: edit.added }, cwd);
  const locateAll = (): string[] => patchedFiles(patch).map((file) => realPath(resolve(cwd, file)));
  const paths = locateAll();
  return {
    args: { ...rest, paths, patch },
    binding: { findChange: async () => locateAll().find((path, index) => path !== paths[index]) },
  };
}

function describeFileEdit(input: JsonObject, cwd: string): BoundCall {
  const [path, removed, added] = [PATH, REMOVED, ADDED].map((names) => onlyOneOf(names, input));
  if (path === undefined) throw unreadable('the edit names no file');
  const given = String(input[path]);
  const named = isAbsolute(given) ? given : locate(given, cwd);
  const written = realPath(named);
  return {
    args: { ...input, [path]: named, ...(written !== resolve(named) && { links_to: written }) },
    display: { kind: 'diff', path, removed, added },
    binding: { findChange: async () => (realPath(named) === written ? undefined : named) },
  };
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
