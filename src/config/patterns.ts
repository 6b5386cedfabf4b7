// Patterns as people write them for other tools, or as a word processor leaves them. Taken literally they match
// nothing, and a deny that matches nothing protects nobody.

import { quote } from './mistakes.ts';

/** The key that a pattern stands under. `name` is a tool's, an agent's or a server's. */
export type Place = 'name' | 'command' | 'argument';

const ODD_SPACE = /[^\S \t\n\r]/g;
const INVISIBLE = /[\u00ad\u200b\u2060]/g;
const FULL_WIDTH = /[\uff01-\uff5e]/g;
const DASH = /[\u2010-\u2015\u2212]/g;
const OPTION_DASH = /(?<=^|[ *])[\u2010-\u2015\u2212]+(?=([a-z][\w-]*))/gi;
const CURLY_QUOTED = /^[“”„‘’«](.*)[“”‘’»]$/s;
const BRACES = /(?<!\$)\{([\w.*/-]*(?:, ?[\w.*/-]*)+)\}/;
const WORD = String.raw`[*./-]*\w[\w.*/-]*`;
const WORDS = new RegExp(String.raw`^${WORD}(?:(?:\||, ?)${WORD})+$`);
const COMPARISON = /^(>=|<=|[<>≥≤]) *\$?(-?\d[\d,_]*(?:\.\d+)?)$/;
const COMPARATORS: Record<string, string> = { '>': 'gt', '>=': 'gte', '≥': 'gte', '<': 'lt', '<=': 'lte', '≤': 'lte' };
/** Where `:*` cannot be the start of a task's name, as it is in `npm run test:*`. */
const NO_TASK = /^(\S+|(git|gh|docker|kubectl|cargo|go|npm) \S+|.* -[\w-]+):\*$/;

/** Why a pattern could never match, and how to write it. */
export function misspelling(pattern: string, place: Place): string | undefined {
  const advice = typography(pattern, place) ?? FOREIGN_SYNTAX[place](pattern) ?? braces(pattern);
  return advice && `${quote(pattern)} could never match: ${advice}`;
}

/** What else a pattern that is valid as it stands may have meant. A rule that asks or denies takes every reading. */
export function readings(pattern: string, place: Place): string[] {
  if (place === 'command' && pattern.endsWith(':*')) return [pattern, pattern.slice(0, -2)];
  return place === 'argument' && WORDS.test(pattern) ? [pattern, ...pattern.split(/\||, ?/)] : [pattern];
}

function typography(pattern: string, place: Place): string | undefined {
  const causes = new Set<string>();
  const mend = (cause: string, text: string, mended: string): string => {
    if (mended !== text) causes.add(cause);
    return mended;
  };
  let text = mend('a no-break or invisible space', pattern, pattern.replace(ODD_SPACE, ' ').replace(INVISIBLE, ''));
  text = mend('curly quotes', text, text.replace(CURLY_QUOTED, '$1'));
  // A word processor makes one long dash of two hyphens.
  const hyphens = (_: string, option: string): string => (option.length > 2 ? '--' : '-');
  text = mend('a long dash', text, text.replace(OPTION_DASH, hyphens));
  // An argument may be prose, where these belong.
  if (place !== 'argument') {
    text = mend('curly quotes', text, text.replace(/[“”„]/g, '"').replace(/[‘’]/g, "'"));
    text = mend('a long dash', text, text.replace(DASH, '-'));
    text = mend(
      'full-width characters',
      text,
      text.replace(FULL_WIDTH, (wide) => wide.normalize('NFKC')),
    );
  }
  return causes.size > 0 ? `it has ${[...causes].join(' and ')}; write ${quote(text)}` : undefined;
}

const FOREIGN_SYNTAX: Record<Place, (pattern: string) => string | undefined> = {
  name(pattern) {
    if (/\w[.;]$/.test(pattern)) return `write ${quote(pattern.slice(0, -1))}`;
    const regular = pattern.replace(/^\^|\$$/g, '').replace(/(?<=^|_)\.\*/g, '*');
    if (regular !== pattern) return `only * is special; write ${quote(regular)}`;
    return permission(pattern) ?? (BRACES.test(pattern) ? undefined : several(pattern, /\s*[|,]\s*/));
  },
  command(pattern) {
    if (NO_TASK.test(pattern)) return `anything may follow these words already; write ${quote(pattern.slice(0, -2))}`;
    return permission(pattern) ?? (/['"{]/.test(pattern) ? undefined : several(pattern, /, +(?=\w)|(?<=\w)\|(?=\w)/));
  },
  argument(pattern) {
    const [, sign = '', amount] = COMPARISON.exec(pattern.trim()) ?? [];
    return amount && `to compare numbers write { ${COMPARATORS[sign]}: ${amount.replace(/[,_]/g, '')} }`;
  },
};

/** `Bash(git push:*)`, as in a coding agent's own settings. */
function permission(pattern: string): string | undefined {
  const [, tool, inner] = /^(\w+)\((.*)\)$/.exec(pattern) ?? [];
  if (!tool || inner === undefined) return undefined;
  if (inner === '' || inner === '*') return `write tool: ${tool}`;
  if (/bash|shell/i.test(tool)) return `write command: ${quote(inner.replace(/[: ]\*$/, ''))}`;
  const host = /^domain:(.+)/.exec(inner)?.[1];
  const test = host ? `url: ${quote(`https://${host}/*`)}` : `file_path: ${quote(inner)}`;
  return `write tool: ${tool}, args: { ${test} }`;
}

function several(pattern: string, separator: RegExp): string | undefined {
  const items = pattern.replace(/^\((.*)\)$/, '$1').split(separator);
  return items.length > 1 ? asList(items.filter(Boolean)) : undefined;
}

function braces(pattern: string): string | undefined {
  const choices = BRACES.exec(pattern)?.[1]?.split(/, ?/);
  return choices && asList(choices.map((choice) => pattern.replace(BRACES, choice)));
}

function asList(items: string[]): string {
  return `for several write a list, [${items.map((item) => (/^\w[\w -]*$/.test(item) ? item : quote(item))).join(', ')}]`;
}
