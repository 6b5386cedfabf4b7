// How an audit entry is stored. One that is about no request is its JSON, as all were in format 1. The others are lists:
//
//   [event, at, approvalId, tenant, agent, tool, rule, …]    0 stands for "default"
//   [event, -n, …]                                           those six as in the row n above
//
// Then come the event's usual fields, in the order of `USUAL`, and last an object with any others.

import type { AuditEntry, AuditEvent, AuditFields } from '../core/model/store-port.ts';
import type { Tables } from './schema.ts';

type Row = Tables['audit'];
type Field = keyof AuditFields;

const SHARED = ['at', 'approvalId', 'tenant', 'agent', 'tool', 'rule'] as const;
const LISTED = new Set<string>(['event', ...SHARED]);
const USUAL: Partial<Record<AuditEvent, Field[]>> = { settled: ['state', 'source'], finished: ['outcome'] };
const FOLLOWER = /^\["[\w-]+",-(\d+)[,\]]/;

export function sharesFields(fields: AuditFields, leader: AuditFields): boolean {
  const { approvalId } = fields;
  return (
    approvalId !== undefined &&
    approvalId === leader.approvalId &&
    SHARED.every((name) => fields[name] === leader[name])
  );
}

/** `back` is how far above the row is that it shares fields with. */
export function packEntry(fields: AuditFields, back?: number): string {
  const { event, at, approvalId, tenant, agent, tool, rule } = fields;
  if (approvalId === undefined || at < 0) return JSON.stringify(fields);
  const list: unknown[] = back ? [event, -back] : [event, at, approvalId, short(tenant), short(agent), tool, rule];
  const usual: string[] = USUAL[event] ?? [];
  for (const name of usual) list.push(fields[name as Field]);
  let others: Record<string, unknown> | undefined;
  for (const name in fields) {
    if (LISTED.has(name) || usual.includes(name) || fields[name as Field] === undefined) continue;
    others ??= {};
    others[name] = fields[name as Field];
  }
  if (others) list.push(others);
  return JSON.stringify(list);
}

function short(name?: string): unknown {
  return name === 'default' ? 0 : name;
}

/** The `seq` of the row that this one cannot be read without. */
export function leaderOf({ seq, entry }: Row): number | undefined {
  const back = FOLLOWER.exec(entry)?.[1];
  return back === undefined ? undefined : seq - Number(back);
}

/** Throws if the row, or its leader, is damaged or missing. */
export function unpackEntry(row: Row, rowAt: (seq: number) => Row | undefined): AuditEntry {
  const { seq } = row;
  const stored = JSON.parse(row.entry);
  if (!Array.isArray(stored)) return Object.assign({ seq }, stored, { seq });
  const leader = leaderOf(row);
  const [event, ...values] =
    leader === undefined
      ? stored
      : [stored[0], ...JSON.parse(rowAt(leader)?.entry ?? '').slice(1, 1 + SHARED.length), ...stored.slice(2)];
  const entry: Record<string, unknown> = { seq, at: values[0], event };
  const names = [...SHARED, ...(USUAL[event as AuditEvent] ?? [])];
  for (const [at, name] of names.entries()) {
    if (values[at] !== null) entry[name] = values[at] === 0 && name !== 'at' ? 'default' : values[at];
  }
  return Object.assign(entry, values[names.length], { seq }) as unknown as AuditEntry;
}
