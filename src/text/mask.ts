import { looksRandom } from './looks.ts';
import { spellOut } from './sanitize.ts';
import { findTokens, type Range } from './tokens.ts';
import { Usage } from './usage.ts';
import { findValues, type Value } from './values.ts';

/** Stands where a secret stood. */
export const MASK = '⟨masked secret⟩';

/** Neither a secret with what gives it away, nor a typed mask, is shorter. */
const SHORTEST_TELLING = 6;
const TYPED_MASK = /[⟨\u2329\u3008\u276C\u276E\u2770\u29FC](?=\s{0,4}masked)/gi;

/**
 * Replaces each recognised secret with `MASK`, and hides no shell syntax, path, host, or value that the text goes on
 * to run. Mask a text once: a mask that is already in it counts as typed, and has its bracket spelled out.
 */
export function maskSecrets(text: string): string {
  return maskBeside(text);
}

/** As `maskSecrets`, for one of several texts that may use each other's variables. */
export function maskBeside(text: string, others?: () => Usage): string {
  if (text.length < SHORTEST_TELLING) return text;
  let known: Usage | undefined;
  const usage = (): Usage => {
    known ??= new Usage(text);
    return known;
  };
  const tokens = findTokens(text);
  const values = findValues(text, usage);
  if (tokens.length + values.length === 0) return unmasked(text);
  return cover(text, [
    ...tokens.filter(([start]) => !usage().isDecoded(start)),
    ...values.filter((value) => !isCode(text, value, usage(), others)).map(({ range }) => range),
  ]);
}

function isCode(text: string, { range, name }: Value, usage: Usage, others?: () => Usage): boolean {
  const start = range[0];
  if (usage.isRun(start) || (name !== undefined && usage.expandsOnLine(name, start))) return true;
  const suspect =
    usage.isOperand(start) ||
    (name !== undefined && (isUsed(name, usage) || (others !== undefined && isUsed(name, others()))));
  return suspect && !looksRandom(text.slice(...range));
}

/** Whether a text may run the value of this variable. */
export function isUsed(name: string, usage: Usage): boolean {
  return usage.expands(name) || usage.mayEvaluate(name.replace('$', ''));
}

function cover(text: string, ranges: Range[]): string {
  const shown: string[] = [];
  let done = 0;
  for (const { 0: start, 1: end } of ranges.sort((a, b) => a[0] - b[0])) {
    if (start >= done) shown.push(text.slice(done, start));
    done = Math.max(done, end);
  }
  shown.push(text.slice(done));
  return (text.search(TYPED_MASK) < 0 ? shown : shown.map(unmasked)).join(MASK);
}

function unmasked(text: string): string {
  return text.search(TYPED_MASK) < 0 ? text : text.replace(TYPED_MASK, spellOut);
}
