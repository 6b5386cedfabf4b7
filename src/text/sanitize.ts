// Under the `u` flag, \p{Cs} matches only a surrogate that has no partner.
const UNSEEN = /(?![\n\t -~])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}]/gu;
const SURROGATE_PAIR = /[\uD800-\uDBFF][\uDC00-\uDFFF]/;
const LAST_CONTROL = 0x9f;

// Only the few thousand characters that are ever spelled out get an entry.
const spellings = new Map<string, string>();

/** Writes one character as `\x1B` or `⟨U+202E⟩`. */
export function spellOut(character: string): string {
  let spelling = spellings.get(character);
  if (spelling === undefined) {
    const code = character.codePointAt(0) ?? 0;
    const hex = code.toString(16).toUpperCase();
    spelling = code <= LAST_CONTROL ? `\\x${hex.padStart(2, '0')}` : `⟨U+${hex.padStart(4, '0')}⟩`;
    spellings.set(character, spelling);
  }
  return spelling;
}

/**
 * Spells out every character that could hide or reorder text: controls other than newline and tab as `\x1B`;
 * format characters, line and paragraph separators and lone surrogates as `⟨U+202E⟩`.
 */
export function sanitizeForCard(text: string): string {
  return text.replace(UNSEEN, spellOut);
}

/** Both ends of a text. */
export interface Clip {
  head: string;
  /** How many code points lie between the two ends. */
  omitted: number;
  tail: string;
}

/**
 * Keeps `limit` code points of the text, half from each end, and sanitises them. A text within the limit is all in
 * `head`. No surrogate pair, escape or marker is ever cut.
 */
export function clipForCard(text: string, limit: number): Clip {
  const { head, omitted, tail } = clip(text, limit);
  return { head: sanitizeForCard(head), omitted, tail: sanitizeForCard(tail) };
}

/** As `clipForCard`, unsanitised. Whoever clips one text many times passes its `length` in code points. */
export function clip(text: string, limit: number, length = countCodePoints(text)): Clip {
  const kept = Math.max(0, Math.floor(limit));
  if (length <= kept) return { head: text, omitted: 0, tail: '' };
  let headEnd = 0;
  let tailStart = text.length;
  for (let left = Math.ceil(kept / 2); left > 0; left--) headEnd += isPairAt(text, headEnd) ? 2 : 1;
  for (let left = Math.floor(kept / 2); left > 0; left--) tailStart -= isPairAt(text, tailStart - 2) ? 2 : 1;
  return { head: text.slice(0, headEnd), omitted: length - kept, tail: text.slice(tailStart) };
}

/** The text, or its first `length` code units and an ellipsis. It never ends in half a surrogate pair. */
export function startOf(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

export function countCodePoints(text: string): number {
  if (!SURROGATE_PAIR.test(text)) return text.length;
  let count = 0;
  for (let index = 0; index < text.length; index += isPairAt(text, index) ? 2 : 1) count++;
  return count;
}

function isPairAt(text: string, index: number): boolean {
  return (text.codePointAt(index) ?? 0) > 0xffff;
}
