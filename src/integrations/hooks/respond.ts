// The door for coding agents: it takes one hook event to the daemon. agents/ holds each agent's own format.
import { CountersignError, messageOf } from '../../base/errors.ts';
import { httpGate, reportSession } from '../../client/http-gate.ts';
import { type Env, readKey } from '../../client/local.ts';
import { Transport } from '../../client/transport.ts';
import { refusalText, warnOnStderr } from '../refusal-text.ts';
import { reportResult, withdrawCards } from './after.ts';
import { approveUse, type HookTools } from './before.ts';
import type { Deadline } from './deadline.ts';
import { closePrompts, decideWithPrompt, dismissPrompts, ranOnKeyboard } from './keyboard.ts';
import { isLeftToOwnHook, noteOwnHook } from './own-hook.ts';
import { Prompts } from './prompts.ts';
import { oneUsePerPlace } from './reads.ts';
import { Receipts } from './receipts.ts';
import type { Agent, HookEvent, HookResponse, OwnPrompt, ToolUse } from './types.ts';

/** Where a hook finds the daemon. An agent started from a desktop has none of a shell's variables. */
export interface DaemonOptions {
  url?: string;
  dataDir?: string;
  keyFile?: string;
}

export interface HookContext extends DaemonOptions {
  agent: Agent;
  /** Tells this installed hook apart from others. */
  installation: string;
  /** The agent found this hook in the settings of another. */
  isBorrowed: boolean;
  deadline: Deadline;
}

const REASONS: Partial<Record<HookResponse['decision'], string>> = {
  ask: 'countersign also asks in chat. The first answer counts.',
  absent: 'countersign could not reach an owner in chat, so the decision is yours.',
};

/** Decides a call. Every failure is a denial. */
export async function decide(
  { eventName, use }: Extract<HookEvent, { type: 'before' }>,
  context: HookContext,
  prompt?: OwnPrompt,
): Promise<HookResponse> {
  const { deadline } = context;
  if (use.kind === 'questions') return answerDialog(use, context);
  try {
    const tools = open(context, eventName);
    if (use.comesAgain && isLeftToOwnHook(use, context, tools.receipts)) return { decision: 'pass', reason: '' };
    const uses = oneUsePerPlace(use);
    let decision: HookResponse['decision'] = 'allow';
    for (const one of uses) {
      // One prompt cannot stand for several requests.
      const decided = await (prompt && uses.length === 1
        ? decideWithPrompt(one, prompt, tools)
        : approveUse(one, tools));
      if (decided !== 'allow') decision = decided;
    }
    return { decision, reason: REASONS[decision] ?? 'Approved through countersign.' };
  } catch (error) {
    return deadline.stoppedFor ? { decision: 'deny', reason: deadline.stoppedFor } : denialFor(error);
  }
}

/** An answer permits nothing, so after a failure the dialog is left to the keyboard. */
async function answerDialog(use: ToolUse, context: HookContext): Promise<HookResponse> {
  const answers = await import('./questions.ts').then(({ askInChat }) => askInChat(use, open(context))).catch(warn);
  return { decision: answers ? 'allow' : 'pass', reason: '', answers };
}

/**
 * Passes on what an agent reports, and resolves to what it should go on with, if anything. No call waits for this, so a
 * failure only leaves a card less exact.
 */
export async function takeNote(
  event: Exclude<HookEvent, { type: 'before' }>,
  context: HookContext,
): Promise<string | undefined> {
  if (event.type === 'other') return undefined;
  try {
    const tools = open(context);
    const { transport, gate, receipts } = tools;
    if (event.type === 'turn') {
      if (isLeftToOwnHook(event, context, receipts)) return undefined;
      if (event.event === 'typed') noteOwnHook(event, context, receipts);
      return await (await import('./turns.ts')).reportTurn(event, tools);
    }
    if (event.type === 'batch-ended') await closePrompts(event.session, tools);
    else if (event.type === 'after') {
      if (await ranOnKeyboard(event, tools)) receipts.remove(event.use);
      else await reportResult(event, gate, receipts);
    } else {
      const { sessionId, turnId, declined = false } = event;
      receipts.sweep();
      await dismissPrompts(sessionId, declined, tools);
      await withdrawCards(event, gate, transport);
      await reportSession(transport, { sessionId, event: turnId === undefined ? 'ended' : 'interrupted' });
    }
  } catch (error) {
    warn(error);
  }
  return undefined;
}

export function denialFor(error: unknown): HookResponse {
  return { decision: 'deny', reason: refusalText(error, warnOnStderr) };
}

function warn(error: unknown): undefined {
  warnOnStderr(messageOf(error));
}

function open({ url, dataDir, keyFile, agent, installation, deadline }: HookContext, eventName = ''): HookTools {
  const env: Env = dataDir === undefined ? process.env : { ...process.env, COUNTERSIGN_DATA_DIR: dataDir };
  const key = keyFile === undefined ? undefined : readKey(keyFile);
  if (keyFile !== undefined && key === undefined) {
    throw new CountersignError('bad-config', `There is no key in ${keyFile}. Check --key-file.`);
  }
  const transport = new Transport({ url, key, env });
  const files = { receipts: new Receipts(env), prompts: new Prompts(env) };
  return { agent, deadline, hookId: `${installation} ${eventName}`, transport, gate: httpGate(transport), ...files };
}
