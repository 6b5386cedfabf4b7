import { type Context, transact } from '../context.ts';
import { type ApprovalRecord, dueAt } from '../model/record.ts';
import type { Collection } from '../model/store-port.ts';

/** Every approval up to this `seq` has been blanked. */
const BLANKED: Collection<number> = { name: 'blanked' };
const PAGE = 200;

function blanked(record: ApprovalRecord): ApprovalRecord {
  const shown = { ...record.ask.shown, facts: { params: {} }, reason: undefined, grant: undefined };
  return { ...record, ask: { ...record.ask, shown }, status: { ...record.status, note: undefined } };
}

/** Blanks the facts of approvals that ended longer ago than the `keep` limit. The audit is untouched. */
export async function blankOldFacts(context: Context): Promise<void> {
  const { keepMs } = context.limits;
  if (keepMs === undefined) return;
  let after = (await context.store.document(BLANKED, 'seq')) ?? 0;
  let unbroken = true;
  for (let more = true; more && context.run; ) {
    ({ after, unbroken, more } = await transact(context, async ({ tx, now }) => {
      const page = await tx.approvalsAfter(after, PAGE);
      const old = page.filter((record) => record.ask.shown.createdAt <= now - keepMs);
      let allSoFar = unbroken;
      for (const record of old) {
        const isOver = dueAt(record) === undefined && (record.status.settlement?.at ?? now) <= now - keepMs;
        if (isOver) tx.redact(blanked(record));
        allSoFar &&= isOver;
        if (allSoFar) tx.put(BLANKED, 'seq', record.seq);
      }
      return { after: old.at(-1)?.seq ?? after, unbroken: allSoFar, more: old.length === PAGE };
    }));
  }
}
