// What a tap on `Always allow` would give, which is also what a call needs in order to pass without a tap.

import { sha256 } from '../../base/canonical.ts';
import { isLarge } from '../../base/large.ts';
import type { GrantOffer } from '../../core/model/format.ts';
import type { Asked } from '../judge.ts';
import type { Entry } from '../rulebook.ts';
import type { Subject } from '../subject.ts';
import { type Binding, isRisky, offerKeyOf } from './binding.ts';
import { bindLine, bindShellPart } from './commands.ts';
import { formerGrant } from './former.ts';
import { bindCall, bindToolPart } from './tools.ts';

/** More than this would not fit a line of the card. */
const MOST_PARTS = 8;

interface Grants {
  grant?: GrantOffer;
  formerGrant?(): ReturnType<typeof formerGrant>;
}

export function grantsFor(subject: Subject, asked: Asked[]): Grants {
  const { args, display } = subject.call;
  // A command's grant binds each argument beside it, which for megabytes would take too long.
  if (subject.isProtected || (display?.kind === 'command' && isLarge(args))) return {};
  const rules = [...new Set(asked.map(({ entry }) => ruleOf(entry)))].sort();
  return { grant: offerFor(subject, asked, rules), formerGrant: () => formerGrant(subject, rules) };
}

function offerFor(subject: Subject, asked: Asked[], rules: string[]): GrantOffer | undefined {
  const isCommand = subject.call.display?.kind === 'command';
  if (isCommand ? !subject.isBash : subject.overridesSandbox) return undefined;
  if (asked.some(({ part }) => !part.fixed)) return undefined;
  const whole = (): GrantOffer | undefined => {
    if (subject.parts.some((part) => !part.fixed)) return undefined;
    return offerOf(subject, rules, isCommand ? bindLine(subject) : bindCall(subject));
  };
  const risky = asked.filter(({ does }) => isRisky(does));
  if (risky.length > 0) {
    return risky.every(({ entry }) => entry?.rule.action === 'ask' && entry.rule.grantsRisky) ? whole() : undefined;
  }

  const offers = new Map<string, GrantOffer>();
  for (const { part, entry, does } of asked) {
    const binding = isCommand ? bindShellPart(subject, part, does) : bindToolPart(subject, part, does);
    if (!binding) return undefined;
    if (binding === 'whole') return whole();
    const offer = offerOf(subject, [ruleOf(entry)], binding);
    if (offers.set(offer.key, offer).size > MOST_PARTS) return whole();
  }
  const all = [...offers.values()];
  if (all.length < 2) return all[0] ?? whole();
  return { key: [...offers.keys()].join(' '), coverage: { kind: 'several', parts: all.map((one) => one.coverage) } };
}

function offerOf(subject: Subject, rules: string[], { coverage, bound, args, holdsValues }: Binding): GrantOffer {
  const key = offerKeyOf(subject, rules, ...bound);
  return { key: args ? `${key}.${sha256(args)}` : holdsValues ? `${key}.` : key, coverage };
}

/**
 * A grant ends when its rule changes. A rule that only asks the owners about some behaviours says what having no rule
 * says, so grants outlive the adding or rewording of one.
 */
function ruleOf(entry: Entry | undefined): string {
  if (!entry) return '';
  const { rule, ref } = entry;
  const { does, ...others } = rule.match;
  const isGeneral = does && !Object.values(others).some(Boolean);
  return isGeneral && rule.action === 'ask' && rule.terms.approvers === 'owners' ? '' : ref.content;
}
