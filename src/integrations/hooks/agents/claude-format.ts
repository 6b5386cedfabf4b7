import type { JsonObject } from '../../../base/types.ts';
import { fields, otherEvent, required, text, toolInput } from '../payload.ts';
import { natureOf } from '../reads.ts';
import type { HookEvent, HookResponse, Tools, ToolUse, Turn } from '../types.ts';

// The format that Claude Code defined and that Codex and Gemini CLI follow.

export function readUse(payload: JsonObject, tools: Tools, project?: string): ToolUse {
  const tool = required(payload, 'tool_name');
  const cwd = required(payload, 'cwd');
  const subAgentId = text(payload.agent_id);
  return {
    tool,
    input: toolInput(payload, 'tool_input'),
    ...natureOf(tools, tool),
    server: text(fields(payload.mcp_server).name) ?? /^mcp__(.+?)__/.exec(tool)?.[1],
    isPlanning: payload.permission_mode === 'plan',
    sessionId: required(payload, 'session_id'),
    turnId: turnIdOf(payload),
    callId: text(payload.tool_use_id),
    subAgent: subAgentId === undefined ? undefined : { id: subAgentId, type: text(payload.agent_type) },
    cwd,
    project: project || cwd,
  };
}

/** The events that are about no tool call. */
export function readLifecycle(payload: JsonObject): HookEvent {
  const event = payload.hook_event_name;
  if (event !== 'Interrupt' && event !== 'SessionEnd') return otherEvent(payload);
  const turnId = event === 'Interrupt' ? turnIdOf(payload) : undefined;
  const declined = payload.reason === 'permission_denied' && { declined: true as const };
  return { type: 'stopped', sessionId: required(payload, 'session_id'), turnId, ...declined };
}

/** The event by which a turn begins or ends. It never fails: a denial in answer to it could keep the agent going. */
export function readTurn(payload: JsonObject, turn: Turn, project = text(payload.cwd)): HookEvent {
  const sessionId = text(payload.session_id) ?? text(payload.sessionId);
  return sessionId && project ? { type: 'turn', sessionId, project, ...turn } : { type: 'other' };
}

/** The two events that Claude Code and Codex share. */
export function promptOrStop(payload: JsonObject): Turn | undefined {
  const { hook_event_name: event, source = 'user', prompt, last_assistant_message } = payload;
  if (event === 'UserPromptSubmit') return { event: source === 'user' ? 'typed' : 'resumed', text: text(prompt) };
  return event === 'Stop' ? { event: 'finished', text: text(last_assistant_message), canGoOn: true } : undefined;
}

export function blockStop(reason: string): object {
  return { decision: 'block', reason };
}

export function preToolUseAnswer(
  permissionDecision: 'allow' | 'deny' | 'ask',
  reason: string,
  hookEventName = 'PreToolUse',
): object {
  return { hookSpecificOutput: { hookEventName, permissionDecision, permissionDecisionReason: reason } };
}

export function permissionRequestAnswer({ decision, reason }: HookResponse, updatedInput?: JsonObject): object {
  const answer = decision === 'allow' ? { behavior: 'allow', updatedInput } : { behavior: 'deny', message: reason };
  return { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: answer } };
}

export function commandHandler(command: string, timeout: number): JsonObject {
  return { type: 'command', command, timeout };
}

function turnIdOf(payload: JsonObject): string | undefined {
  return text(payload.prompt_id) ?? text(payload.turn_id);
}
