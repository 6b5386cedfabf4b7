import { join } from 'node:path';
import { homeDir } from '../../../client/local.ts';
import { type Agent, LOCAL_SHELL, type ToolUse } from '../types.ts';
import { commandHandler, permissionRequestAnswer, preToolUseAnswer, readLifecycle, readUse } from './claude-format.ts';

const KINDS = new Map<string, ToolUse['kind']>([
  // Codex calls its shell Bash everywhere.
  ['Bash', LOCAL_SHELL],
  ['apply_patch', 'edit'],
]);
const GUARDED = '^(Bash|apply_patch|mcp__.*)$';

export const codex: Agent = {
  name: 'codex',
  title: 'Codex',
  defaultTimeoutSec: 600,
  reportsResults: false,

  read(payload) {
    const eventName = payload.hook_event_name;
    if (eventName === 'PostToolUse') return { type: 'other' };
    if (eventName !== 'PreToolUse' && eventName !== 'PermissionRequest') return readLifecycle(payload);
    const use = {
      ...readUse(payload, KINDS),
      folderArg: 'workdir',
      mayLeaveSandbox: eventName === 'PermissionRequest',
    };
    return { type: 'before', eventName, use };
  },

  answer(response, payload) {
    if (payload.hook_event_name === 'PermissionRequest') return permissionRequestAnswer(response);
    // Codex takes an explicit allow for a failed hook.
    return response.decision === 'allow' ? undefined : preToolUseAnswer('deny', response.reason);
  },

  settings: {
    userFile: (env) => join(env.CODEX_HOME || join(homeDir(env), '.codex'), 'hooks.json'),
    projectFile: '.codex/hooks.json',
    layout: 'grouped',
    registrations: [
      { event: 'PreToolUse', matcher: GUARDED, blocks: true },
      { event: 'PermissionRequest', matcher: GUARDED, blocks: true },
    ],
    handler: commandHandler,
    timeoutSecOf: (handler) => handler.timeout,
    failClosed: { onFailure: 'block' },
    nextStep: 'Open /hooks in Codex and trust these hooks. Until then it skips them without a word.',
  },
};
