// One agent's part of the audit, for readers that keep their own place in it: the event stream and the webhooks.
import { setImmediate } from 'node:timers/promises';
import type { AuditEntry, Reader } from '../core/model/store-port.ts';
import type { Agent } from './agent-gate.ts';

const PAGE = 500;

export interface HistoryPage {
  /** Those about the agent's approvals, oldest first. */
  entries: AuditEntry[];
  /** Where to read on. */
  seq: number;
  more: boolean;
  /** The `keep` limit has deleted entries that came next. */
  skipped: boolean;
}

export async function historyAfter(store: Reader, { tenant, agent }: Agent, seq: number): Promise<HistoryPage> {
  const page = await store.auditAfter(seq, PAGE);
  const more = page.length === PAGE;
  // SQLite answers without a turn of the event loop, which a long history would then hold.
  if (more) await setImmediate();
  return {
    entries: page.filter(
      (entry) => entry.approvalId && !entry.kind && entry.agent === agent && entry.tenant === tenant,
    ),
    seq: page.at(-1)?.seq ?? seq,
    more,
    skipped: (page[0]?.seq ?? 0) > seq + 1,
  };
}
