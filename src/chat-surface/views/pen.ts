import { type Clip, clip, countCodePoints } from '../../text/sanitize.ts';
import type { Block, Span } from '../message.ts';
import { foldPadding, onOneLine, reveal } from './reveal.ts';
import { joined, literal, small, spansOf } from './spans.ts';
import type { Words } from './words.ts';

type CodeLanguage = Extract<Block, { kind: 'code' }>['language'];

/** Code points that each text may keep, tried in turn until the message fits. */
const LIMITS = [3000, 2000, 1400, 1000, 700, 500, 350, 240, 160, 100, 60, 32, 16, 8, 2];
const INLINE_LIMIT = 300;
const MOST_LINES = 40;
const LINES_AT_AN_END = 15;

/** Writes foreign text into spans and blocks, within one limit, and remembers what it had to do to it. */
export class Pen {
  readonly words: Words;
  readonly limit: number;
  /** Something was left out. */
  clipped = false;
  /** Something invisible was spelled out. */
  spelled = false;
  /** Each piece of foreign text, as written. */
  readonly written: string[] = [];
  readonly #lengths: Map<string, number>;

  constructor(words: Words, limit: number, lengths = new Map<string, number>()) {
    this.words = words;
    this.limit = limit;
    this.#lengths = lengths;
  }

  /** For a short text that is worthless unless whole, however little room there is. */
  unsqueezed(): Pen {
    return new Pen(this.words, Infinity);
  }

  /** One line: the text, or both its ends. */
  inline(text: string, most = INLINE_LIMIT): Span[] {
    if (text === '') return spansOf(this.words.say('text.empty'));
    const { head, omitted, tail } = this.#clip(text, Math.min(most, this.limit));
    const write = (piece: string): Span => literal(this.#write(piece, true));
    if (omitted === 0) return [write(head)];
    return spansOf(write(head), ` … ${this.words.say('text.omitted', { count: omitted })} … `, write(tail));
  }

  /** A few texts on one line. Of too many, the first and the last. */
  list(texts: string[], separator: string): Span[] {
    const most = this.limit < 60 ? 2 : 6;
    if (texts.length > most) this.clipped = true;
    const [first = '', last = ''] = [texts[0], texts.at(-1)];
    const parts =
      texts.length > most
        ? [this.inline(first), this.words.say('text.more', { count: texts.length - 2 }), this.inline(last)]
        : texts.map((text) => this.inline(text));
    return joined(separator, parts);
  }

  /** A code block, or one for each end with our own line between them. */
  code(text: string, language?: CodeLanguage, most = this.limit): Block[] {
    if (text === '') return [small(this.words.say('text.empty'))];
    const { head, omitted, tail } = toWholeLines(this.#clip(text, Math.min(most, this.limit, heightLimit(text))));
    // A platform drops a block that holds only blanks.
    const write = (piece: string): Block => ({ kind: 'code', text: this.#write(piece, !piece.trim()), language });
    if (omitted === 0) return [write(head)];
    return [write(head), small(`✂️ … ${this.words.say('text.omitted', { count: omitted })} …`), write(tail)];
  }

  #clip(text: string, limit: number): Clip {
    if (text.length <= limit) return { head: text, omitted: 0, tail: '' };
    const length = this.#lengths.get(text) ?? countCodePoints(text);
    this.#lengths.set(text, length);
    if (length > limit) this.clipped = true;
    return clip(text, limit, length);
  }

  #write(piece: string, oneLine: boolean): string {
    const revealed = reveal(piece);
    const folded = foldPadding(revealed);
    const text = oneLine ? onOneLine(folded) : folded;
    if (revealed !== piece || text !== folded) this.spelled = true;
    this.written.push(text);
    return text;
  }
}

/** Draws with ever less room for each text, until the drawing fits. If none does, the smallest. */
export function drawToFit<T>(words: Words, draw: (pen: Pen) => T, fits: (drawn: T) => boolean, most = Infinity): T {
  const lengths = new Map<string, number>();
  const pens = LIMITS.filter((limit) => limit <= most).map((limit) => () => draw(new Pen(words, limit, lengths)));
  return firstThatFits(pens, fits);
}

/** The first drawing that fits, or else the last. */
export function firstThatFits<T>(drawings: (() => T)[], fits: (drawn: T) => boolean): T {
  let drawn: T | undefined;
  for (const draw of drawings) {
    drawn = draw();
    if (fits(drawn)) break;
  }
  return drawn as T;
}

/** The limit at which a tall text keeps only a screenful of lines. */
function heightLimit(text: string): number {
  const first = text.split('\n', MOST_LINES + 1);
  if (first.length <= MOST_LINES) return Infinity;
  let tailStart = text.length;
  for (let count = 0; count < LINES_AT_AN_END; count++) tailStart = text.lastIndexOf('\n', tailStart - 1);
  const headLength = first.slice(0, LINES_AT_AN_END).join('\n').length;
  return 2 * Math.max(MOST_LINES, Math.min(headLength, text.length - tailStart));
}

/** Moves each cut to a line's end if one is near: half a line can read as another command, or lose its sign. */
function toWholeLines(ends: Clip): Clip {
  if (ends.omitted === 0) return ends;
  const lastBreak = ends.head.lastIndexOf('\n');
  const firstBreak = ends.tail.indexOf('\n');
  const headEnd = lastBreak > ends.head.length / 2 ? lastBreak : ends.head.length;
  const tailStart = firstBreak < ends.tail.length / 2 - 1 ? firstBreak + 1 : 0;
  const dropped = countCodePoints(ends.head.slice(headEnd)) + countCodePoints(ends.tail.slice(0, tailStart));
  return { head: ends.head.slice(0, headEnd), omitted: ends.omitted + dropped, tail: ends.tail.slice(tailStart) };
}
