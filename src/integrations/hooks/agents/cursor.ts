import { join, resolve } from 'node:path';
import type { JsonObject } from '../../../base/types.ts';
import { homeDir } from '../../../client/local.ts';
import { pathWithin } from '../../binding.ts';
import { otherEvent, required, text, toolInput, unreadable } from '../payload.ts';
import { matchersFor, natureOf, reads, searches } from '../reads.ts';
import { type Agent, LOCAL_SHELL, type Tools, type ToolUse } from '../types.ts';
import { agentProcess } from './process.ts';

const FILE_TOOLS: Tools = {
  Write: 'edit',
  Delete: 'edit',
  Read: reads('file_path', 'path'),
  Grep: searches(['path', 'file_path'], 'glob'),
};
// Shell and MCP calls fire preToolUse too, but only their own events name the sandbox and the server.
const { guarded, reported } = matchersFor(FILE_TOOLS, 'WebFetch');

export const cursor: Agent = {
  name: 'cursor',
  title: 'Cursor',
  // Cursor documents none, so this is the shortest that any agent has.
  defaultTimeoutSec: 30,
  reportsResults: true,
  noOpinion: {},

  read(payload) {
    const eventName = payload.hook_event_name;
    switch (eventName) {
      case 'beforeShellExecution': {
        const input = { command: required(payload, 'command'), ...(payload.sandbox === true && { sandbox: true }) };
        return { type: 'before', eventName, use: { ...contextOf(payload), tool: 'Shell', kind: LOCAL_SHELL, input } };
      }
      case 'beforeMCPExecution':
        return {
          type: 'before',
          eventName,
          use: { ...useOf(payload), kind: undefined, reader: undefined, server: serverOf(payload) },
        };
      case 'preToolUse': {
        const use = useOf(payload);
        return { type: 'before', eventName, use: { ...use, comesAgain: use.tool.startsWith('MCP:') } };
      }
      case 'postToolUse':
      case 'postToolUseFailure': {
        const use = useOf(payload);
        // A command that exits with an error still counts as a tool that worked.
        const success = use.tool === 'Shell' ? undefined : 'succeeded';
        return { type: 'after', use, result: eventName === 'postToolUse' ? success : 'failed' };
      }
      case 'beforeSubmitPrompt':
        return { type: 'turn', ...contextOf(payload), event: 'typed', text: text(payload.prompt) };
      case 'stop':
        if (payload.status === 'completed')
          return { type: 'turn', ...contextOf(payload), event: 'finished', canGoOn: true };
        return { type: 'turn', ...contextOf(payload), event: payload.status === 'error' ? 'failed' : 'interrupted' };
      case 'sessionEnd':
        return { type: 'stopped', sessionId: required(payload, 'conversation_id') };
      default:
        return otherEvent(payload);
    }
  },

  // It takes silence for a failed hook, so there is no way to have no opinion.
  answer: ({ decision, reason }) =>
    decision === 'allow' || decision === 'pass'
      ? { permission: 'allow' }
      : { permission: 'deny', user_message: reason, agent_message: reason },

  // In the editor it has no terminal.
  isAttended: () => !/ (-p|--print)( |$)/.test(agentProcess()?.command ?? ' -p'),
  goOn: (followup_message) => ({ followup_message }),
  replyLimit: { count: 5, between: 'prompts' },

  settings: {
    userFile: (env) => join(homeDir(env), '.cursor', 'hooks.json'),
    projectFile: '.cursor/hooks.json',
    layout: 'flat',
    registrations: [
      { event: 'beforeShellExecution', blocks: true },
      { event: 'beforeMCPExecution', blocks: true },
      { event: 'preToolUse', matcher: guarded, blocks: true },
      { event: 'postToolUse', matcher: reported },
      { event: 'postToolUseFailure', matcher: reported },
      { event: 'beforeSubmitPrompt' },
      { event: 'stop', waits: true },
      { event: 'sessionEnd' },
    ],
    handler: (command, timeout) => ({ command, timeout }),
    timeoutSecOf: (handler) => handler.timeout,
    failClosed: { failClosed: true },
    nextStep: 'Restart Cursor if its settings do not list the hooks.',
  },
};

/** Of several roots, the project is the one that holds `path`, or else the working folder. */
function contextOf(payload: JsonObject, path = '.'): Omit<ToolUse, 'tool' | 'input'> {
  const roots = [payload.workspace_roots].flat().flatMap((root) => text(root) ?? []);
  const cwd = text(payload.cwd) ?? roots[0];
  if (cwd === undefined) throw unreadable('it names no folder');
  return {
    sessionId: required(payload, 'conversation_id'),
    turnId: text(payload.generation_id),
    callId: text(payload.tool_use_id),
    cwd,
    project: roots.find((root) => pathWithin(root, resolve(cwd, path)) !== undefined) ?? roots[0] ?? cwd,
  };
}

function useOf(payload: JsonObject): ToolUse {
  const tool = required(payload, 'tool_name');
  const input = toolInput(payload, 'tool_input');
  const folderArg = text(input.working_directory) ? 'working_directory' : 'cwd';
  const path = text(input.file_path) ?? text(input.path) ?? text(input[folderArg]);
  return {
    ...contextOf(payload, path),
    tool,
    ...natureOf({ ...FILE_TOOLS, Shell: LOCAL_SHELL }, tool),
    input,
    folderArg,
  };
}

/** Older versions name a server only by its address or its command. A query may hold a key. */
function serverOf(payload: JsonObject): string | undefined {
  return text(payload.mcp_server_name) ?? text(payload.url)?.split('?')[0] ?? text(payload.command);
}
