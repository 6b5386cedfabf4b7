import { setTimeout } from 'node:timers/promises';
import { CountersignError } from '../../base/errors.ts';
import { type AuditEntry, CHECKPOINT } from '../../core/model/store-port.ts';
import type { SqlReader } from '../../store/index.ts';

type Filter = (entry: AuditEntry) => boolean;
type Rows = Awaited<ReturnType<SqlReader['auditRows']>>;

export interface Range {
  passes: Filter;
  after?: number;
  /** Only the newest so many matches, of those that there are at the start. */
  limit?: number;
  follow?: boolean;
}

const PAGE = 1000;
const LOOK_EVERY_MS = 250;
const RETRY_MS = 5000;

async function entriesOf(reader: SqlReader, rows: Rows): Promise<AuditEntry[]> {
  const entries = await reader.entriesOf(rows);
  const bad = rows.find((row, at) => row.seq !== entries[at]?.seq);
  if (bad) throw new Error(`Row ${bad.seq} of the audit cannot be read. Run \`countersign audit verify\`.`);
  return entries;
}

/** The `seq` after which, up to `last`, only the newest `limit` matches lie. */
async function startOfNewest(reader: SqlReader, passes: Filter, last: number, limit: number): Promise<number> {
  let left = limit;
  for (let before = last + 1; before > 0; ) {
    const entries = await entriesOf(reader, await reader.auditRowsBefore(before, PAGE));
    for (const entry of entries) {
      if (left === 0) return entry.seq;
      if (passes(entry)) left--;
    }
    before = entries.at(-1)?.seq ?? 0;
  }
  return 0;
}

async function pageAfter(reader: SqlReader, seq: number): Promise<AuditEntry[]> {
  const entries = await entriesOf(reader, await reader.auditRows(seq, PAGE));
  const deleted =
    (seq > 0 && entries[0] && entries[0].seq > seq + 1 && (await reader.document(CHECKPOINT, ''))) || undefined;
  if (deleted && deleted.seq > seq) {
    process.stderr.write(
      `Rows ${seq + 1} to ${deleted.seq} were deleted by the \`keep\` limit before they were read.\n`,
    );
  }
  return entries;
}

/** Waits for rows, through an outage of the database too. */
async function nextPage(reader: SqlReader, seq: number): Promise<AuditEntry[]> {
  let shipped: Rows[number] | undefined;
  for (;;) {
    try {
      const { auditSeq } = await reader.head();
      const lost = `The audit ends at row ${auditSeq}, before row ${seq}. Was the store restored or replaced?`;
      if (auditSeq < seq) throw new Error(lost);
      // During an outage the audit may have lost rows, and grown past them again.
      const [row] = await reader.auditRows(seq - 1, 1);
      shipped ??= row;
      if (row?.seq === seq && row.hash !== shipped?.hash)
        throw new Error(`Row ${seq} of the audit is not the one that was read. Was the store restored or replaced?`);
      const entries = auditSeq > seq ? await pageAfter(reader, seq) : [];
      if (entries.length > 0) return entries;
      await setTimeout(LOOK_EVERY_MS);
    } catch (error) {
      if (!(error instanceof CountersignError && error.code === 'unavailable')) throw error;
      process.stderr.write(`${error.message} Trying again.\n`);
      await setTimeout(RETRY_MS);
    }
  }
}

/** The entries that match, oldest first, a page at a time. */
export async function* pagesOf(reader: SqlReader, range: Range): AsyncGenerator<AuditEntry[]> {
  const { passes, after = 0, limit, follow } = range;
  const { auditSeq } = await reader.head();
  // Fixed first, so that a busy daemon cannot keep this going for ever.
  const last = follow ? Infinity : auditSeq;
  let seq = Math.max(after, limit === undefined ? 0 : await startOfNewest(reader, passes, auditSeq, limit));
  while (seq < last) {
    const entries = await (follow ? nextPage : pageAfter)(reader, seq);
    yield entries.filter((entry) => entry.seq <= last && passes(entry));
    seq = entries.at(-1)?.seq ?? last;
  }
}
