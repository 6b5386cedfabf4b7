import { CountersignError } from '../../base/errors.ts';
import { type Context, transact, type Work } from '../context.ts';
import { type ApprovalRecord, type Ask, isPending } from '../model/record.ts';
import { REFUSALS } from '../model/refusals.ts';
import { applyDeadlines } from './deadlines.ts';
import { type Draft, draftOf, withdraw, write } from './draft.ts';
import { advanceQueue } from './queue.ts';

/** Which records a caller may know of. The others do not exist for it. */
export type Visibility = (ask: Ask) => boolean;

export function notFound(): CountersignError {
  return new CountersignError('not-found', 'There is no such approval.');
}

export function isVisibleTo(sees: Visibility, record: ApprovalRecord | undefined): record is ApprovalRecord {
  return record !== undefined && !record.status.discarded && sees(record.ask);
}

/** Writes a draft and, if it has just settled, gives the session's next request its turn. */
export async function save(work: Work, draft: Draft): Promise<ApprovalRecord> {
  const record = write(work, draft);
  const { stored, ask } = draft;
  const closed = stored && isPending(stored) && !isPending(record);
  if (closed && !ask.shown.anonymous) await advanceQueue(work, ask.keys.session);
  return record;
}

/** A draft of the record as it is now. */
export async function currentDraft(work: Work, record: ApprovalRecord): Promise<Draft> {
  const draft = draftOf(record);
  await applyDeadlines(work, draft);
  if (work.tx.paused) withdraw(work, draft, REFUSALS.paused);
  return draft;
}

/** Changes one approval inside a step. */
export async function edit(work: Work, id: string, change: (draft: Draft) => Promise<void> | void): Promise<void> {
  const record = await work.tx.approval(id);
  if (!record) return;
  const draft = await currentDraft(work, record);
  await change(draft);
  await save(work, draft);
}

/** Changes one approval in a step of its own, on behalf of a caller who may not see every record. */
export function act<T>(
  context: Context,
  target: { id: string; sees: Visibility },
  change: (work: Work, draft: Draft) => Promise<T | CountersignError> | T | CountersignError,
): Promise<T> {
  return transact<T>(context, async (work) => {
    const record = await work.tx.approval(target.id);
    if (!isVisibleTo(target.sees, record)) return notFound();
    const draft = await currentDraft(work, record);
    const result = await change(work, draft);
    await save(work, draft);
    return result;
  });
}

const BATCH = 200;

/** Changes many approvals, in steps short enough to let other work in between. */
export async function editAll(
  context: Context,
  ids: string[],
  change: (work: Work, draft: Draft) => Promise<void> | void,
): Promise<void> {
  for (let from = 0; from < ids.length; from += BATCH) {
    await transact(context, async (work) => {
      for (const id of ids.slice(from, from + BATCH)) await edit(work, id, (draft) => change(work, draft));
    });
  }
}
