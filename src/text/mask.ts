import { looksLikePlace, looksRandom } from './looks.ts';
import { spellOut } from './sanitize.ts';
import { findTokens, type Range } from './tokens.ts';
import { Usage } from './usage.ts';
import type { Value } from './value-reader.ts';
import { findValues } from './values.ts';

/** Stands where a secret stood. */
export const MASK = '⟨masked secret⟩';

/** Neither a secret with what gives it away, nor a typed mask, is shorter. */
const SHORTEST_TELLING = 6;
const TYPED_MASK = /[⟨\u2329\u3008\u276C\u276E\u2770\u29FC](?=\s{0,4}masked)/gi;
/** Could be a program, or a folder. */
const PLAIN_NAME = /^[a-z][a-z_-]*$/;

/**
 * Replaces each recognised secret with `MASK`, and hides no shell syntax, path, host, or value that its line goes on
 * to run. Mask a text once: a mask that is already in it counts as typed, and has its bracket spelled out.
 */
export function maskSecrets(text: string): string {
  return cover(text, findSecrets(text));
}

/** Where the secrets of a text stand, in order and apart. `others` are texts that may use its variables. */
export function findSecrets(text: string, others?: () => Usage): Range[] {
  if (text.length < SHORTEST_TELLING) return [];
  let known: Usage | undefined;
  const usage = (): Usage => {
    known ??= new Usage(text);
    return known;
  };
  const tokens = findTokens(text).filter(([start]) => !usage().isDecoded(start));
  const values = findValues(text, usage).filter((value) => !isCode(text, value, usage(), others));
  const merged: Range[] = [];
  for (const [start, end] of [...tokens, ...values.map(({ range }) => range)].sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

function isCode(text: string, { range, name = '' }: Value, usage: Usage, others?: () => Usage): boolean {
  const [start] = range;
  if (usage.isDecoded(start) || usage.is('run', name, start)) return true;
  const value = text.slice(...range);
  const isUsed = (use: 'run' | 'place'): boolean => name !== '' && (usage.is(use, name) || !!others?.().is(use, name));
  if (looksLikePlace(value) && (isUsed('place') || isUsed('run'))) return true;
  if (looksRandom(value)) return false;
  if (usage.mayRun(start) || usage.is('evaluated', name, start)) return true;
  return PLAIN_NAME.test(value) && isUsed('run');
}

/** The text with a mask over each of these ranges. */
export function cover(text: string, ranges: Range[]): string {
  if (ranges.length === 0) return unmasked(text);
  const shown: string[] = [];
  let done = 0;
  for (const [start, end] of ranges) {
    shown.push(text.slice(done, start));
    done = end;
  }
  shown.push(text.slice(done));
  return (text.search(TYPED_MASK) < 0 ? shown : shown.map(unmasked)).join(MASK);
}

function unmasked(text: string): string {
  return text.search(TYPED_MASK) < 0 ? text : text.replace(TYPED_MASK, spellOut);
}

/** Whether masking changed this text: it has a mask, or a typed one that was spelled out. */
export function holdsMask(masked: string): boolean {
  return /⟨(?:U\+[0-9A-F]{4}⟩\s{0,4})?masked/i.test(masked);
}
