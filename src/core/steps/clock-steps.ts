// Stored deadlines are times of day. When the clock is set back they move with it, so that each period keeps its length.

import type { Work } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import type { Collection } from '../model/store-port.ts';
import { retimeBudgets } from './budgets.ts';
import { draftOf, write } from './draft.ts';

export interface StepBack {
  backMs: number;
  /** It may have been more, so nobody knows how old a permission is. */
  atLeast?: boolean;
}

/** Documents that permit something until a time. */
export type Permissions = Collection<{ expiresAt?: number }>;

const TIMES = ['pushedAt', 'expiresAt', 'sendBy', 'graceUntil', 'abandonAt', 'noteUntil'] as const;
const RECORDS_A_TURN = 200;

function endOfPermission({ now }: Work, { backMs, atLeast }: StepBack, expiresAt: number): number {
  return Math.min(expiresAt - backMs, atLeast ? now : Infinity);
}

function retime(work: Work, stored: ApprovalRecord, step: StepBack): void {
  const { backMs } = step;
  const { deadline } = stored.ask;
  const record = deadline === undefined ? stored : { ...stored, ask: { ...stored.ask, deadline: deadline - backMs } };
  if (record !== stored) work.tx.redact(record);
  const draft = draftOf(record);
  const { status } = draft;
  const { settlement, lease, spent } = status;
  for (const name of TIMES) if (status[name] !== undefined) status[name] -= backMs;
  if (settlement) status.settlement = { ...settlement, at: settlement.at - backMs };
  if (spent) status.spent = spent.map((charge) => ({ ...charge, at: charge.at - backMs }));
  if (lease) {
    const aliveUntil = lease.aliveUntil && lease.aliveUntil - backMs;
    status.lease = { ...lease, expiresAt: endOfPermission(work, step, lease.expiresAt), aliveUntil };
  }
  write(work, draft);
}

/** It must come before any other step under the new time, and so is one transaction however much is open. */
export async function followClock(work: Work, step: StepBack, permissions: Permissions[]): Promise<void> {
  const { context, tx, now } = work;
  const { perMs, cooldownMs } = context.limits;
  tx.retimeRows({ pushed: now - perMs, denied: now - cooldownMs }, step.backMs);
  await retimeBudgets(work, step.backMs);
  for (const collection of permissions) {
    await tx.retime(collection, step.backMs, (permission) => {
      const { expiresAt } = permission;
      return expiresAt === undefined ? undefined : { ...permission, expiresAt: endOfPermission(work, step, expiresAt) };
    });
  }
  for (const [index, id] of (await tx.live('all')).entries()) {
    const record = await tx.approval(id);
    if (record) retime(work, record, step);
    if ((index + 1) % RECORDS_A_TURN === 0) await new Promise(setImmediate);
  }
}
