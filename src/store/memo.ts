import type { ApprovalRecord } from '../core/model/format.ts';

const MAX_ENTRIES = 2000;
/** Room for a few of the largest, which cost the most to read again. */
const MAX_ASKS_CHARS = 16 * 1024 * 1024;

/**
 * What this process has lately read or written under the write lock. It holds only as long as the head's version shows
 * that nobody else has written, so it saves reads and decides nothing.
 */
export class Memo {
  version = 0;
  readonly #records = new Map<string, { record: ApprovalRecord; askChars: number }>();
  #asksChars = 0;
  readonly #collections = new Map<string, Map<string, Promise<unknown>>>();
  readonly #cards = new Map<string, { since: number; atMost: number }>();

  record(id: string): ApprovalRecord | undefined {
    return this.#records.get(id)?.record;
  }

  remember(record: ApprovalRecord, askChars: number): void {
    this.#forget(record.id);
    if (this.#records.size >= MAX_ENTRIES || this.#asksChars + askChars > MAX_ASKS_CHARS) this.#forgetRecords();
    this.#records.set(record.id, { record, askChars });
    this.#asksChars += askChars;
  }

  /** A record that can still change will be wanted again. */
  replace(record: ApprovalRecord, live: boolean): void {
    const known = this.#records.get(record.id);
    if (!live) this.#forget(record.id);
    else if (known) known.record = record;
  }

  cardsAtMost(capKey: string, since: number): number {
    const bound = this.#cards.get(capKey);
    return bound && bound.since <= since ? bound.atMost : Infinity;
  }

  boundCards(capKey: string, since: number, atMost: number): void {
    if (this.#cards.size >= MAX_ENTRIES) this.#cards.clear();
    this.#cards.set(capKey, { since, atMost });
  }

  fromCollection<T>(collection: string, key: string, read: () => Promise<T>): Promise<T> {
    const known = this.#collections.get(collection) ?? new Map<string, Promise<unknown>>();
    let value = known.get(key) as Promise<T> | undefined;
    if (value) return value;
    value = read();
    value.catch(() => known.delete(key));
    if (known.size >= MAX_ENTRIES) known.clear();
    this.#collections.set(collection, known.set(key, value));
    return value;
  }

  forgetCollection(collection: string): void {
    this.#collections.delete(collection);
  }

  forgetCollections(): void {
    this.#collections.clear();
  }

  forgetAll(): void {
    this.#forgetRecords();
    this.#collections.clear();
    this.#cards.clear();
  }

  #forget(id: string): void {
    this.#asksChars -= this.#records.get(id)?.askChars ?? 0;
    this.#records.delete(id);
  }

  #forgetRecords(): void {
    this.#records.clear();
    this.#asksChars = 0;
  }
}
