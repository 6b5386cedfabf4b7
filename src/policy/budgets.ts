// Which budgets a call would draw on. What is left of them is for the core to know.

import { digest } from '../base/digest.ts';
import type { Budget } from '../core/model/format.ts';
import type { Charge } from '../core/model/policy-port.ts';
import { judge, type Ruling } from './judge.ts';
import type { Entry, Rulebook } from './rulebook.ts';
import type { Subject } from './subject.ts';

/** Undefined unless the call gives a number that is not negative. */
function amountOf(subject: Subject, { sum }: Budget): number | undefined {
  const amount = sum === undefined ? 1 : subject.argument(sum);
  return typeof amount === 'number' && Number.isFinite(amount) && amount >= 0 ? amount : undefined;
}

export class Budgets {
  readonly #book: Rulebook;
  readonly #byRule = new Map<Entry, Budget>();

  constructor(book: Rulebook) {
    this.#book = book;
    for (const entry of book.entries) {
      const { rule, label, ref } = entry;
      if (rule.action !== 'allow' || !rule.budget) continue;
      const key = digest([rule.name ?? [ref.match, rule.budget.perMs], rule.budget.sum ?? null]);
      this.#byRule.set(entry, { key, rule: label, ...rule.budget });
    }
  }

  get all(): Budget[] {
    return [...this.#byRule.values()];
  }

  /** A rule whose budget is used up, or cannot count this call, does not match. */
  judge(subject: Subject, usedUp: Budget[] = []): { ruling: Ruling; charges?: Charge[] } {
    const charges = new Map<string, Charge>();
    const ruling = judge(this.#book, subject, (entry) => {
      const budget = this.#byRule.get(entry);
      if (!budget) return true;
      const amount = amountOf(subject, budget);
      if (amount === undefined || usedUp.some(({ key }) => key === budget.key)) return false;
      charges.set(budget.key, { budget, amount });
      return true;
    });
    if (charges.size === 0) return { ruling };
    if (ruling.action === 'allow') return { ruling, charges: [...charges.values()] };
    // A call that asks spends nothing, so no part of it may count on a budget.
    return { ruling: judge(this.#book, subject, (entry) => !this.#byRule.has(entry)) };
  }
}
