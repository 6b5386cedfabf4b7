import { harmless } from '../../base/log.ts';
import type { Context } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import type { AuditEntry } from '../model/store-port.ts';

export interface Change {
  entry: AuditEntry;
  /** The approval after the change or, for another process's change, as it is by now. */
  record?: ApprovalRecord;
  local: boolean;
}

const PAGE = 500;
const READS_AT_ONCE = 48;

/**
 * Tells this process of every change, its own at once and those of other processes from the audit, which has them all
 * in order. A notification only says when to look.
 */
export class Feed {
  readonly #listeners = new Set<(change: Change) => void>();
  readonly #context: Pick<Context, 'store' | 'log'>;
  /** Every entry up to here has been passed on. */
  #seq = 0;
  /** Our own entries beyond a gap. */
  readonly #ahead = new Set<number>();
  #reading = Promise.resolve();
  #writtenWhileReading?: Map<string, ApprovalRecord>;
  #started = false;

  constructor(context: Pick<Context, 'store' | 'log'>) {
    this.#context = context;
  }

  subscribe(listener: (change: Change) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Skips the history before the first start. What happened during a stop is still passed on. */
  startAfter(seq: number): void {
    if (this.#started) return;
    this.#started = true;
    this.#seq = Math.max(this.#seq, seq);
    for (const own of this.#ahead) if (own <= seq) this.#ahead.delete(own);
    this.#advanceTo(seq);
  }

  /** The database has lost the entries after this one, and will give their numbers to others. */
  goBackTo(seq: number): void {
    this.#seq = Math.min(this.#seq, seq);
    this.#ahead.clear();
  }

  committed(entries: AuditEntry[], record?: ApprovalRecord): void {
    if (record) this.#writtenWhileReading?.set(record.id, record);
    for (const entry of entries) this.#pass({ entry, record, local: true });
  }

  /** Passes on what other processes have done up to this entry. Calls take turns, so that no older read comes later. */
  catchUp(toSeq: number): Promise<void> {
    const done = this.#reading.then(() => this.#readUpTo(toSeq));
    this.#reading = done.catch(() => {});
    return done;
  }

  async #readUpTo(toSeq: number): Promise<void> {
    while (this.#seq < toSeq) {
      const entries = (await this.#context.store.auditAfter(this.#seq, PAGE)).filter(({ seq }) => seq <= toSeq);
      const foreign = entries.filter(({ seq }) => !this.#isPassed(seq));
      for (let from = 0; from < foreign.length; from += READS_AT_ONCE) {
        await this.#passForeign(foreign.slice(from, from + READS_AT_ONCE));
      }
      // A row that someone deleted is for `audit verify` to find. It must not stop the feed.
      this.#advanceTo(entries.at(-1)?.seq ?? toSeq);
    }
  }

  async #passForeign(entries: AuditEntry[]): Promise<void> {
    const ids = [...new Set(entries.flatMap(({ approvalId }) => approvalId ?? []))];
    // A read that a commit of ours has overtaken must not bring a settled approval back to life.
    const written = new Map<string, ApprovalRecord>();
    this.#writtenWhileReading = written;
    try {
      const read = await Promise.all(ids.map((id) => this.#context.store.approval(id)));
      for (const entry of entries) {
        const id = entry.approvalId ?? '';
        this.#pass({ entry, record: written.get(id) ?? read[ids.indexOf(id)], local: false });
      }
    } finally {
      this.#writtenWhileReading = undefined;
    }
  }

  #isPassed(seq: number): boolean {
    return seq <= this.#seq || this.#ahead.has(seq);
  }

  #advanceTo(seq: number): void {
    while (this.#seq < seq) this.#ahead.delete(++this.#seq);
    while (this.#ahead.delete(this.#seq + 1)) this.#seq++;
  }

  #pass(change: Change): void {
    const { seq } = change.entry;
    if (this.#isPassed(seq)) return;
    if (seq === this.#seq + 1) this.#advanceTo(seq);
    else this.#ahead.add(seq);
    for (const listener of this.#listeners) harmless(this.#context.log, 'A listener', () => listener(change));
  }
}
