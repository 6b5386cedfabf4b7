import { keyOf } from '../base/canonical.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import { awaitsRunner, capKey, dueAt, isPending, queueOf } from '../core/model/record.ts';
import type { Head, OutboxItem } from '../core/model/store-port.ts';
import { askText, presentationText, readAsk, readPresentation, readStatus, statusText } from './record-text.ts';
import { SHOWN, type Tables } from './schema.ts';

export type ApprovalRow = Pick<Tables['approvals'], 'seq' | 'id' | 'status'> &
  Pick<Tables['asks'], 'ask' | 'presentation'>;

export const FIXED_COLUMNS = ['seq', 'id', 'agent_key', 'session_key', 'place'] as const;
/** All that can change once a request has settled. */
export const SETTLED_COLUMNS = ['turn_key', 'due_at', 'status'] as const;
export const MOVING_COLUMNS = [
  ...SETTLED_COLUMNS,
  'state',
  'twin_key',
  'denied_at',
  'cap_key',
  'pushed_at',
  'shown',
  'missed',
  'process',
] as const;

export type MovingRow = Pick<Tables['approvals'], 'seq' | 'call_key' | (typeof MOVING_COLUMNS)[number]>;

export function movingRow(record: ApprovalRecord): MovingRow {
  const { ask, status } = record;
  const { keys } = ask;
  const { settlement, pushedAt, discarded } = status;
  const pending = isPending(record);
  // One that was answered from a list was shown without a card.
  const shown = (pushedAt !== undefined || settlement?.source === 'answer') && !discarded;
  const deniedAt = settlement?.state === 'denied' && settlement.source === 'answer' ? settlement.at : null;
  return {
    seq: record.seq,
    state: discarded ? 'discarded' : (settlement?.state ?? 'pending'),
    call_key: discarded ? null : (keys.call ?? null),
    turn_key: pending || awaitsRunner(record) ? (keys.turn ?? null) : null,
    twin_key: pending || deniedAt !== null ? keys.twin : null,
    denied_at: deniedAt,
    cap_key:
      pushedAt !== undefined && settlement?.state !== 'approved' && status.closed !== 'at-terminal'
        ? capKey(record)
        : null,
    pushed_at: pushedAt ?? null,
    shown: shown ? SHOWN[pending ? 'open' : 'settled'] : null,
    missed: pending && status.pushes.some((push) => !push.received) ? 1 : null,
    process: pending ? (ask.process ?? null) : null,
    due_at: dueAt(record) ?? null,
    status: statusText(status),
  };
}

export function newRow(record: ApprovalRecord): Tables['approvals'] {
  const { id, ask, presentation } = record;
  const sessionKey = queueOf(record) ?? null;
  // No list of an agent's approvals can then meet a question.
  const agentKey = ask.question ? keyOf(ask.question.kind, ask.keys.agent) : ask.keys.agent;
  const fixed = { id, agent_key: agentKey, session_key: sessionKey, place: presentation.place };
  return Object.assign(movingRow(record), fixed);
}

export function askRow(record: ApprovalRecord): Tables['asks'] {
  return { approval_seq: record.seq, ask: askText(record), presentation: presentationText(record) };
}

/** Any text as a key: JSON carries NUL and lone surrogates, and PostgreSQL indexes no more than 2,704 bytes. */
export function indexable(text: string): string {
  const json = JSON.stringify(text);
  return json.length <= 512 ? json : keyOf(text);
}

export function toRecord({ id, seq, ask, presentation, status }: ApprovalRow): ApprovalRecord {
  const record: ApprovalRecord = {
    id,
    seq,
    ask: readAsk(id, ask),
    presentation: readPresentation(presentation),
    status: readStatus(status),
  };
  if (record.ask.keys && record.presentation.place !== undefined && record.status.pushes) return record;
  throw new TypeError('It is no record.');
}

export function toOutboxItem<Body>(row: Tables['outbox']): OutboxItem<Body> {
  const { id, account } = row;
  return { id, approvalId: row.approval_id, account, dueAt: row.due_at ?? undefined, body: JSON.parse(row.body) };
}

export function toHead(row: Tables['head']): Head {
  const { version } = row;
  return {
    version,
    auditSeq: row.audit_seq,
    auditHash: row.audit_hash,
    paused: row.paused === 1,
    open: JSON.parse(row.open),
  };
}
