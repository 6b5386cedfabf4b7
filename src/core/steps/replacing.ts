// A request with `replaces` ends its agent's open request with the same key.

import type { Work } from '../context.ts';
import { isPending, REPLACEABLE } from '../model/record.ts';
import { REFUSALS } from '../model/refusals.ts';
import { refuse } from './draft.ts';
import { edit } from './lifecycle.ts';

/** Resolves to whether there was one. */
export async function supersede(work: Work, key: string | undefined): Promise<boolean> {
  const id = key && (await work.tx.document(REPLACEABLE, key));
  if (id) await edit(work, id, (older) => isPending(older) && refuse(work, older, REFUSALS.superseded));
  return !!id;
}
