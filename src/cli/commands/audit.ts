import { pipeline } from 'node:stream/promises';
import { CountersignError } from '../../base/errors.ts';
import type { ChainHead } from '../../store/audit-chain.ts';
import { readStore, type SqlReader } from '../../store/index.ts';
import { csvFormat } from '../audit/csv.ts';
import { withDetails } from '../audit/details.ts';
import { badOption, createFilter, type FilterOptions } from '../audit/filter.ts';
import { jsonLine, readableLine } from '../audit/lines.ts';
import { pagesOf } from '../audit/reading.ts';
import { printVerification } from '../audit/verification.ts';
import { findStore } from '../find-store.ts';

/** A write for each line would be slow, and a whole page of details may be gigabytes. */
const WRITE_CHARS = 65_536;

interface AuditOptions extends FilterOptions {
  limit?: string;
  after?: string;
  json?: boolean;
  csv?: boolean;
  details?: boolean;
  follow?: boolean;
}

function parseCount(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw badOption(name, text, 'write a whole number');
}

/** `countersign audit`: prints the entries that match, oldest first, a page at a time. */
export async function audit(options: AuditOptions): Promise<number> {
  const { json, csv, details = false, follow } = options;
  if (json && csv) throw new CountersignError('bad-request', 'Choose one of --json and --csv.');
  const [limit, after] = [parseCount('limit', options.limit), parseCount('after', options.after)];
  const range = { passes: createFilter(options), limit, after, follow };
  const { header, lineOf } = csv ? csvFormat(details) : { header: '', lineOf: json ? jsonLine : readableLine };

  async function* lines(reader: SqlReader, { isCurrent }: { isCurrent: boolean }): AsyncGenerator<string> {
    if (details && !isCurrent) {
      throw new CountersignError('bad-config', '--details needs an upgraded store. Start the daemon once.');
    }
    yield header;
    for await (const page of pagesOf(reader, range)) {
      let text = '';
      for await (const entry of details ? withDetails(reader, page) : page) {
        text += lineOf(entry);
        if (text.length < WRITE_CHARS) continue;
        yield text;
        text = '';
      }
      yield text;
    }
  }

  await readStore(findStore(), (...store) => pipeline(lines(...store), process.stdout, { end: false })).catch(
    (error) => {
      // Whoever reads the output, such as `head`, has had enough.
      if (error.code !== 'EPIPE') throw error;
      process.stdout.on('error', () => {});
    },
  );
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
  return printVerification(findStore(), kept);
}
