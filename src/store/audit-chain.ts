import { sha256 } from '../base/canonical.ts';
import { CHECKPOINT, type Checkpoint } from '../core/model/store-port.ts';
import { leaderOf, unpackEntry } from './audit-rows.ts';
import type { SqlReader } from './reader.ts';
import type { Tables } from './schema.ts';

export function chainHash(previous: string, seq: number, entry: string): string {
  return sha256(`${previous}\n${seq}\n${entry}`);
}

/** A row about a request stores only the start of its hash: enough to name it if it is altered. A head is always whole. */
export function storedHash(entry: string, hash: string): string {
  return entry.startsWith('[') ? hash.slice(0, 16) : hash;
}

export function isHashOf(row: Tables['audit'], hash: string): boolean {
  return row.hash === storedHash(row.entry, hash);
}

/** A row and its hash, which vouches for every row up to it. */
export interface ChainHead {
  seq: number;
  hash: string;
}

export type ChainFault = 'altered' | 'missing' | 'added' | 'rewritten' | 'unrecorded';

type Broken = { ok: false; seq: number; fault: ChainFault };
type Verification = { ok: true; head: ChainHead; checkpoint?: Checkpoint } | Broken;

const PAGE = 5000;
const START: ChainHead = { seq: 0, hash: '' };

function link(head: ChainHead, row: Tables['audit']): ChainHead | Broken {
  if (row.seq !== head.seq + 1) return { ok: false, seq: head.seq + 1, fault: 'missing' };
  const hash = chainHash(head.hash, row.seq, row.entry);
  return isHashOf(row, hash) ? { seq: row.seq, hash } : { ok: false, seq: row.seq, fault: 'altered' };
}

async function verifyFrom(reader: SqlReader, checkpoint?: Checkpoint, kept?: ChainHead): Promise<Verification> {
  const { auditSeq, auditHash } = await reader.head();
  const witnesses = [{ seq: auditSeq, hash: auditHash }, ...(kept ? [kept] : [])];
  const isDisputed = ({ seq, hash }: ChainHead): boolean => witnesses.some((it) => it.seq === seq && it.hash !== hash);
  let head = checkpoint ?? START;
  let unrecorded = checkpoint && `"checkpoint":"${head.seq}:${head.hash}"`;
  if (isDisputed(head)) return { ok: false, seq: head.seq, fault: 'rewritten' };
  for (let more = true; more; ) {
    const rows = await reader.auditRows(head.seq, PAGE);
    for (const row of rows) {
      const next = link(head, row);
      if ('fault' in next) return next;
      if (isDisputed(next)) return { ok: false, seq: row.seq, fault: 'rewritten' };
      if (unrecorded && row.entry.includes(unrecorded)) unrecorded = undefined;
      head = next;
    }
    more = rows.length === PAGE;
  }
  if (witnesses.some((witness) => witness.seq > head.seq)) return { ok: false, seq: head.seq + 1, fault: 'missing' };
  if (checkpoint && unrecorded) return { ok: false, seq: checkpoint.seq, fault: 'unrecorded' };
  // Read again, since a daemon may have added rows meanwhile.
  const written = (await reader.head()).auditSeq;
  return head.seq > written ? { ok: false, seq: written + 1, fault: 'added' } : { ok: true, head, checkpoint };
}

/** Finds the first row that was altered or removed. A head that was kept elsewhere also shows a chain rebuilt whole. */
export async function verifyChain(reader: SqlReader, kept?: ChainHead): Promise<Verification> {
  const checkpoint = await reader.document(CHECKPOINT, '');
  const result = await verifyFrom(reader, checkpoint, kept);
  const isOvertaken = !result.ok && (await reader.document(CHECKPOINT, ''))?.seq !== checkpoint?.seq;
  return isOvertaken ? verifyChain(reader, kept) : result;
}

/** The next checkpoint, a page on at most. The rows up to it are checked, or deleting them could hide a fault. */
export async function nextCheckpoint(
  reader: SqlReader,
  { beforeSeq, until }: { beforeSeq: number; until: number },
): Promise<ChainHead | Broken | undefined> {
  let head: ChainHead = (await reader.document(CHECKPOINT, '')) ?? START;
  const rows = await reader.auditRows(head.seq, PAGE);
  let cut: ChainHead | undefined;
  let isWorthIt = false;
  for (const row of rows) {
    const next = link(head, row);
    if ('fault' in next) return next;
    if (leaderOf(row) === undefined) {
      if (isWorthIt) cut = head;
      const { at, event } = unpackEntry(row, () => undefined);
      if (row.seq >= beforeSeq || at > until) return cut;
      // An idle store would otherwise replace this row with another for ever.
      isWorthIt ||= event !== 'trimmed';
    }
    head = next;
  }
  return isWorthIt && rows.length < PAGE ? head : cut;
}
