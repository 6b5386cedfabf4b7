import type { Call } from '../base/types.ts';
import type { Policy, Verdict } from '../core/model/policy-port.ts';
import { behavioursOf, type Part } from './behaviour/part.ts';
import { grantsFor } from './grants/index.ts';
import { causeOf, judge, judgeAgain, type Ruling } from './judge.ts';
import type { Obstacle } from './obstacles.ts';
import { ProtectedFiles } from './protected.ts';
import { Roster } from './roster.ts';
import { Rulebook } from './rulebook.ts';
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
  const protectedFiles = new ProtectedFiles(options.protectedPaths ?? []);

  /** Without a subject, no grant is offered. */
  function verdictOf(ruling: Ruling, subject?: Subject): Verdict {
    if (ruling.action === 'allow') return { action: 'allow', rule: ruling.entry.label };
    if (ruling.action === 'deny') return { action: 'deny', rule: ruling.entry.label, reason: ruling.reason };

    const terms = termsBook.strictest(ruling.entries);
    if (terms.rule && Array.isArray(terms.approvers) && roster.resolve(terms, []).length === 0) {
      return { action: 'deny', rule: terms.rule, reason: 'Its list of approvers is empty, so nobody can approve.' };
    }
    const matched = ruling.entries.map((entry) => entry?.ref ?? null);
    const asking = { action: 'ask', terms, matched } as const;
    if (!subject) return asking;
    const told = { ...asking, does: behavioursOf(subject.parts), cause: causeOf(ruling.asked ?? []) };
    const forbidsGrants = ruling.entries.some((entry) => entry?.rule.action === 'ask' && !entry.rule.grants);
    // A grant stands in for one participant's own tap, which a quorum or `selfApproval: false` would not accept.
    if (forbidsGrants || terms.quorum > 1 || !terms.selfApproval) return told;
    return { ...told, ...grantsFor(subject, ruling.asked ?? []) };
  }

  return {
    decide(call) {
      const subject = new Subject(call, protectedFiles);
      const ruling = judge(rulebook, subject);
      const verdict = verdictOf(ruling, subject);
      return onlyLooks(subject, ruling) ? { ...verdict, onlyLooks: true } : verdict;
    },
    decideAgain: (call, matched) =>
      verdictOf(judgeAgain(rulebook, new Subject({ ...call, args: {} }, protectedFiles), matched)),
    explain(call) {
      const subject = new Subject(call, protectedFiles);
      const ruling = judge(rulebook, subject);
      return { parts: subject.parts, obstacle: ruling.action === 'ask' ? ruling.obstacle : undefined };
    },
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
