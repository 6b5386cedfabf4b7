import { type Asked, type Call, holdsToken } from './call.ts';
import { OWNERS, personOf } from './cast.ts';
import { FINANCE } from './refunds.ts';
import { type Rule, rulesOf, type Setup } from './rules.ts';

const hasSameMatch = (a: Rule, b: Rule) => a.tool === b.tool && a.word === b.word;
const isSameRule = (a: Rule, b: Rule) => a.name === b.name && (!!a.name || hasSameMatch(a, b));

/** A deny wins, and otherwise the first rule that fits. */
function decide(setup: Setup, call: Asked, holdsWord: (rule: Rule, word: string) => boolean) {
  const fitting = rulesOf(setup).filter(
    (rule) => (rule.tool ?? call.tool) === call.tool && (!rule.word || holdsWord(rule, rule.word)),
  );
  return fitting.find(({ action }) => action === 'deny') ?? fitting[0];
}

/** The rule for a call whose raw text is known: when it arrives, and when it is claimed. */
export const ruleFor = (setup: Setup, call: Asked) => decide(setup, call, (_, word) => call.args.text.includes(word));

/** The rule for a queued call at the front. Of a masked text, all that is known is the rule that it met. */
export function ruleAtFront(setup: Setup, call: Call): Rule {
  if (!holdsToken(call)) return ruleFor(setup, call);
  const isKnownToFit = (rule: Rule) => isSameRule(rule, call.rule) || hasSameMatch(rule, call.rule);
  const today = decide(setup, call, isKnownToFit);
  // Where its own rule is gone and no other asks, it falls to the owners.
  return today.action === 'allow' && !isKnownToFit(today) ? { action: 'ask' } : today;
}

/** The people whom a rule names for this call. */
export function namedBy({ deployers }: Setup, call: Asked, { approvers = OWNERS, selfApproval = true }: Rule) {
  const asking = call.participants.map(personOf);
  const named =
    approvers === 'participants' ? asking : approvers.flatMap((name) => (name === 'deployers' ? deployers : name));
  return [...new Set(named)].filter((person) => selfApproval || !asking.includes(person));
}

/** Who may answer today a call that is asked under its own rule, which may since have changed or gone. */
export function approversOf(setup: Setup, call: Call) {
  const { rule } = call;
  const named = (by: Rule) => namedBy(setup, call, by);
  if (!rule.approvers) return named(rule);
  const asking = rulesOf(setup).filter(({ action }) => action === 'ask');
  const today = asking.find((other) => isSameRule(other, rule));
  if (Array.isArray(today?.approvers) && Array.isArray(rule.approvers))
    return named({ ...today, selfApproval: rule.selfApproval ?? today.selfApproval });
  const trusted = today ? named(today) : [...OWNERS, ...FINANCE, ...asking.flatMap(named)];
  return named(rule).filter((person) => trusted.includes(person));
}
