// The `keep` limit. A program deletes only its own requests, and the audit only up to the oldest that anyone still has.

import { DAY_MS } from '../../base/time-units.ts';
import { announce, type Context, transact, type Work } from '../context.ts';
import type { ApprovalRecord } from '../model/format.ts';
import { programName } from '../model/program.ts';
import { dueAt } from '../model/record.ts';
import { CHECKPOINT, type Collection, UPGRADED } from '../model/store-port.ts';
import { WEBHOOK_DAYS, webhookCursors } from '../model/webhook-cursor.ts';
import { rememberSpent } from '../steps/spent-calls.ts';

/** By program: each of its requests up to this `seq` has been blanked, or deleted. */
const BLANKED: Collection<number> = { name: 'blanked' };
const DELETED: Collection<number> = { name: 'deleted' };
const PAGE = 100;
/** How long a request outlasts `keep` for a card that has yet to say how it ended. */
const LAST_EDIT_MS = DAY_MS;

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

async function blank({ tx }: Work, record: ApprovalRecord): Promise<boolean> {
  const bare = blanked(record);
  if (JSON.stringify(bare) === JSON.stringify(record)) return true;
  tx.redact(bare);
  await tx.historyWriter.forget(record.seq);
  return true;
}

/** Deleting it would reset a cap or a cool-down, or leave its card with buttons. */
async function isNeeded({ context: { limits }, tx, now }: Work, { id, status }: ApprovalRecord): Promise<boolean> {
  const { settlement, pushedAt = -Infinity, lease, outboxed } = status;
  const agoMs = now - (settlement?.at ?? now);
  if (!lease && (now - pushedAt < limits.perMs || (settlement?.source === 'answer' && agoMs < limits.cooldownMs)))
    return true;
  return !!outboxed && agoMs < LAST_EDIT_MS && (await tx.outboxOf(id)).some((card) => card.dueAt !== undefined);
}

/** Its agent's webhooks have not been read as far as its settlement. */
async function awaitsWebhook({ tx, now }: Work, { ask, status }: ApprovalRecord): Promise<boolean> {
  const at = status.settlement?.at ?? now;
  const cursor = now - at < WEBHOOK_DAYS * DAY_MS && (await tx.document(webhookCursors(), ask.keys.agent));
  const [unread] = cursor ? await tx.auditAfter(cursor.seq, 1) : [];
  return !!unread && unread.at <= at;
}

async function erase(work: Work, record: ApprovalRecord): Promise<boolean> {
  if ((await isNeeded(work, record)) || (await awaitsWebhook(work, record))) return false;
  rememberSpent(work, record);
  work.tx.erase(record);
  await work.tx.historyWriter.forget(record.seq);
  return true;
}

/** Does this to each of the program's requests that ended so long ago. One for which it gives false is tried again later. */
async function forEachOld(
  context: Context,
  progress: Collection<number>,
  ageMs: number,
  handle: (work: Work, record: ApprovalRecord) => Promise<boolean>,
): Promise<void> {
  const program = programName(context.program);
  let after = (await context.store.document(progress, program)) ?? 0;
  let unbroken = true;
  for (let more = true; more && context.run; ) {
    ({ after, unbroken, more } = await transact(context, async (work) => {
      const until = work.now - ageMs;
      // Young ones may stand among the old: clocks differ, and a large call is stored later than it was made.
      const page = await work.tx.approvalsAfter(after, PAGE);
      let allSoFar = unbroken;
      let doneUpTo: number | undefined;
      for (const record of page) {
        const isOurs = programName(record.ask.program ?? program) === program;
        const isOver = dueAt(record) === undefined && (record.status.settlement?.at ?? work.now) <= until;
        if (isOurs && !(isOver && (await handle(work, record)))) allSoFar = false;
        if (allSoFar) doneUpTo = record.seq;
      }
      if (doneUpTo) work.tx.put(progress, program, doneUpTo);
      const more = page.length === PAGE && page.some(({ ask }) => ask.createdAt <= until);
      return { after: page.at(-1)?.seq ?? after, unbroken: allSoFar, more };
    }));
  }
}

/** Resolves to whether there may be more. */
async function trimAudit(work: Work, ageMs: number): Promise<boolean> {
  const { context, tx, now } = work;
  const [oldest] = await tx.approvalsAfter(0, 1);
  const cut = await tx.trimAudit({ beforeSeq: oldest?.seq ?? Infinity, until: now - ageMs });
  if (!cut) return false;
  if ('brokenAt' in cut) {
    const message = `The audit is broken at row ${cut.brokenAt}, so \`keep\` deletes no more of it.`;
    tx.afterCommit(() => context.log.error({}, `${message} Run \`countersign audit verify\`.`));
    return false;
  }
  tx.put(CHECKPOINT, '', { seq: cut.seq, hash: cut.hash, at: now });
  announce(work, { event: 'trimmed', checkpoint: `${cut.seq}:${cut.hash}` });
  return true;
}

/** Whoever set `keep` when it only blanked facts has one more period in which to set `keepAudit`. */
async function mayDelete({ context, tx, now }: Work, ageMs: number): Promise<boolean> {
  const upgraded = await tx.document(UPGRADED, '');
  if (!upgraded) return true;
  if (upgraded.at !== undefined) return now >= upgraded.at + ageMs;
  tx.put(UPGRADED, '', { at: now });
  const warning = `From ${new Date(now + ageMs).toJSON()} on, \`keep\` also deletes old requests and their audit rows.`;
  tx.afterCommit(() => context.log.warn({}, `${warning} To keep those for longer, set \`limits.keepAudit\`.`));
  return false;
}

/** Deletes what is older than the limits, and blanks the facts of what must stay for now. */
export async function applyKeep(context: Context): Promise<void> {
  const { keepMs, keepAuditMs = 0 } = context.limits;
  if (keepMs === undefined) return;
  const ageMs = Math.max(keepMs, keepAuditMs);
  const deletes = await transact(context, (work) => mayDelete(work, ageMs));
  if (deletes) await forEachOld(context, DELETED, ageMs, erase);
  await forEachOld(context, BLANKED, keepMs, blank);
  for (let more = deletes; more && context.run; ) more = await transact(context, (work) => trimAudit(work, ageMs));
}
