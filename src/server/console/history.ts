import { setImmediate } from 'node:timers/promises';
import { entriesOf } from '../../chat-surface/views/files.ts';
import { toApproval } from '../../core/model/approval.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import { isApproval, isPending } from '../../core/model/record.ts';
import type { Reader } from '../../core/model/store-port.ts';

export const PAGE_ITEMS = 20;
/** One query looks through this many `seq`s, and other work gets its turn before the next. */
const SLICE_SEQS = 4000;
const SLICES_A_REQUEST = 25;

/** The store matches the whole record, with its field names and digests. A person means what the card says. */
function says(record: ApprovalRecord, text: string): boolean {
  const wanted = text.toLowerCase();
  return entriesOf(toApproval(record)).some(({ name = '', text }) => `${name}\n${text}`.toLowerCase().includes(wanted));
}

/**
 * Settled approvals that hold the text or have it as their id, newest first. One call reads a bounded part of the
 * store, so it may find few or none and still give `next`, where the search goes on.
 */
export async function searchHistory(
  store: Reader,
  text: string,
  before?: number,
): Promise<{ records: ApprovalRecord[]; next?: number }> {
  const named = await store.approval(text);
  if (named && isApproval(named) && !isPending(named) && !named.status.discarded) return { records: [named] };
  const records: ApprovalRecord[] = [];
  let beforeSeq = Math.min(before ?? Infinity, (await store.head()).auditSeq + 1);
  for (let slice = 0; slice < SLICES_A_REQUEST && beforeSeq > 1 && records.length < PAGE_ITEMS; slice++) {
    const fromSeq = Math.max(1, beforeSeq - SLICE_SEQS);
    const limit = PAGE_ITEMS - records.length;
    const found = await store.search({ text, fromSeq, beforeSeq, limit });
    records.push(...found.filter((record) => isApproval(record) && (!text || says(record, text))));
    beforeSeq = found[limit - 1]?.seq ?? fromSeq;
    await setImmediate();
  }
  return { records, next: beforeSeq > 1 ? beforeSeq : undefined };
}
