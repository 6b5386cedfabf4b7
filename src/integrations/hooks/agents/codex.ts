import { join, resolve } from 'node:path';
import { attempt } from '../../../base/errors.ts';
import { readStart } from '../../../base/files.ts';
import type { JsonObject } from '../../../base/types.ts';
import { homeDir } from '../../../client/local.ts';
import { patchInLine } from '../patch.ts';
import { text } from '../payload.ts';
import { matchersFor } from '../reads.ts';
import { type Agent, LOCAL_SHELL, type Tools, type ToolUse } from '../types.ts';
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
import { isInteractive } from './process.ts';

// Codex calls its shell Bash everywhere, and reads through it.
const TOOLS: Tools = { Bash: LOCAL_SHELL, apply_patch: 'edit' };
const { guarded } = matchersFor(TOOLS, 'mcp__.*');
const TRANSCRIPT_START_BYTES = 8192;

export const codex: Agent = {
  name: 'codex',
  title: 'Codex',
  defaultTimeoutSec: 600,
  reportsResults: false,

  read(payload) {
    const eventName = payload.hook_event_name;
    // A review is of a recorded call, and runs nothing.
    if (eventName === 'PostToolUse' || payload.review_only === true) return { type: 'other' };
    const turn = promptOrStop(payload);
    if (turn) return readTurn(payload, turn);
    if (eventName !== 'PreToolUse' && eventName !== 'PermissionRequest') return readLifecycle(payload);
    const use = {
      ...useOf(payload),
      mayLeaveSandbox: eventName === 'PermissionRequest',
      answersPrompt: eventName === 'PreToolUse',
    };
    return { type: 'before', eventName: use.outerCallId ? `inner ${eventName}` : eventName, use };
  },

  // No hook can make it prompt, and it shows a prompt only after the hook has answered.
  ownPrompt: ({ hook_event_name: event }, _env, keyboard) =>
    keyboard && event === 'PermissionRequest' ? 'instead-if-attended' : undefined,
  isAttended: () => isInteractive(/^(e|exec|review)$/),
  goOn: blockStop,

  answer(response, payload) {
    if (response.decision === 'pass' || response.decision === 'absent') return undefined;
    if (payload.hook_event_name === 'PermissionRequest') return permissionRequestAnswer(response);
    // Codex takes an explicit allow for a failed hook.
    return response.decision === 'allow' ? undefined : preToolUseAnswer('deny', response.reason);
  },

  settings: {
    userFile: (env) => join(env.CODEX_HOME || join(homeDir(env), '.codex'), 'hooks.json'),
    projectFile: '.codex/hooks.json',
    layout: 'grouped',
    registrations: [
      { event: 'PreToolUse', matcher: guarded, blocks: true },
      { event: 'PermissionRequest', matcher: guarded, blocks: true },
      { event: 'UserPromptSubmit' },
      { event: 'Stop', waits: true },
      { event: 'Interrupt' },
      { event: 'SessionEnd' },
    ],
    handler: commandHandler,
    timeoutSecOf: (handler) => handler.timeout,
    failClosed: { onFailure: 'block' },
    nextStep: 'Open /hooks in Codex and trust these hooks. Until then it skips them without a word.',
  },
};

function useOf(payload: JsonObject): ToolUse {
  const use: ToolUse = {
    ...readUse(payload, TOOLS, text(payload.workspace_cwd) ?? sessionFolder(text(payload.transcript_path))),
    folderArg: 'workdir',
    isRemote: payload.tool_target_is_remote === true,
    outerCallId: text(payload.parent_tool_use_id),
  };
  const command = text(use.input.command);
  if (command === undefined || use.kind === undefined) return use;
  // A patch in a shell line comes again as `apply_patch`. Both are read as the same call, which needs one card.
  const found = use.kind === 'edit' ? { patch: command, folder: '.' } : patchInLine(command);
  if (!found) return use;
  const input = { ...use.input, command: `${found.patch.trimEnd()}\n` };
  return { ...use, tool: 'apply_patch', kind: 'edit', input, cwd: resolve(use.cwd, found.folder) };
}

/** The model chooses each command's `cwd`. Where the session itself began is in the first line of its transcript. */
function sessionFolder(transcript: string | undefined): string | undefined {
  if (transcript === undefined) return undefined;
  return attempt(() => {
    const start = readStart(transcript, TRANSCRIPT_START_BYTES);
    const quoted = /"session_meta".*?"cwd":("(?:[^"\\]|\\.)+")/.exec(start.toString())?.[1];
    return quoted && JSON.parse(quoted);
  });
}
