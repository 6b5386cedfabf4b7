// The agent's own prompt and the card at once. The agent takes whichever answers first, and says nothing when that is
// the keyboard. So we conclude it from what follows: a signal, the end of the call, or the end of its batch.

import type { Asked, CallOutcome } from '../../api/types.ts';
import { closeAtTerminal, httpQuestions } from '../../client/http-gate.ts';
import { NotApprovedError } from '../../client/refusal.ts';
import { withdraw } from '../../client/waiting.ts';
import { approveUse, type HookTools } from './before.ts';
import type { Prompt } from './prompts.ts';
import { shortHash } from './receipts.ts';
import type { HookEvent, HookResponse, OwnPrompt, ToolUse } from './types.ts';

/** Decides a call of an agent that has a prompt of its own. It rejects if the call is refused. */
export async function decideWithPrompt(
  use: ToolUse,
  prompt: OwnPrompt,
  tools: HookTools,
): Promise<HookResponse['decision']> {
  if (prompt === 'open' || prompt === 'open-if-ours') return waitBesidePrompt(use, prompt === 'open', tools);
  const isReported = prompt === 'instead-if-attended' && tools.agent.reportsResults;
  // These agents say nothing of a No, so a prompt that is left must not get the result of this call.
  if (isReported) tools.prompts.take(use);
  let asked: Asked | undefined;
  const offerToKeyboard = (request: Asked): boolean => {
    asked = request;
    const { id, callId: askedAs, keyboard, state, source } = request;
    if (prompt !== 'beside' || !keyboard || (state !== 'pending' && source !== 'absent')) return false;
    // Without its file nothing would answer the prompt from chat, so the call is held instead.
    const isNoted = tools.prompts.write(use, { ids: [id], callId: use.callId, askedAs, isShown: false }, 'wx');
    return isNoted && state === 'pending';
  };
  const isBesidePrompt = prompt === 'beside';
  return approveUse(use, { ...tools, offerToKeyboard, isBesidePrompt, mayLeave: isBesidePrompt }).catch((error) => {
    if (!asked || !fallsToKeyboard(error, asked)) throw error;
    if (prompt === 'instead-if-attended' && !tools.agent.isAttended(process.env)) throw error;
    if (isReported) tools.prompts.write(use, { ids: [asked.id], isShown: false });
    return 'absent';
  });
}

/** Whether the person has said No or pressed Esc: Claude Code then sends the waiting hook SIGTERM. */
export function watchForDismissal(): () => boolean {
  let dismissed = false;
  process.once('SIGTERM', () => {
    dismissed = true;
  });
  return () => dismissed;
}

async function waitBesidePrompt(use: ToolUse, takesAny: boolean, tools: HookTools): Promise<HookResponse['decision']> {
  const { prompts } = tools;
  const earlier = prompts.read(use);
  // The agent asks for a reason of its own, which no rule of ours may answer.
  if (!earlier && !takesAny) return 'pass';
  const isDismissed = watchForDismissal();
  const cancel: typeof tools.gate.cancel = (id) => (isDismissed() ? closeApproval(id, tools) : tools.gate.cancel(id));
  let asked: Asked | undefined;
  const offerToKeyboard = (request: Asked): boolean => {
    asked = request;
    // If a script of the call has changed since, it was asked afresh.
    for (const id of earlier?.ids ?? []) if (id !== request.id) void withdraw(tools.gate, id);
    prompts.write(use, { ids: [request.id], callId: earlier?.callId, isShown: true });
    return false;
  };
  try {
    const sameCall = { ...use, callId: earlier?.askedAs };
    const gate = { ...tools.gate, cancel };
    const decision = await approveUse(sameCall, { ...tools, gate, offerToKeyboard, isBesidePrompt: true });
    if (decision === 'allow') prompts.noteTold(use, { allowed: true });
    return decision;
  } catch (error) {
    // A plan permits nothing, so its dialog stays unless it was refused.
    if (use.kind === 'plan' && asked?.state !== 'denied' && !isFrom(error, 'answer')) return 'pass';
    if (fallsToKeyboard(error, asked)) return 'absent';
    if (!isDismissed()) prompts.noteTold(use, { allowed: false });
    throw error;
  }
}

function fallsToKeyboard(error: unknown, asked: Asked | undefined): boolean {
  return isFrom(error, 'absent') && asked?.keyboard === true;
}

function isFrom(error: unknown, source: NotApprovedError['source']): boolean {
  return error instanceof NotApprovedError && error.source === source;
}

/** The call has run. Resolves to whether that was on the keyboard's word, which the card then says. */
export async function ranOnKeyboard(
  { use, result, durationMs = 0 }: Extract<HookEvent, { type: 'after' }>,
  tools: HookTools,
): Promise<boolean> {
  const prompt = tools.prompts.take(use);
  if (!prompt) return false;
  const { told } = prompt;
  const startedBy = Date.now() - process.uptime() * 1000 - durationMs;
  const tookOurs = told?.allowed && told.at <= startedBy && told.answers === answersOf(use.input.answers);
  if (!tookOurs) await closeCards(prompt, tools, result ?? 'handed-off');
  return !tookOurs;
}

/** The session has gone on, so a call whose prompt is left did not run. */
export async function closePrompts(session: string, tools: HookTools): Promise<void> {
  for (const prompt of tools.prompts.takeAll(session)) {
    // The agent's own deny rules come before its prompt.
    if (!prompt.isShown) await Promise.all(prompt.ids.map((id) => withdraw(tools.gate, id)));
    else if (prompt.told?.allowed !== false) await closeCards(prompt, tools, 'never-ran');
  }
}

/** Esc or No has ended the turn. `declined`: it was pressed in a prompt, and not while a call ran. */
export async function dismissPrompts(session: string, declined: boolean, tools: HookTools): Promise<void> {
  const shown = tools.prompts.takeAll(session).filter(({ isShown, told }) => isShown && told?.allowed !== false);
  // Of several, one may have been running.
  const outcome = declined && shown.length === 1 ? 'never-ran' : undefined;
  for (const prompt of shown) if (outcome || !prompt.told) await closeCards(prompt, tools, outcome);
}

/** Tells the answers that a dialog ended with from ours. */
export function answersOf(answers: unknown): string | undefined {
  return answers ? shortHash(JSON.stringify(answers)) : undefined;
}

async function closeCards({ ids, areQuestions }: Prompt, tools: HookTools, outcome?: CallOutcome): Promise<void> {
  for (const id of ids) {
    if (areQuestions) await httpQuestions(tools.transport).cancel(id, { answered: 'terminal' });
    else await closeApproval(id, tools, outcome);
  }
}

/** Where the keyboard had no say, the card is only withdrawn. */
function closeApproval(id: string, { transport, gate }: HookTools, outcome?: CallOutcome): Promise<Asked> {
  return closeAtTerminal(transport, id, outcome).catch(() => gate.cancel(id));
}
