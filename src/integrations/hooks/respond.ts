// The door for coding agents: it takes one hook event to the daemon. agents/ holds each agent's own format.
import { CountersignError, messageOf } from '../../base/errors.ts';
import { httpGate } from '../../client/http-gate.ts';
import { type Env, readKey } from '../../client/local.ts';
import { NotApprovedError } from '../../client/refusal.ts';
import { Transport } from '../../client/transport.ts';
import { refusalText, warnOnStderr } from '../refusal-text.ts';
import { reportResult, withdrawCards } from './after.ts';
import { approveUse } from './before.ts';
import type { Deadline } from './deadline.ts';
import { oneUsePerPlace } from './reads.ts';
import { Receipts } from './receipts.ts';
import type { Agent, HookEvent, HookResponse } from './types.ts';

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
  deadline: Deadline;
}

/** Decides a call. Every failure is a denial. */
export async function decide(
  { eventName, use }: Extract<HookEvent, { type: 'before' }>,
  context: HookContext,
): Promise<HookResponse> {
  const { agent, installation, deadline } = context;
  try {
    const { transport, receipts } = open(context);
    const before = { agent, gate: httpGate(transport), receipts, hookId: `${installation} ${eventName}`, deadline };
    let decision: HookResponse['decision'] = 'allow';
    for (const one of oneUsePerPlace(use)) if ((await approveUse(one, before)) === 'pass') decision = 'pass';
    return { decision, reason: 'Approved through countersign.' };
  } catch (error) {
    return deadline.stoppedFor ? { decision: 'deny', reason: deadline.stoppedFor } : denialFor(error);
  }
}

/** Passes on what an agent reports. The agent is not waiting for an answer, so a failure only leaves a card less exact. */
export async function takeNote(event: Exclude<HookEvent, { type: 'before' }>, options: DaemonOptions): Promise<void> {
  if (event.type === 'other') return;
  try {
    const { transport, receipts } = open(options);
    if (event.type === 'after') return await reportResult(event, httpGate(transport), receipts);
    receipts.sweep();
    await withdrawCards(event, httpGate(transport), transport);
  } catch (error) {
    warnOnStderr(messageOf(error));
  }
}

export function denialFor(error: unknown): HookResponse {
  const isAbsent = error instanceof NotApprovedError && error.source === 'absent';
  return { decision: isAbsent ? 'absent' : 'deny', reason: refusalText(error, warnOnStderr) };
}

function open({ url, dataDir, keyFile }: DaemonOptions): { transport: Transport; receipts: Receipts } {
  const env: Env = dataDir === undefined ? process.env : { ...process.env, COUNTERSIGN_DATA_DIR: dataDir };
  const key = keyFile === undefined ? undefined : readKey(keyFile);
  if (keyFile !== undefined && key === undefined) {
    throw new CountersignError('bad-config', `There is no key in ${keyFile}. Check --key-file.`);
  }
  return { transport: new Transport({ url, key, env }), receipts: new Receipts(env) };
}
