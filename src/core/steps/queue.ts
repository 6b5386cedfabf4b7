// A session shows one card at a time, and a burst with no session a few. The others wait here, and are judged again when their turn comes.

import { isDeepStrictEqual } from 'node:util';
import { copyJson } from '../../base/canonical.ts';
import { MAX_BATCH } from '../../base/limits.ts';
import { MASK } from '../../text/mask.ts';
import type { Context, Work } from '../context.ts';
import { rawCall } from '../model/edits.ts';
import type { ApprovalRecord } from '../model/format.ts';
import type { Verdict } from '../model/policy-port.ts';
import { DAEMON } from '../model/program.ts';
import { callOf, isPending } from '../model/record.ts';
import type { Reader } from '../model/store-port.ts';
import { presentAudience } from './audience.ts';
import { verdictWithoutBudgets } from './budgets.ts';
import { burstWidth } from './bursts.ts';
import { applyDeadlines } from './deadlines.ts';
import { type Draft, draftOf, write } from './draft.ts';
import { ineligibility, isForeign, isJudgedElsewhere } from './eligibility.ts';
import { judge } from './judge.ts';
import { presentationOf, presentedNow, revise } from './presentation.ts';
import { claimForWaiter } from './waiting-claims.ts';

type Queue = Awaited<ReturnType<Reader['queue']>>;

/** For a request that cannot be judged here and now. Its claim will check these terms against the raw call. */
function keepTerms(draft: Draft): void {
  revise(draft, { ...presentedNow(draft), grant: undefined, provisional: true });
}

/** Rules never judge masked text. Such a call follows the rules that it matched, and its claim checks the raw call. */
function followRules(context: Context, draft: Draft): Verdict | undefined {
  const { ask, presentation } = draft;
  const { matched } = presentation;
  const hasPlainNames = !`${ask.tool} ${ask.server}`.includes(MASK);
  const verdict = matched && hasPlainNames ? context.policy.decideAgain(callOf(ask, ask.tool, {}), matched) : undefined;
  if (!verdict || verdict.action === 'allow') {
    keepTerms(draft);
    return undefined;
  }
  const isSame = verdict.action === 'ask' && isDeepStrictEqual(copyJson(verdict.matched), copyJson(matched));
  const grant = isSame ? presentation.grant : undefined;
  revise(draft, { ...presentationOf(context, draft, verdict), grant, provisional: true });
  return verdict;
}

/** Gives a queued request today's terms. A rule that now allows it changes nothing but the grant: it is still asked. */
export function takeTodaysTerms(context: Context, draft: Draft): Verdict | undefined {
  if (draft.ask.question) return undefined;
  const call = rawCall(draft.ask);
  if (!call) return followRules(context, draft);
  const verdict = verdictWithoutBudgets(context, call);
  if (verdict.action !== 'allow') {
    revise(draft, presentationOf(context, draft, verdict));
    return verdict;
  }
  revise(draft, { ...presentedNow(draft), grant: undefined });
  return undefined;
}

/** Whether this request is queued, and this process may give it its turn. */
export function isOursToAdvance(context: Context, record: ApprovalRecord): boolean {
  if (record.status.pushedAt !== undefined) return false;
  return !isForeign(context, record.ask) && !isJudgedElsewhere(context, record);
}

/** A library program that detached it may stay away until it is answered, or return with other owners. */
function isLeftBehind(context: Context, { ask }: ApprovalRecord): boolean {
  return !!ask.detached && ask.program !== DAEMON && isForeign(context, ask);
}

/** Such a request keeps its terms, which its claim checks. False if we could only refuse it, for want of a surface. */
async function standIn(work: Work, draft: Draft): Promise<boolean> {
  keepTerms(draft);
  return !ineligibility(work.context, draft) && (await presentAudience(work, draft)).length > 0;
}

/** The request whose turn has come, if this process may give it. The oldest of a queue always has a card. */
export async function nextUp(context: Context, reader: Reader, queue: Queue): Promise<ApprovalRecord | undefined> {
  const waiting = queue.find(({ pushed }) => !pushed);
  const next = waiting && (await reader.approval(waiting.id));
  if (!next || !(isOursToAdvance(context, next) || isLeftBehind(context, next))) return undefined;
  const hasRoom = next.ask.anonymous && queue.filter(({ pushed }) => pushed).length < burstWidth(context.limits);
  return waiting === queue[0] || hasRoom ? next : undefined;
}

/** Keeps true what the oldest card of a queue says of the rest. */
export async function countBehind(work: Work, [oldest, ...rest]: Queue): Promise<void> {
  const record = oldest?.pushed && (await work.tx.approval(oldest.id));
  if (!record) return;
  const draft = draftOf(record);
  draft.status.behind = Math.min(rest.length, MAX_BATCH) || undefined;
  write(work, draft);
}

/** Gives queued requests their turn, until the queue shows as many cards as it may. */
export async function advanceQueue(work: Work, key: string): Promise<void> {
  for (;;) {
    const queue = await work.tx.queue(key);
    const next = await nextUp(work.context, work.tx, queue);
    if (!next) return countBehind(work, queue);
    const draft = draftOf(next);
    const isOurs = isOursToAdvance(work.context, next);
    if (!isOurs && !(await standIn(work, draft))) return countBehind(work, queue);
    await applyDeadlines(work, draft);
    if (isPending(draft)) await judge(work, draft, isOurs ? takeTodaysTerms(work.context, draft) : undefined);
    await claimForWaiter(work, draft);
    write(work, draft);
  }
}
