import type { ApprovalEvent } from '../api/types.ts';
import { CountersignError } from '../base/errors.ts';
import type { Engine } from '../core/engine.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import { isApproval } from '../core/model/record.ts';
import type { AuditEvent } from '../core/model/store-port.ts';
import type { Agent } from './agent-gate.ts';
import { historyAfter } from './history.ts';
import { toView } from './view.ts';

export type CardEvent = ApprovalEvent['event'];

const CARD_EVENTS: Partial<Record<AuditEvent, CardEvent>> = { pushed: 'approval:created', settled: 'approval:settled' };

function gotCard(record: ApprovalRecord | undefined): record is ApprovalRecord {
  return record?.status.pushedAt !== undefined && isApproval(record);
}

/** Calls back when an approval is first pushed, and when one that was pushed settles, in any process. */
export function onCardEvent(engine: Engine, listener: (event: CardEvent, record: ApprovalRecord) => void): () => void {
  return engine.subscribe(({ entry, record }) => {
    const event = CARD_EVENTS[entry.event];
    if (event && gotCard(record)) listener(event, record);
  });
}

/** The place in the audit at which a stream starts: after that event, or else now. */
export async function placeAfter({ store }: Engine, lastEventId = ''): Promise<number> {
  if (!/^\d*$/.test(lastEventId)) {
    throw new CountersignError('bad-request', '`Last-Event-ID` must be the `id` of an event, or 0 for all of them.');
  }
  const { auditSeq } = await store.head();
  // An id from beyond a restored backup would hide every event up to it.
  return lastEventId ? Math.min(Number(lastEventId), auditSeq) : auditSeq;
}

/**
 * An agent's events after this place, until the signal aborts. They are read from the audit, and the feed only says
 * when: it tells of our own commits before another replica's earlier ones, which a resumed stream would then skip.
 */
export async function* eventsAfter(
  engine: Engine,
  agent: Agent,
  place: number,
  signal: AbortSignal,
): AsyncGenerator<ApprovalEvent> {
  const { store } = engine;
  let wake = (): void => {};
  const unsubscribe = onCardEvent(engine, (_event, { ask }) => ask.agent === agent.agent && wake());
  // The lost entries' numbers will be given to others.
  let backTo = Infinity;
  const ignoreLosses = engine.onLostCommits((seq) => {
    backTo = Math.min(backTo, seq);
  });
  signal.addEventListener('abort', () => wake());
  try {
    for (let after = place; !signal.aborted; ) {
      const news = new Promise<void>((resolve) => {
        wake = resolve;
      });
      after = Math.min(after, backTo);
      backTo = Infinity;
      const { entries, seq, more } = await historyAfter(store, agent, after);
      for (const entry of entries) {
        const event = CARD_EVENTS[entry.event];
        const record = event && (await store.approval(entry.approvalId ?? ''));
        if (event && gotCard(record)) yield { id: String(entry.seq), event, approval: toView(record) };
      }
      after = seq;
      if (!more) await news;
    }
  } finally {
    unsubscribe();
    ignoreLosses();
  }
}
