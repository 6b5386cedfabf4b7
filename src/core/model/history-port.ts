// The index of settled approvals. It is derived from the records and the audit, and kept up apart from requests.

import type { Collection } from './store-port.ts';

/** An approval's position in the history is the `seq` of the audit row that settled it. */
export interface HistoryEntry {
  position: number;
  approvalSeq: number;
  at: number;
}

/** Positions are indexed in blocks of this many. In a larger one, each common word would take a page of its own on SQLite. */
export const BLOCK = 2048;

/** Where a word stands within one block. `offsets` is text, so that adding to it is a concatenation. */
export interface Postings {
  word: string;
  block: number;
  offsets: string;
}

/** A block whose words were dropped, because some belonged to facts that are gone. It is rebuilt up to `after`. */
export const STALE_BLOCKS: Collection<{ block: number; after: number }> = { name: 'stale-block' };

export interface HistoryReader {
  /** Oldest first. */
  entriesAfter(position: number, limit: number): Promise<HistoryEntry[]>;
  entryOf(approvalSeq: number): Promise<HistoryEntry | undefined>;
  /** The entry that was settled first from this time on. */
  firstSince(at: number): Promise<HistoryEntry | undefined>;
  /** From this block down. */
  postings(word: string, block: number, limit: number): Promise<Postings[]>;
  /** The next indexed word, in the order of code points. */
  wordAfter(word: string): Promise<string | undefined>;
}

export interface HistoryWriter {
  add(entry: HistoryEntry): void;
  remove(entry: HistoryEntry): void;
  append(postings: Postings): void;
  /** Whoever blanks or deletes an approval calls this, or its words would stay in the index. */
  forget(approvalSeq: number): Promise<void>;
}
