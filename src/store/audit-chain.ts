import { sha256 } from '../base/canonical.ts';
import type { SqlReader } from './reader.ts';

export function chainHash(previous: string, seq: number, entry: string): string {
  return sha256(`${previous}\n${seq}\n${entry}`);
}

/** A row and its hash, which vouches for every row up to it. */
export interface ChainHead {
  seq: number;
  hash: string;
}

export type ChainFault = 'altered' | 'missing' | 'added' | 'rewritten';

type Verification = { ok: true; head: ChainHead } | { ok: false; seq: number; fault: ChainFault };

const PAGE = 5000;

/** Finds the first row that was altered or removed. A head that was kept elsewhere also shows a chain rebuilt whole. */
export async function verifyChain(reader: SqlReader, kept?: ChainHead): Promise<Verification> {
  const { auditSeq, auditHash } = await reader.head();
  const witnesses = [{ seq: auditSeq, hash: auditHash }, ...(kept ? [kept] : [])];
  let head: ChainHead = { seq: 0, hash: '' };
  for (let rows = await reader.auditRows(0, PAGE); rows.length > 0; rows = await reader.auditRows(head.seq, PAGE)) {
    for (const { seq, entry, hash } of rows) {
      if (seq !== head.seq + 1) return { ok: false, seq: head.seq + 1, fault: 'missing' };
      if (hash !== chainHash(head.hash, seq, entry)) return { ok: false, seq, fault: 'altered' };
      if (witnesses.some((witness) => witness.seq === seq && witness.hash !== hash))
        return { ok: false, seq, fault: 'rewritten' };
      head = { seq, hash };
    }
    if (rows.length < PAGE) break;
  }
  if (witnesses.some((witness) => witness.seq > head.seq)) return { ok: false, seq: head.seq + 1, fault: 'missing' };
  // Read again, since a daemon may have added rows meanwhile.
  const written = (await reader.head()).auditSeq;
  return head.seq > written ? { ok: false, seq: written + 1, fault: 'added' } : { ok: true, head };
}
