// The core's policy port, made from the rules, the roles and the budgets: a call in, a verdict out.

import type { Call } from '../base/types.ts';
import type { Policy, Verdict } from '../core/model/policy-port.ts';
import { behavioursOf, type Part } from './behaviour/part.ts';
import { Budgets } from './budgets.ts';
import { grantsFor } from './grants/index.ts';
import { causeOf, judgeAgain, type Ruling } from './judge.ts';
import type { Obstacle } from './obstacles.ts';
import { ProtectedFiles } from './protected.ts';
import { Roster } from './roster.ts';
import { Rulebook } from './rulebook.ts';
import { sidesOf } from './sides.ts';
import { Subject } from './subject.ts';
import { TermsBook } from './terms.ts';
import type { PolicyOptions, PolicySettings } from './types.ts';

/** For the operator, never for the model. */
export interface Explanation {
  parts: Part[];
  /** Why a rule that would have let the call through did not. */
  obstacle?: Obstacle;
}

interface ExplainingPolicy extends Policy {
  explain(call: Call): Explanation;
}

/** The policy for one configuration. It never changes: make another after a reload. */
export function createPolicy(settings: PolicySettings, options: PolicyOptions = {}): ExplainingPolicy {
  const roster = new Roster(settings, options.extraOwners);
  const rulebook = new Rulebook(settings.rules);
  const termsBook = new TermsBook(rulebook.entries, roster);
  const budgets = new Budgets(rulebook);
  const protectedFiles = new ProtectedFiles(options.protectedPaths ?? []);

  /** Without a subject, no grant is offered. */
  function verdictOf(ruling: Ruling, subject?: Subject): Verdict {
    if (ruling.action === 'allow') return { action: 'allow', rule: ruling.entry.label };
    if (ruling.action === 'deny') return { action: 'deny', rule: ruling.entry.label, reason: ruling.reason };

    const { entries, isSplit } =
      ruling.asked && ruling.entries.length > 1
        ? sidesOf(termsBook, ruling.asked)
        : { entries: ruling.entries, isSplit: false };
    if (isSplit) {
      const rule = entries.flatMap((entry) => entry?.label ?? []).join(', ');
      return {
        action: 'deny',
        rule,
        reason: 'Its parts are for different approvers. Run them separately.',
        split: true,
      };
    }
    const terms = termsBook.strictest(entries);
    if (terms.rule && Array.isArray(terms.approvers) && roster.resolve(terms, []).length === 0) {
      return { action: 'deny', rule: terms.rule, reason: 'Its list of approvers is empty, so nobody can approve.' };
    }
    const matched = entries.map((entry) => entry?.ref ?? null);
    if (!subject) return { action: 'ask', terms, matched };
    const told: Verdict = {
      action: 'ask',
      terms,
      matched,
      does: behavioursOf(subject.parts),
      cause: causeOf(ruling.asked ?? []),
    };
    const forbidsGrants = ruling.entries.some((entry) => entry?.rule.action === 'ask' && !entry.rule.grants);
    // A grant stands in for one participant's own tap, which a quorum or `selfApproval: false` would not accept.
    if (forbidsGrants || terms.quorum > 1 || !terms.selfApproval) return told;
    return Object.assign(told, grantsFor(subject, ruling.asked ?? []));
  }

  return {
    decide(call, usedUp) {
      const subject = new Subject(call, protectedFiles);
      const { ruling, charges } = budgets.judge(subject, usedUp);
      const verdict = verdictOf(ruling, subject);
      if (charges && verdict.action === 'allow') return { ...verdict, charges };
      return onlyLooks(subject, ruling) ? { ...verdict, onlyLooks: true } : verdict;
    },
    decideBriefly: (call) => verdictOf(budgets.judge(new Subject(call, protectedFiles), budgets.all).ruling),
    decideAgain: (call, matched) =>
      verdictOf(judgeAgain(rulebook, new Subject({ ...call, args: {} }, protectedFiles), matched)),
    explain(call) {
      const subject = new Subject(call, protectedFiles);
      const { ruling } = budgets.judge(subject);
      return { parts: subject.parts, obstacle: ruling.action === 'ask' ? ruling.obstacle : undefined };
    },
    budgets: () => budgets.all,
    owners: () => roster.owners,
    isOwner: (who) => roster.isOwner(who),
    personOf: (who) => roster.personOf(who),
    approversOf: (terms, participants) => termsBook.approversOf(terms, participants),
  };
}

function onlyLooks(subject: Subject, ruling: Ruling): boolean {
  const kind = subject.call.display?.kind;
  if ((kind !== 'read' && kind !== 'list') || ruling.action === 'deny') return false;
  if (ruling.action === 'ask' && ruling.entries.some(Boolean)) return false;
  return subject.parts.every(({ does }) => does.every((behaviour) => behaviour === 'read'));
}
