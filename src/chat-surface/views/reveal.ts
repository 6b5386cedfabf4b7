import { clip, sanitizeForCard, spellOut } from '../../text/sanitize.ts';

// What sanitising lets through and a screen still hides: fillers and selectors that draw nothing, spaces that are
// not the space, and stacks of accents tall enough to cover the lines around them.
const FAINT =
  /(?![\n -~])(?:(?<!\p{Extended_Pictographic})\uFE0F|(?![ \u3000\p{Cf}]|\uFE0F)[\p{Default_Ignorable_Code_Point}\p{Zs}\u2800]|(?<=\p{M}{4})\p{M})/gu;
const LINE_BREAKERS = /^\s|\s$|[\n\t]/g;
const BLANKS = /\s{5,}/g;
const PADDING_WIDTH = 40;
const WIDTHS: Record<string, number> = { '\n': 8, '\t': 4, '\u3000': 2 };
const TYPED_SPELLING = /\\x(?:[0189][0-9A-F]|20|7F)|⟨(?:U\+|␣)/;

/** The text with every character that a reader could not see spelled out. */
export function reveal(text: string): string {
  const sanitised = sanitizeForCard(text);
  return text.search(FAINT) < 0 ? sanitised : sanitised.replace(FAINT, spellOut);
}

/** Both ends of a text, revealed and on one line. */
export function glimpse(text: string, limit: number, room = limit * 2): string {
  const { head, omitted, tail } = clip(text, limit);
  const shown = reveal(omitted > 0 ? `${head} … ${tail}` : head).replace(/\s+/g, ' ');
  // Spelling out makes text up to ten times as long.
  return shown.length > room ? glimpse(text, limit / 2, room) : shown;
}

/** Keeps revealed text on one line, and its ends visible where a platform would trim them. */
export function onOneLine(revealed: string): string {
  return revealed.replace(LINE_BREAKERS, spellOut);
}

/** Writes a run of blanks that could push what follows out of sight as `⟨␣×300⟩`. */
export function foldPadding(revealed: string): string {
  return revealed.replace(BLANKS, (run, at: number) => {
    if (!isPadding(run)) return run;
    // A run that parts two lines must not seem to join them.
    const breaks = run.includes('\n');
    const before = breaks && at > 0 ? '\n' : '';
    const after = breaks && at + run.length < revealed.length ? '\n' : '';
    return `${before}⟨␣×${run.length}⟩${after}`;
  });
}

export function hasPadding(text: string): boolean {
  for (const [run] of text.matchAll(BLANKS)) if (isPadding(run)) return true;
  return false;
}

/** Whether the text itself holds something that reads as one of our spellings. */
export function imitatesSpelling(text: string): boolean {
  return TYPED_SPELLING.test(text);
}

function isPadding(run: string): boolean {
  if (run.length >= PADDING_WIDTH) return true;
  let width = 0;
  for (const blank of run) width += WIDTHS[blank] ?? 1;
  return width >= PADDING_WIDTH;
}
