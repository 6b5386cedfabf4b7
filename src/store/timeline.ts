import type { Head } from '../core/model/store-port.ts';
import { isHashOf } from './audit-chain.ts';
import type { SqlReader } from './reader.ts';
import { type Point, readNote, writeNote } from './witness.ts';

/** Notices that the database has lost commits which this process or an earlier one saw, as after a failover to a standby that lagged. */
export class Timeline {
  readonly listeners: ((lost: { from: number; to: number }) => void)[] = [];
  readonly #witness: string;
  #seen: Point;

  constructor(witness: string) {
    this.#witness = witness;
    this.#seen = readNote(witness) ?? { auditSeq: 0, auditHash: '' };
  }

  note(): void {
    writeNote(this.#witness, this.#seen);
  }

  /** Reads the head, and checks that it follows from the latest that was seen. */
  async read(readHead: () => Promise<Head>, reader: SqlReader): Promise<Head> {
    const seen = this.#seen;
    const head = await readHead();
    if (await follows(head, seen, reader)) this.pass(head);
    else if (seen === this.#seen) {
      this.#seen = { auditSeq: head.auditSeq, auditHash: head.auditHash };
      for (const listener of this.listeners) listener({ from: seen.auditSeq, to: head.auditSeq });
    }
    return head;
  }

  pass({ auditSeq, auditHash }: Point): void {
    if (auditSeq > this.#seen.auditSeq) this.#seen = { auditSeq, auditHash };
  }
}

async function follows(head: Point, seen: Point, reader: SqlReader): Promise<boolean> {
  if (seen.auditSeq === 0 || head.auditHash === seen.auditHash) return true;
  if (head.auditSeq <= seen.auditSeq) return false;
  // Another replica may already have written past the loss.
  const [row] = await reader.auditRows(seen.auditSeq - 1, 1);
  return row?.seq !== seen.auditSeq || isHashOf(row, seen.auditHash);
}
