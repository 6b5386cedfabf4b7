import { keyOf } from '../../base/canonical.ts';
import { CountersignError } from '../../base/errors.ts';
import { MAX_QUEUED } from '../../base/limits.ts';
import type { Call } from '../../base/types.ts';
import { type Context, transact, type Work } from '../context.ts';
import type { ApprovalRecord, Budget } from '../model/format.ts';
import { asStored } from '../model/keyed-digests.ts';
import type { Verdict } from '../model/policy-port.ts';
import type { Presented, Target } from '../model/record.ts';
import { awaitsRunner, isOver, isPending } from '../model/record.ts';
import { REFUSALS } from '../model/refusals.ts';
import { adopt } from '../steps/adoption.ts';
import { chargesOf, withinBudgets } from '../steps/budgets.ts';
import { type Claim, isHeldBy, objectionToClaim, takeLease, verdictAtClaim } from '../steps/claims.ts';
import { audit, cancelUnstarted, type Draft, newDraft, refuse } from '../steps/draft.ts';
import { checkEditable } from '../steps/edits.ts';
import { needsCard } from '../steps/foresight.ts';
import { judge, pressureOn } from '../steps/judge.ts';
import { withKnownChat } from '../steps/known-chats.ts';
import { currentDraft, save } from '../steps/lifecycle.ts';
import { presentationOf } from '../steps/presentation.ts';
import { supersede } from '../steps/replacing.ts';
import { refusalIfSpent } from '../steps/spent-calls.ts';
import { type EndedTurn, isWithin, rememberEnded } from '../steps/turns.ts';
import { inOrder } from './arrival-order.ts';
import { act, editAll } from './change.ts';
import { intake, type Request } from './intake.ts';

export interface Submitted {
  record: ApprovalRecord;
  /** False when the call had been asked before. */
  created: boolean;
  claimed: boolean;
  /** The lease was held under this claim id already. */
  repeated: boolean;
}

export interface SubmitOptions {
  /** Takes the lease in the same step, if the call turns out approved without a card. */
  claim?: Claim & { whenApproved?: boolean };
  signal?: AbortSignal;
  /** Called as soon as the record is durable, before anything else can happen to it. */
  onStored?(record: ApprovalRecord, created: boolean): void;
}

function conflict(): CountersignError {
  const message =
    'This session, turn and callId were already used for a different call. Give each call its own callId.';
  return new CountersignError('call-conflict', message);
}

interface Admission {
  signal?: AbortSignal;
  canPreview?: boolean;
  usedUp?: Budget[];
}

async function admit(
  work: Work,
  given: Presented,
  verdict: Verdict,
  { signal, canPreview, usedUp }: Admission,
): Promise<Draft | CountersignError> {
  const { context, tx } = work;
  const { ask } = given;
  const request = ask.chat && verdict.action === 'ask' ? await withKnownChat(work, given, ask.chat) : given;
  const pressure = verdict.action === 'ask' ? await pressureOn(work, request) : undefined;
  if (pressure && pressure.inSession > MAX_QUEUED) {
    return new CountersignError(
      'limit-exceeded',
      `This session has reached the limit of ${MAX_QUEUED} queued requests.`,
    );
  }
  if (pressure && tx.openCount(ask.keys.agent) >= context.limits.open) {
    return new CountersignError(
      'limit-exceeded',
      `This agent has reached the limit of ${context.limits.open} open requests.`,
    );
  }
  if (pressure && canPreview && (await needsCard(work, request, pressure, verdict))) {
    return new CountersignError('preview-needed', 'This call would be a card. Ask again with its `preview`.');
  }
  const replaced = ask.keys.replaces !== undefined && (await supersede(work, ask.keys.replaces));
  const draft = newDraft(work, request);
  if (usedUp?.length && verdict.action === 'ask') draft.status.usedUp = usedUp;
  if (!context.run || (ask.process && ask.process !== context.run.process)) refuse(work, draft, REFUSALS.shutdown);
  else if (signal?.aborted) refuse(work, draft, REFUSALS.turnEnded);
  else await judge(work, draft, verdict, replaced ? undefined : pressure);
  return draft;
}

function presented(
  context: Context,
  { id, ask }: Omit<Presented, 'presentation'>,
  call: Call,
  verdict: Verdict,
): Presented {
  const request = { id, ask, presentation: presentationOf(context, { id, ask }, verdict) };
  checkEditable(request, call.args);
  return request;
}

/** A rule with a budget allows the call only if there is room, which only the transaction can tell. */
async function admitWithinBudgets(
  work: Work,
  request: Presented,
  call: Call,
  first: Verdict,
  admission: Admission,
): Promise<Draft | CountersignError> {
  const { verdict, usedUp } = await withinBudgets(work, call, first);
  const current = verdict === first ? request : presented(work.context, request, call, verdict);
  return admit(work, current, verdict, { ...admission, usedUp });
}

