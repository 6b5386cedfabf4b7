// Reads the audit from where it left off, and indexes what has settled. Each turn is one short transaction.

import type { Engine, Writer } from '../core/engine.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import { BLOCK, STALE_BLOCKS } from '../core/model/history-port.ts';
import { isApproval } from '../core/model/record.ts';
import type { AuditEvent, Collection, Reader } from '../core/model/store-port.ts';
import { PostingsBatch } from './postings.ts';
import { addToTallies } from './tallies.ts';
import { allWords, endingWords } from './words.ts';

/** The audit is indexed up to this row. */
const INDEXED: Collection<number> = { name: 'indexed' };
const AUDIT_PAGE = 800;
const REBUILD_PAGE = 200;
const AMENDS: ReadonlySet<AuditEvent> = new Set(['finished', 'note-closed', 'corrected']);

/** How many audit rows the index has yet to read. */
export async function lagOf(reader: Reader): Promise<number> {
  return (await reader.head()).auditSeq - ((await reader.document(INDEXED, 'audit')) ?? 0);
}

async function indexNew(engine: Engine, { tx }: Writer, batch: PostingsBatch): Promise<boolean> {
  const entries = await tx.auditAfter((await tx.document(INDEXED, 'audit')) ?? 0, AUDIT_PAGE);
  const settled = new Map<string, ApprovalRecord>();
  let last: number | undefined;
  for (const { seq, event, approvalId = '', at } of entries) {
    if (batch.isFull) break;
    last = seq;
    // A record is read as it is now, so one that this turn has indexed lacks nothing.
    const matters = (event === 'settled' || AMENDS.has(event)) && !settled.has(approvalId);
    const record = matters ? await tx.approval(approvalId) : undefined;
    if (!record || !isApproval(record) || record.status.discarded) continue;
    if (event === 'settled') {
      tx.historyWriter.add({ position: seq, approvalSeq: record.seq, at });
      batch.add(seq, allWords(record, engine.policy));
      settled.set(approvalId, record);
    } else {
      const entry = await tx.history.entryOf(record.seq);
      if (entry) batch.add(entry.position, endingWords(record));
    }
  }
  await addToTallies(tx, [...settled.values()]);
  if (last !== undefined) tx.put(INDEXED, 'audit', last);
  return entries.length === AUDIT_PAGE || last !== entries.at(-1)?.seq;
}

async function rebuildStale(engine: Engine, { tx }: Writer, batch: PostingsBatch): Promise<boolean> {
  const [stale] = await tx.documents(STALE_BLOCKS);
  if (!stale) return false;
  const { block } = stale;
  const page = await tx.history.entriesAfter(stale.after, REBUILD_PAGE);
  let { after } = stale;
  for (const entry of page.filter(({ position }) => position < (block + 1) * BLOCK)) {
    const record = await tx.approvalAt(entry.approvalSeq);
    if (record) batch.add(entry.position, allWords(record, engine.policy));
    else tx.historyWriter.remove(entry);
    after = entry.position;
    if (batch.isFull) break;
  }
  if (after === stale.after) tx.remove(STALE_BLOCKS, String(block));
  else tx.put(STALE_BLOCKS, String(block), { block, after });
  return true;
}

/** Takes one turn, under the write lock, so that replicas never index a row twice. Resolves to whether there is more. */
export function indexSome(engine: Engine): Promise<boolean> {
  return engine.write(async (writer) => {
    const batch = new PostingsBatch();
    const more = (await indexNew(engine, writer, batch)) || (await rebuildStale(engine, writer, batch));
    for (const postings of batch.values()) writer.tx.historyWriter.append(postings);
    return more;
  });
}
