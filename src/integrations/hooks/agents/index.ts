import { CountersignError } from '../../../base/errors.ts';
import type { JsonObject } from '../../../base/types.ts';
import type { Agent } from '../types.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { copilot } from './copilot.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';

export const AGENTS: readonly Agent[] = [claudeCode, codex, gemini, cursor, copilot];

export function agentNamed(name: string): Agent {
  const agent = AGENTS.find((known) => known.name === name);
  if (agent) return agent;
  const names = AGENTS.map((known) => known.name).join(', ');
  throw new CountersignError('bad-request', `There is no hook for "${name}". Choose one of ${names}.`);
}

/** The agent that sent a payload. Cursor and Copilot also run the hooks in Claude Code's settings. */
export function senderOf(payload: JsonObject, installedFor: Agent): Agent {
  if (installedFor !== claudeCode) return installedFor;
  if (payload.cursor_version !== undefined) return cursor;
  const isCopilot = payload.timestamp !== undefined && payload.transcript_path === undefined;
  return isCopilot ? copilot : claudeCode;
}
