// What a call does, in the few words that lead its card and its notification.

import type { Consequence } from '../../base/preview.ts';
import type { Behaviour, Cause } from '../../base/types.ts';
import type { Approval } from '../../core/model/approval.ts';
import type { Span } from '../message.ts';
import { baseName } from './base-name.ts';
import { glimpse } from './reveal.ts';
import { literal, spansOf } from './spans.ts';
import type { Key, Words } from './words.ts';

const LONGEST_NAME = 32;
const LEADING_CD = /^\s*cd [^\s;&|`$]+ *&&/;
const SECOND_COMMAND = /[;|\n`]|(?<!>)&|\$\(/;

/** A catalogue's key, and its values. Texts are foreign. */
interface Phrase {
  key: Key;
  values?: Record<string, string | number>;
}

/** The gravest first. */
const GRAVITY: Key[] = [
  'does.delete-branch',
  'does.force-push',
  'does.delete',
  'does.uncommitted',
  'does.unmerged',
  'does.stashes',
  'does.publish',
  'does.push',
  'does.overwrite',
];

const BY_BEHAVIOUR: Partial<Record<Behaviour, Key>> = {
  destroy: 'does.destroy',
  publish: 'does.send',
  secret: 'does.secret',
  system: 'does.system',
  code: 'does.code',
  fetch: 'does.fetch',
  edit: 'does.edit',
};

function phraseOf(consequence: Consequence): Phrase | undefined {
  const atLeast = 'atLeast' in consequence && consequence.atLeast ? 1 : 0;
  switch (consequence.kind) {
    case 'push': {
      const { deletes, forced, branch } = consequence;
      return { key: deletes ? 'does.delete-branch' : forced ? 'does.force-push' : 'does.push', values: { branch } };
    }
    case 'publish':
      return { key: 'does.publish', values: { name: consequence.name, version: consequence.version } };
    case 'delete':
    case 'overwrite':
    case 'uncommitted':
    case 'stashes':
    case 'unmerged': {
      const { kind, count } = consequence;
      return count > 0 ? { key: `does.${kind}`, values: { count, atLeast } } : undefined;
    }
    default:
      return undefined;
  }
}

/** The gravest of the measured consequences of a command. */
function measured({ preview = [] }: Approval): Phrase | undefined {
  const phrases = preview.flatMap((consequence) => phraseOf(consequence) ?? []);
  return phrases.sort((a, b) => GRAVITY.indexOf(a.key) - GRAVITY.indexOf(b.key))[0];
}

function edited({ preview = [], facts }: Approval): Phrase | undefined {
  const [first, ...others] = preview.filter((consequence) => consequence.kind === 'file');
  if (others.length > 0) return { key: 'does.files', values: { count: others.length + 1 } };
  const path = first?.path ?? facts.diff?.path;
  return path === undefined
    ? undefined
    : { key: `does.${first?.change ?? 'edited'}`, values: { file: baseName(path) } };
}

/** What the policy knows from the text alone. */
function judged({ does, why }: Cause): Phrase | undefined {
  if (does === 'system' && why === 'dependency') return { key: 'does.dependency' };
  const key = BY_BEHAVIOUR[does];
  return key && { key };
}

function spell({ key, values = {} }: Phrase, { around }: Words): Span[] {
  const spelled = Object.entries(values).map(([name, value]) => [
    name,
    typeof value === 'string' ? [literal(glimpse(value, LONGEST_NAME).trim() || '␣')] : value,
  ]);
  return around(key, Object.fromEntries(spelled));
}

/** The question that an open card asks. It never passes a count off as all that a longer line does. */
export function headlineOf(approval: Approval, words: Words): Span[] {
  const { facts, cause, tool, display } = approval;
  const ask = (phrase: Phrase, key: Key = 'ask.only'): Span[] => words.around(key, { what: spell(phrase, words) });
  if (display?.kind === 'plan') return spansOf(words.say('ask.plan'));
  if (facts.command === undefined) {
    const reads = display?.kind === 'read' && cause?.does === 'secret';
    return ask(edited(approval) ?? (reads ? { key: 'does.secret' } : { key: 'does.tool', values: { tool } }));
  }
  const phrase = measured(approval);
  if (phrase) {
    const isAlone = !SECOND_COMMAND.test(facts.command.replace(LEADING_CD, '').trim());
    const others = (approval.preview ?? []).filter(phraseOf).length > 1;
    return ask(phrase, isAlone && !others ? 'ask.only' : 'ask.more');
  }
  const known = cause && judged(cause);
  return known ? ask(known) : spansOf(words.say('ask.command'));
}
