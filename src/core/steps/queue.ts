import type { JsonObject } from '../../base/types.ts';
import type { Work } from '../context.ts';
import type { Verdict } from '../model/policy-port.ts';
import { type Ask, callOf, isPending } from '../model/record.ts';
import { applyDeadlines } from './deadlines.ts';
import { draftOf, write } from './draft.ts';
import { isJudgedElsewhere } from './eligibility.ts';
import { judge } from './judge.ts';

function sideOf(patch: string, sign: '-' | '+'): string {
  const lines = patch.split('\n').filter((line) => line.startsWith(sign));
  return lines.map((line) => line.slice(1)).join('\n');
}

/** The arguments as they were shown, masks included. */
function shownArgs({ display, shown }: Ask): JsonObject {
  const { command = '', cwd = '', diff, params } = shown.facts;
  const args: JsonObject = { ...params };
  if (display?.kind === 'command') {
    args[display.command] = command;
    if (display.cwd) args[display.cwd] = cwd;
  } else if (display && diff) {
    args[display.path] = diff.path;
    if (display.removed) args[display.removed] = sideOf(diff.patch, '-');
    if (display.added) args[display.added] = sideOf(diff.patch, '+');
  }
  return args;
}

/**
 * What today's rules say of a queued call. Its raw arguments are gone and its facts may be masked, so the rules can
 * deny it or rule out a grant, and never allow it. The claim checks the raw call.
 */
function verdictOn({ context }: Work, ask: Ask): Verdict | undefined {
  const verdict = context.policy.decide(callOf(ask, ask.shown.tool, shownArgs(ask)));
  return verdict.action === 'allow' ? undefined : verdict;
}

/** Gives a session's queued requests their turn, until one of them has a card. */
export async function advanceQueue(work: Work, sessionKey: string): Promise<void> {
  for (;;) {
    const next = await work.tx.firstInSession(sessionKey);
    if (!next || next.status.pushedAt !== undefined || isJudgedElsewhere(work.context, next)) return;
    const draft = draftOf(next);
    await applyDeadlines(work, draft);
    if (isPending(draft)) await judge(work, draft, verdictOn(work, draft.ask));
    if (isPending(write(work, draft))) return;
  }
}
