import type { ApprovalEvent } from '../api/types.ts';
import type { Engine } from '../core/engine.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import { isApproval } from '../core/model/record.ts';

export type CardEvent = ApprovalEvent['event'];

/** Calls back when an approval is first pushed, and when one that was pushed settles, in any process. */
export function onCardEvent(engine: Engine, listener: (event: CardEvent, record: ApprovalRecord) => void): () => void {
  return engine.subscribe(({ entry, record }) => {
    if (record?.status.pushedAt === undefined || !isApproval(record)) return;
    if (entry.event === 'pushed') listener('approval:created', record);
    if (entry.event === 'settled') listener('approval:settled', record);
  });
}
