import { pipeline } from 'node:stream/promises';
import type { AuditEntry } from '../../core/model/store-port.ts';
import { type ChainFault, type ChainHead, verifyChain } from '../../store/audit-chain.ts';
import { readStore, type SqlReader } from '../../store/index.ts';
import { badOption, createFilter, type FilterOptions } from '../audit/filter.ts';
import { findStore } from '../audit/find-store.ts';
import { jsonLine, readableLine } from '../audit/lines.ts';

interface AuditOptions extends FilterOptions {
  limit?: string;
  after?: string;
  json?: boolean;
}

type Filter = (entry: AuditEntry) => boolean;

const PAGE = 1000;
const EXIT_BROKEN = 1;

const FAULTS: Record<ChainFault, string> = {
  altered: 'has been altered',
  missing: 'is missing',
  added: 'was not written by countersign',
  rewritten: 'differs from the head that was kept: it, or a row before it, has been altered and the chain rebuilt',
};

function parseCount(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw badOption(name, text, 'write a whole number');
}

function entryOf({ seq, entry }: { seq: number; entry: string }): AuditEntry {
  try {
    return Object.assign({ seq }, JSON.parse(entry), { seq });
  } catch {
    throw new Error(`Row ${seq} of the audit cannot be read. Run \`countersign audit verify\`.`);
  }
}

/** The `seq` after which, up to `last`, only the newest `limit` matches lie. */
async function startOfNewest(reader: SqlReader, passes: Filter, last: number, limit: number): Promise<number> {
  let left = limit;
  for (let before = last + 1; before > 0; ) {
    const rows = await reader.auditRowsBefore(before, PAGE);
    for (const row of rows) {
      if (left === 0) return row.seq;
      if (passes(entryOf(row))) left--;
    }
    before = rows.at(-1)?.seq ?? 0;
  }
  return 0;
}

/** `countersign audit`: prints the entries that match, oldest first, a page at a time. */
export async function audit(options: AuditOptions): Promise<number> {
  const passes = createFilter(options);
  const limit = parseCount('limit', options.limit);
  const after = parseCount('after', options.after) ?? 0;
  const lineOf = options.json ? jsonLine : readableLine;

  async function* pages(reader: SqlReader): AsyncGenerator<string> {
    // Fixed first, so that a busy daemon cannot keep this going for ever.
    const last = (await reader.head()).auditSeq;
    let seq = Math.max(after, limit === undefined ? 0 : await startOfNewest(reader, passes, last, limit));
    while (seq < last) {
      const rows = (await reader.auditRows(seq, PAGE)).filter((row) => row.seq <= last);
      yield rows.map(entryOf).filter(passes).map(lineOf).join('');
      seq = rows.at(-1)?.seq ?? last;
    }
  }

  await readStore(findStore(), (reader) => pipeline(pages(reader), process.stdout, { end: false })).catch((error) => {
    // Whoever reads the output, such as `head`, has had enough.
    if (error.code !== 'EPIPE') throw error;
    process.stdout.on('error', () => {});
  });
  return 0;
}

function parseHead(text: string): ChainHead {
  const [, seq, hash] = /^([1-9]\d{0,14}):([\da-f]{64})$/.exec(text.trim().toLowerCase()) ?? [];
  if (hash) return { seq: Number(seq), hash };
  throw badOption('head', text, 'write it as `countersign audit verify` printed it, SEQ:HASH');
}

/** `countersign audit verify`: names the first row at fault, or prints the head. */
export async function auditVerify(options: { head?: string }): Promise<number> {
  const kept = options.head === undefined ? undefined : parseHead(options.head);
  const result = await readStore(findStore(), (reader) => verifyChain(reader, kept));
  if (!result.ok) {
    process.stdout.write(`The audit is broken: row ${result.seq} ${FAULTS[result.fault]}.\n`);
    return EXIT_BROKEN;
  }
  const { seq, hash } = result.head;
  const advice = 'Keep this head elsewhere, and give it to a later check with --head:';
  process.stdout.write(
    seq === 0 ? 'The audit is empty.\n' : `The audit is intact up to row ${seq}. ${advice}\n${seq}:${hash}\n`,
  );
  return 0;
}
