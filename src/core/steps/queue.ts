// A session shows one card at a time. The others wait here, and are judged again when their turn comes.

import { isDeepStrictEqual } from 'node:util';
import { copyJson } from '../../base/canonical.ts';
import type { Call, JsonObject } from '../../base/types.ts';
import { MASK } from '../../text/mask.ts';
import type { Context, Work } from '../context.ts';
import { digestsOf } from '../model/fingerprint.ts';
import type { ApprovalRecord, Ask } from '../model/format.ts';
import type { Verdict } from '../model/policy-port.ts';
import { callOf, isPending } from '../model/record.ts';
import { applyDeadlines } from './deadlines.ts';
import { type Draft, draftOf, write } from './draft.ts';
import { isForeign, isJudgedElsewhere } from './eligibility.ts';
import { judge } from './judge.ts';
import { presentationOf, revise } from './presentation.ts';

function sideOf(patch: string, sign: '-' | '+'): string {
  const lines = patch.split('\n').filter((line) => line.startsWith(sign));
  return lines.map((line) => line.slice(1)).join('\n');
}

/** The raw call, if the facts hold all of it. The digest proves that nothing was masked or left out. */
export function rawCall(ask: Ask): Call | undefined {
  const { display } = ask;
  const { command = '', cwd = '', diff, params } = ask.facts;
  const args: JsonObject = { ...params };
  if (display?.kind === 'command') {
    args[display.command] = command;
    if (display.cwd) args[display.cwd] = cwd;
  } else if (display?.kind === 'diff' && diff) {
    args[display.path] = diff.path;
    if (display.removed) args[display.removed] = sideOf(diff.patch, '-');
    if (display.added) args[display.added] = sideOf(diff.patch, '+');
  }
  const call = callOf(ask, ask.tool, args);
  return digestsOf(call).whole === ask.digest ? call : undefined;
}

/** Rules never judge masked text. Such a call follows the rules that it matched, and its claim checks the raw call. */
function followRules(context: Context, draft: Draft): Verdict | undefined {
  const { ask, presentation } = draft;
  const { revision, matched, ...current } = presentation;
  const hasPlainNames = !`${ask.tool} ${ask.server}`.includes(MASK);
  const verdict = matched && hasPlainNames ? context.policy.decideAgain(callOf(ask, ask.tool, {}), matched) : undefined;
  if (!verdict || verdict.action === 'allow') {
    revise(draft, { ...current, grant: undefined, provisional: true });
    return undefined;
  }
  const isSame = verdict.action === 'ask' && isDeepStrictEqual(copyJson(verdict.matched), copyJson(matched));
  const grant = isSame ? current.grant : undefined;
  revise(draft, { ...presentationOf(context, draft, verdict), grant, provisional: true });
  return verdict;
}

/** Gives a queued request today's terms. A rule that now allows it changes nothing but the grant: it is still asked. */
function takeTodaysTerms(context: Context, draft: Draft): Verdict | undefined {
  if (draft.ask.question) return undefined;
  const call = rawCall(draft.ask);
  if (!call) return followRules(context, draft);
  const verdict = context.policy.decide(call);
  if (verdict.action !== 'allow') {
    revise(draft, presentationOf(context, draft, verdict));
    return verdict;
  }
  const { revision, matched, ...current } = draft.presentation;
  revise(draft, { ...current, grant: undefined });
  return undefined;
}

/** Whether this request is queued, and this process may give it its turn. */
export function isOursToAdvance(context: Context, record: ApprovalRecord | undefined): record is ApprovalRecord {
  if (!record || record.status.pushedAt !== undefined) return false;
  return !isForeign(context, record.ask) && !isJudgedElsewhere(context, record);
}

/** Gives a session's queued requests their turn, until one of them has a card. */
export async function advanceQueue(work: Work, sessionKey: string): Promise<void> {
  for (;;) {
    const next = await work.tx.firstInSession(sessionKey);
    if (!isOursToAdvance(work.context, next)) return;
    const draft = draftOf(next);
    await applyDeadlines(work, draft);
    if (isPending(draft)) await judge(work, draft, takeTodaysTerms(work.context, draft));
    if (isPending(write(work, draft))) return;
  }
}
