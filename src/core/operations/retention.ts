import { type Context, transact } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { programName } from '../model/program.ts';
import { dueAt } from '../model/record.ts';
import type { Collection } from '../model/store-port.ts';

/** By program: each of its approvals up to this `seq` has been blanked. */
const BLANKED: Collection<number> = { name: 'blanked' };
const PAGE = 200;

function blanked(record: ApprovalRecord): ApprovalRecord {
  const question = record.ask.question && { ...record.ask.question, text: '', options: [] };
  const requester = record.ask.requester && { people: record.ask.requester.people.map(({ who }) => ({ who })) };
  return {
    ...record,
    ask: { ...record.ask, facts: { params: {} }, preview: undefined, reason: undefined, requester, question },
    presentation: { ...record.presentation, grant: undefined, cause: undefined },
    status: {
      ...record.status,
      note: undefined,
      edits: record.status.edits?.map((edit) => ({ ...edit, before: '', value: '' })),
      reply: record.status.reply && { choices: [] },
      changed: undefined,
    },
  };
}

/** Blanks the facts of this program's approvals that ended longer ago than the `keep` limit. The audit is untouched. */
export async function blankOldFacts(context: Context): Promise<void> {
  const { keepMs } = context.limits;
  if (keepMs === undefined) return;
  const program = programName(context.program);
  let after = (await context.store.document(BLANKED, program)) ?? 0;
  let unbroken = true;
  for (let more = true; more && context.run; ) {
    ({ after, unbroken, more } = await transact(context, async ({ tx, now }) => {
      const page = await tx.approvalsAfter(after, PAGE);
      const old = page.filter((record) => record.ask.createdAt <= now - keepMs);
      let allSoFar = unbroken;
      for (const record of old) {
        const isOurs = programName(record.ask.program ?? program) === program;
        const isOver = dueAt(record) === undefined && (record.status.settlement?.at ?? now) <= now - keepMs;
        if (isOurs && isOver) {
          tx.redact(blanked(record));
          await tx.historyWriter.forget(record.seq);
        }
        allSoFar &&= isOver || !isOurs;
        if (allSoFar) tx.put(BLANKED, program, record.seq);
      }
      return { after: old.at(-1)?.seq ?? after, unbroken: allSoFar, more: old.length === PAGE };
    }));
  }
}