/** What a card approved is claimed by asking only for an asker that would have waited for it, and is never finished so. */
async function claimAtOnce(
  work: Work,
  draft: Draft,
  claim: NonNullable<SubmitOptions['claim']>,
  { call, onArrival }: { call: Call; onArrival: Verdict },
): Promise<boolean> {
  const { lease, pushedAt, edits } = draft.status;
  if (!lease || edits) return false;
  const verdict = draft.stored ? verdictAtClaim(work.context, draft, call) : onArrival;
  if (pushedAt === undefined) return !(await takeLease(work, draft, claim, verdict));
  if (!claim.whenApproved) return false;
  if (!isHeldBy(draft, claim.claimId) && (await objectionToClaim(work, draft, verdict))) return false;
  return !(await takeLease(work, draft, { claimId: claim.claimId }, verdict));
}

/** Stores a request, or finds the one that the same call made before. */
export async function submit(context: Context, request: Request, options: SubmitOptions = {}): Promise<Submitted> {
  const id = context.newId();
  if (request.canAnswer) context.narrowers.set(id, request.canAnswer);
  let open = false;
  try {
    const taken = inOrder(request, intake(context, id, request));
    // A small request reaches the store in the order in which it came.
    const { ask, call, verdict, digest } = taken instanceof Promise ? await taken : taken;
    if (request.canPass && verdict.onlyLooks) {
      throw new CountersignError('no-opinion', 'This call only looks, and is left to the agent. Nothing was stored.');
    }
    const first = presented(context, { id, ask }, call, verdict);
    const admission = { signal: options.signal, canPreview: request.canPreview };
    const step = async (work: Work): Promise<Submitted | CountersignError> => {
      const earlier = ask.keys.call === undefined ? undefined : await work.tx.approvalOfCall(ask.keys.call);
      const again = earlier && asStored(earlier.ask, digest, context.digestKeys);
      if (again !== earlier?.ask.digest) return again instanceof CountersignError ? again : conflict();
      const spent = !earlier && ask.keys.call !== undefined && (await refusalIfSpent(work, ask.keys.call));
      if (spent) return spent;
      const draft = await (earlier
        ? currentDraft(work, await adopt(work, earlier, ask))
        : chargesOf(verdict).length > 0
          ? admitWithinBudgets(work, first, call, verdict, admission)
          : admit(work, first, verdict, admission));
      if (draft instanceof CountersignError) return draft;
      const { claim } = options;
      const repeated = !!claim && isHeldBy(draft, claim.claimId);
      const claimed = !!claim && (await claimAtOnce(work, draft, claim, { call, onArrival: verdict }));
      const record = await save(work, draft);
      work.tx.afterCommit(() => options.onStored?.(record, !earlier));
      return { record, created: !earlier, claimed, repeated };
    };
    const submitted = await transact(context, step, ask.keys);
    open = submitted.created && !isOver(submitted.record);
    return submitted;
  } finally {
    if (!open) context.narrowers.delete(id);
  }
}

/** Ends the request, or revokes the lease if nobody is running the call. */
export function cancel(context: Context, target: Target): Promise<ApprovalRecord> {
  return act(context, target, (work, draft) => {
    cancelUnstarted(work, draft, REFUSALS.turnEnded);
    return draft;
  });
}

/** Makes a pending request vanish. Its row stays, so that its id is never used again. */
export function discard(context: Context, target: Target): Promise<void> {
  return act<void>(context, target, (work, draft) => {
    if (!isPending(draft)) return new CountersignError('call-conflict', 'Only a pending request can be discarded.');
    refuse(work, draft, REFUSALS.turnEnded);
    draft.status.discarded = true;
    return audit(work, draft, 'discarded');
  });
}

/** Cancels what a turn still waits for, and refuses what it asks from now on. Resolves to how many were cancelled. */
export async function endTurn(context: Context, agent: string, turnId: string, sessionId?: string): Promise<number> {
  const ended: EndedTurn = {
    turn: keyOf(agent, turnId),
    session: sessionId === undefined ? undefined : keyOf(agent, sessionId),
    at: context.clock.now(),
  };
  const cancelled = new Set<string>();
  const ids = await transact(context, (work) => {
    rememberEnded(work, ended);
    return work.tx.live({ turn: ended.turn });
  });
  await editAll(context, ids, (work, draft) => {
    if (!isWithin(draft.ask.keys, ended) || !(isPending(draft) || awaitsRunner(draft))) return;
    cancelUnstarted(work, draft, REFUSALS.turnEnded);
    cancelled.add(draft.id);
  });
  return cancelled.size;
}
