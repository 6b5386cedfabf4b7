import type { ApprovalView } from '../api/types.ts';
import { contentHashOf, editedValues, editMessage, shownFacts } from '../core/model/edits.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import { messageFor } from '../core/model/record.ts';
import { REFUSALS } from '../core/model/refusals.ts';

/** What an asker may know of its approval. It never learns who refused. */
export function toView(record: ApprovalRecord): ApprovalView {
  const { settlement, expiresAt, noteUntil, outcome } = record.status;
  const { tool, sessionId, turnId, callId, preview, createdAt } = record.ask;
  const by = settlement?.state === 'approved' ? settlement.by : undefined;
  const edits = editedValues(record);
  return {
    id: record.id,
    state: settlement?.state ?? 'pending',
    source: settlement?.source ?? null,
    by: by ? { ...by } : null,
    message: messageFor(record) ?? editMessage(record) ?? null,
    tool,
    sessionId,
    turnId,
    callId,
    facts: shownFacts(record),
    edits,
    preview: edits ? undefined : preview,
    contentHash: contentHashOf(record),
    createdAt,
    expiresAt,
    noteUntil,
    outcome: outcome ?? null,
  };
}

/** The answer to code that asks while the service is stopped, when nothing can be stored. */
export function stoppedView(id: string, createdAt: number): ApprovalView {
  const empty = { tool: '', sessionId: '', facts: { params: {} }, contentHash: '', by: null, outcome: null };
  return { id, state: 'cancelled', ...REFUSALS.shutdown, createdAt, ...empty };
}
