// The two ways in which an operation runs steps on approvals: one for a caller, or many in batches.

import type { CountersignError } from '../../base/errors.ts';
import { type Context, transact, type Work } from '../context.ts';
import { isVisibleTo, notFound, type Target } from '../model/record.ts';
import type { Draft } from '../steps/draft.ts';
import { currentDraft, edit, save } from '../steps/lifecycle.ts';

const BATCH = 200;

/** Changes one approval in a step of its own. */
export function act<T>(
  context: Context,
  target: Target,
  change: (work: Work, draft: Draft) => Promise<T | CountersignError> | T | CountersignError,
): Promise<T> {
  return transact<T>(context, async (work) => {
    const record = await work.tx.approval(target.id);
    if (!isVisibleTo(target.sees, record, target.question)) return notFound();
    const draft = await currentDraft(work, record);
    const result = await change(work, draft);
    await save(work, draft);
    return result;
  });
}

/** Changes many approvals, in steps short enough to let other work in between. */
export async function editAll(
  context: Context,
  ids: string[],
  change: (work: Work, draft: Draft) => unknown,
): Promise<void> {
  for (let from = 0; from < ids.length; from += BATCH) {
    await transact(context, async (work) => {
      for (const id of ids.slice(from, from + BATCH)) await edit(work, id, (draft) => change(work, draft));
    });
  }
}
