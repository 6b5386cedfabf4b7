// Finding the positions at which several words all stand, latest first.

import { BLOCK, type HistoryReader, type Postings } from '../core/model/history-port.ts';

/** Any one of these words. */
export type Term = string[];

const PAGE = 64;
/** An offset is two characters of 64, from `0` up. */
const [ZERO, BASE] = [48, 64];

/** A batch holds the write lock and the event loop, so it ends at so many rows to write, or after so long. */
const [ENOUGH_POSTINGS, ENOUGH_MS] = [3000, 50];

/** Gathers postings, so that a word is written once however many approvals hold it. */
export class PostingsBatch {
  readonly #byKey = new Map<string, Postings>();
  readonly #startedAt = performance.now();

  get isFull(): boolean {
    const { size } = this.#byKey;
    return size >= ENOUGH_POSTINGS || (size > 0 && performance.now() - this.#startedAt > ENOUGH_MS);
  }

  add(position: number, words: Iterable<string>): void {
    const block = Math.floor(position / BLOCK);
    const offset = String.fromCharCode(ZERO + Math.floor((position % BLOCK) / BASE), ZERO + (position % BASE));
    for (const word of words) {
      const key = `${block} ${word}`;
      const known = this.#byKey.get(key);
      if (known) known.offsets += offset;
      else this.#byKey.set(key, { word, block, offsets: offset });
    }
  }

  values(): Iterable<Postings> {
    return this.#byKey.values();
  }
}

/** The offsets that every term has, highest first. */
function common(byTerm: string[]): number[] {
  const reached = new Uint8Array(BLOCK);
  const found: number[] = [];
  for (const [term, offsets] of byTerm.entries()) {
    for (let at = 0; at < offsets.length; at += 2) {
      const offset = (offsets.charCodeAt(at) - ZERO) * BASE + offsets.charCodeAt(at + 1) - ZERO;
      if (reached[offset] !== term) continue;
      reached[offset] = term + 1;
      if (term === byTerm.length - 1) found.push(offset);
    }
  }
  return found.sort((a, b) => b - a);
}

/** A term's offsets by block. They are whole from `top` down to `floor`. */
async function readPage(
  index: HistoryReader,
  term: Term,
  top: number,
): Promise<{ blocks: Map<number, string>; floor: number }> {
  const blocks = new Map<number, string>();
  let floor = 0;
  for (const rows of await Promise.all(term.map((word) => index.postings(word, top, PAGE)))) {
    floor = Math.max(floor, rows[PAGE - 1]?.block ?? 0);
    for (const { block, offsets } of rows) blocks.set(block, (blocks.get(block) ?? '') + offsets);
  }
  return { blocks, floor };
}

/** The positions from `from` on and below `before` that hold every term. A rare word skips what the others hold. */
export async function* positionsOf(
  index: HistoryReader,
  terms: Term[],
  { from, before }: { from: number; before: number },
): AsyncGenerator<number> {
  for (let top = Math.floor(before / BLOCK); top >= Math.floor(from / BLOCK); ) {
    const pages = await Promise.all(terms.map((term) => readPage(index, term, top)));
    const floor = Math.max(...pages.map((page) => page.floor));
    for (const block of [...(pages[0]?.blocks.keys() ?? [])].sort((a, b) => b - a)) {
      const byTerm = pages.map(({ blocks }) => blocks.get(block) ?? '');
      if (block < floor || !byTerm.every(Boolean)) continue;
      const positions = common(byTerm).map((offset) => block * BLOCK + offset);
      yield* positions.filter((position) => position >= from && position < before);
    }
    top = Math.min(floor - 1, ...pages.map(({ blocks }) => Math.max(...blocks.keys())));
  }
}
