// Cursor runs its own hooks and also those in Claude Code's settings. Receipts match most calls across the two, but not
// an MCP call or the end of a turn. The borrowed hook leaves those alone, though only in a turn in which the own hook
// has run: settings that name it would not prove that.

import type { Receipts } from './receipts.ts';
import type { HookContext } from './respond.ts';
import type { ToolUse } from './types.ts';

type InTurn = Pick<ToolUse, 'sessionId' | 'turnId'>;

export function noteOwnHook(turn: InTurn, context: HookContext, receipts: Receipts): void {
  if (!context.isBorrowed && turn.turnId !== undefined) receipts.mark(markOf(turn, context));
}

export function isLeftToOwnHook(turn: InTurn, context: HookContext, receipts: Receipts): boolean {
  return context.isBorrowed && receipts.isMarked(markOf(turn, context));
}

/** A hook that asks another daemon, or as another agent, stands in for nothing. */
function markOf({ sessionId, turnId }: InTurn, { agent, url, keyFile }: HookContext): string {
  return JSON.stringify([agent.name, url, keyFile, sessionId, turnId]);
}
