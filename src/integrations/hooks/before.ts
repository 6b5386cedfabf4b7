import { basename } from 'node:path';
import type { Asked, AskRequest, JsonObject } from '../../api/types.ts';
import { sleep, systemClock } from '../../base/clock.ts';
import { CountersignError } from '../../base/errors.ts';
import type { Gate } from '../../client/gate.ts';
import { newId } from '../../client/ids.ts';
import { previewing } from '../../client/previewing.ts';
import { NotApprovedError } from '../../client/refusal.ts';
import type { Transport } from '../../client/transport.ts';
import { askAndStay, sourceFor, waitUntilSettled } from '../../client/waiting.ts';
import { takeBoundLease } from '../binding.ts';
import { firstLook } from '../looks.ts';
import type { Deadline } from './deadline.ts';
import { checkoutFor, describeUse, sessionOf } from './describe.ts';
import type { Prompts } from './prompts.ts';
import { isLeftToAgent } from './reads.ts';
import { digestOf, type Receipts } from './receipts.ts';
import { subjectOf } from './subject.ts';
import type { Agent, ToolUse } from './types.ts';

// The hooks of one call follow each other at once.
const SAME_CALL_WITHIN_MS = 60_000;
const TWIN_LOOKS = 100;
const TWIN_LOOK_EVERY_MS = 50;

export interface HookTools {
  agent: Agent;
  transport: Transport;
  gate: Gate;
  receipts: Receipts;
  prompts: Prompts;
  /** Tells this hook apart from the others that the same call may pass. */
  hookId: string;
  deadline: Deadline;
  /** Gets a request that no rule or grant has approved. Returns whether the agent's own prompt takes it from here. */
  offerToKeyboard?(asked: Asked): boolean;
  /** That prompt may be on the screen while the card is open. */
  isBesidePrompt?: boolean;
  /** The hook may leave a request that still waits, which therefore must not take the lease for it. */
  mayLeave?: boolean;
}

/** Resolves once the agent may run the call, which is then finished as handed off, or is left to it. Otherwise it rejects. */
export async function approveUse(use: ToolUse, context: HookTools): Promise<'allow' | 'ask' | 'pass'> {
  const { agent, gate, receipts, hookId, deadline } = context;
  const { binding, ...call } = await describeUse(use);
  if (await passedAnotherHook(use, call.args, context)) return 'allow';

  const claimId = newId();
  const request: AskRequest = {
    ...call,
    ...provenanceOf(use, agent),
    tool: use.tool,
    server: use.server,
    callId: use.callId ?? newId(),
    maxWait: `${deadline.maxWaitMs}ms`,
    attached: true,
    keyboard: context.offerToKeyboard && (context.isBesidePrompt ? 'beside' : true),
    canPass: use.reader && true,
    claim: { claimId, result: 'handed-off', whenApproved: !context.mayLeave },
  };
  deadline.catchInterruptions();
  const subject = subjectOf(use, call);
  const asking = subject ? previewing(gate, () => firstLook(subject)) : gate;
  let pending: Asked | undefined;
  const onWait = (first: Asked): AbortSignal => {
    pending = first;
    context.offerToKeyboard?.(first);
    return deadline.watch();
  };
  const send = (body: AskRequest): Promise<Asked> =>
    context.mayLeave ? asking.ask(body) : askAndStay(asking, body, onWait);
  const asked = await ask(send, request, () => !!pending).catch((error: unknown) => {
    if (!isLeftToAgent(error)) throw error;
  });
  if (!asked) return 'pass';
  const receipt = { approvalId: asked.id, claimId, callId: use.callId, passed: [hookId] };
  if (asked.claimed && asked.outcome) {
    if (agent.reportsResults && !use.reader) receipts.write(use, { ...receipt, at: Date.now() });
    return use.isPlanning ? 'pass' : 'allow';
  }
  if (!pending && context.offerToKeyboard?.(asked)) return 'ask';

  const signal = deadline.watch();
  const approval = await waitUntilSettled(sourceFor(gate, request), asked, { signal });
  try {
    const lease = await takeBoundLease(gate, approval, request, { binding, subject, signal, reportWithinMs: 0 });
    receipts.write(use, { ...receipt, at: Date.now(), digest: digestOf(use, call.args) });
    await lease.finish('handed-off');
    receipts.sweep();
  } catch (error) {
    if (!(error instanceof NotApprovedError && error.source === 'spent')) throw error;
    // An approval that was used before this hook asked is a replay, unless another hook has only just used it.
    const isTwin =
      (pending ?? asked).outcome === null
        ? wasHandedOffByTwin(gate, asked.id, signal)
        : passedAnotherHook(use, call.args, context);
    if (!(await isTwin)) throw error;
  }
  return 'allow';
}

/** A root session, as the daemon knows it. */
export function sessionFields(
  session: Pick<ToolUse, 'sessionId' | 'project'>,
  agent: Agent,
): { sessionId: string; title: string; scope: { project: string } } {
  const { project } = checkoutFor(session);
  return {
    sessionId: session.sessionId,
    title: `${agent.title} in ${basename(project) || project}`,
    scope: { project },
  };
}

export function provenanceOf(use: ToolUse, agent: Agent): Partial<AskRequest> {
  const { sessionId, title, scope } = sessionFields(use, agent);
  const root = { id: sessionId, title };
  return {
    sessionId: sessionOf(use),
    title: use.subAgent ? `${use.subAgent.type ?? 'A sub-agent'} of ${root.title}` : root.title,
    parents: use.subAgent && [root],
    turnId: use.turnId,
    scope,
  };
}

/** Some models reuse their call ids. A different call is then asked afresh, as is one that only a rule had let through. */
async function ask(
  send: (request: AskRequest) => Promise<Asked>,
  request: AskRequest,
  hasWaited: () => boolean,
): Promise<Asked> {
  try {
    const asked = await send(request);
    if (asked.claimed || hasWaited() || asked.state !== 'approved' || asked.source === 'answer') return asked;
  } catch (error) {
    if (!(error instanceof CountersignError && error.code === 'call-conflict')) throw error;
  }
  return send({ ...request, callId: newId() });
}

/**
 * Whether a person has just approved this call through another hook: an earlier event of the same agent, or the hook
 * that another agent's settings hold. The agent runs it once, after all of them, so they are not asked again.
 */
async function passedAnotherHook(
  use: ToolUse,
  shown: JsonObject,
  { gate, receipts, hookId }: HookTools,
): Promise<boolean> {
  const receipt = receipts.read(use);
  if (!receipt?.digest || receipt.passed.includes(hookId) || Math.abs(Date.now() - receipt.at) > SAME_CALL_WITHIN_MS)
    return false;
  const callId = use.outerCallId ?? use.callId;
  const hasOtherId = callId && receipt.callId && callId !== receipt.callId;
  if (hasOtherId || receipt.digest !== digestOf(use, shown)) return false;
  const approval = await gate.get(receipt.approvalId).catch(() => undefined);
  if (approval?.outcome !== 'handed-off' || approval.sessionId !== sessionOf(use)) return false;
  receipts.write(use, { ...receipt, passed: [...receipt.passed, hookId] });
  return true;
}

/** Two hooks that waited on one card for one call id both answer for that call, once the one with the lease has. */
async function wasHandedOffByTwin(gate: Gate, id: string, signal: AbortSignal): Promise<boolean> {
  for (let look = 0; look < TWIN_LOOKS && !signal.aborted; look++) {
    const { outcome } = await gate.get(id);
    if (outcome !== null) return outcome === 'handed-off';
    await sleep(systemClock, TWIN_LOOK_EVERY_MS, signal);
  }
  return false;
}
