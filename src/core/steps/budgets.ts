// What allow rules have let through lately. It is read and spent in the transaction that decides, so no race overspends.

import type { Call } from '../../base/types.ts';
import type { Context, Work } from '../context.ts';
import type { ApprovalRecord, Budget, Status } from '../model/format.ts';
import type { Charge, Verdict } from '../model/policy-port.ts';
import type { Collection, Reader } from '../model/store-port.ts';

/** What was spent from one time to another. It counts until the later one has left the period. */
type Slot = [from: number, to: number, amount: number];

interface Ledger {
  slots: Slot[];
  until: number;
}

export interface BudgetUse extends Budget {
  used: number;
}

/** Beyond so many slots, spending is lumped into as many slices of the period, so that a ledger stays small. */
const EXACT_SLOTS = 200;

const LEDGERS: Collection<Ledger> = { name: 'budget', expiryOf: ({ until }) => until };

/** Without the rounding, 0.1 and 0.2 would not fit 0.3. */
function add(a: number, b: number): number {
  const sum = a + b;
  return Number.isInteger(sum) ? sum : Number(sum.toPrecision(15));
}

async function slotsOf(reader: Reader, { key, perMs }: Budget, now: number): Promise<Slot[]> {
  return ((await reader.document(LEDGERS, key))?.slots ?? []).filter(([, to]) => to > now - perMs);
}

async function usedOf(reader: Reader, budget: Budget, now: number): Promise<number> {
  return (await slotsOf(reader, budget, now)).reduce((used, [, , amount]) => add(used, amount), 0);
}

export function budgetsUsed({ policy, store, clock }: Context): Promise<BudgetUse[]> {
  return Promise.all(
    policy.budgets().map(async (budget) => ({ ...budget, used: await usedOf(store, budget, clock.now()) })),
  );
}

export function chargesOf(verdict: Verdict): Charge[] {
  return (verdict.action === 'allow' && verdict.charges) || [];
}

/** The verdict on a call that was put to people. It spends nothing, so no budget may speak for it. */
export function verdictWithoutBudgets({ policy }: Context, call: Call): Verdict {
  return policy.decide(call, policy.budgets());
}

/** The verdict once the rules whose budgets have no room for this call are passed over, and those budgets. */
export async function withinBudgets(
  { context, tx, now }: Work,
  call: Call,
  first: Verdict,
): Promise<{ verdict: Verdict; usedUp: Budget[] }> {
  const usedUp: Budget[] = [];
  for (let verdict = first; ; verdict = context.policy.decide(call, usedUp)) {
    const known = usedUp.length;
    for (const { budget, amount } of chargesOf(verdict)) {
      if (add(await usedOf(tx, budget, now), amount) > budget.max) usedUp.push(budget);
    }
    if (usedUp.length === known) return { verdict, usedUp };
  }
}

/** Resolves to what the request must remember, to give it back. */
export async function spend({ tx, now }: Work, charges: Charge[]): Promise<Status['spent']> {
  const spent = [];
  for (const { budget, amount } of charges) {
    const { key, perMs } = budget;
    const slots = await slotsOf(tx, budget, now);
    const [from, to, earlier] = slots.at(-1) ?? [-Infinity, -Infinity, 0];
    // Another replica's clock may be ahead.
    const at = Math.max(now, to);
    const joins = at === to || (slots.length >= EXACT_SLOTS && at - from < perMs / EXACT_SLOTS);
    if (joins) slots.pop();
    slots.push(joins ? [from, at, add(earlier, amount)] : [at, at, amount]);
    tx.put(LEDGERS, key, { slots, until: at + perMs });
    spent.push({ key, amount, at });
  }
  return spent;
}

export async function giveBack({ tx }: Work, { status }: ApprovalRecord): Promise<void> {
  for (const { key, amount, at } of status.spent ?? []) {
    const ledger = await tx.document(LEDGERS, key);
    if (!ledger) continue;
    const slots = ledger.slots.map(
      ([from, to, held]): Slot => [from, to, from <= at && at <= to ? Math.max(0, add(held, -amount)) : held],
    );
    tx.put(LEDGERS, key, { ...ledger, slots });
  }
}

export function retimeBudgets({ tx }: Work, backMs: number): Promise<void> {
  return tx.retime(LEDGERS, backMs, ({ slots, until }) => ({
    slots: slots.map(([from, to, amount]): Slot => [from - backMs, to - backMs, amount]),
    until: until - backMs,
  }));
}
