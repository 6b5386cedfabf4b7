// What can be read off a record without the store or the settings.

import { CountersignError } from '../../base/errors.ts';
import type { Call, Chat, Decision, JsonObject } from '../../base/types.ts';
import type { ApprovalRecord, Ask, Escalation } from './format.ts';
import type { AuditEntry, AuditEvent, Collection } from './store-port.ts';

/** A request without its progress. */
export type Presented = Pick<ApprovalRecord, 'id' | 'ask' | 'presentation'>;

/** Which records a caller may know of. The others do not exist for it. */
export type Visibility = (ask: Ask) => boolean;

/** One approval, named by a caller who may not see every record. */
export interface Target {
  id: string;
  sees: Visibility;
  /** It names a question or a notice. For any other target those do not exist, nor approvals for this one. */
  question?: boolean;
}

/** Not a question or a notice, which are stored in the same records. */
export function isApproval({ ask }: Pick<ApprovalRecord, 'ask'>): boolean {
  return ask.question === undefined;
}

export function isVisibleTo(
  sees: Visibility,
  record: ApprovalRecord | undefined,
  question = false,
): record is ApprovalRecord {
  return record !== undefined && !record.status.discarded && isApproval(record) !== question && sees(record.ask);
}

export function notFound(): CountersignError {
  return new CountersignError('not-found', 'There is no such approval.');
}

export function agentKey({ tenant, agent }: Pick<Ask['scope'], 'tenant' | 'agent'>): string {
  return JSON.stringify([tenant, agent]);
}

/** Shared by the cards of one cap. Requests that name no session share their agent's. Notices count apart. */
export function capKey({ ask: { keys, anonymous, question }, presentation }: Presented): string {
  const group = question?.kind === 'notice' ? 'n' : presentation.ownerOnly ? 'o' : 'm';
  return `${group} ${keys.parents[0] ?? (anonymous ? keys.agent : keys.session)}`;
}

/** The key of the queue that it waits in: its session's, or one that requests with no session share. */
export function queueOf({ ask, status }: ApprovalRecord): string | undefined {
  return ask.anonymous ? status.queue : ask.keys.session;
}

/** By `keys.replaces`: the id of the open request that has it. */
export const REPLACEABLE: Collection<string> = { name: 'replaceable' };

export function isPending({ status }: ApprovalRecord): boolean {
  return status.settlement === undefined;
}

/** Approved, and nobody is running it or has run it. */
export function awaitsRunner({ status }: ApprovalRecord): boolean {
  return status.outcome === undefined && (status.lease?.status === 'active' || status.lease?.status === 'claimed');
}

/** Refused, or approved and its outcome is known. */
export function isOver({ status }: ApprovalRecord): boolean {
  return status.settlement !== undefined && (!status.lease || status.outcome !== undefined);
}

/** It has settled, and no note is still to come. */
export function canTellAsker(record: ApprovalRecord): boolean {
  return !isPending(record) && record.status.noteUntil === undefined;
}

export function hasReceived({ status }: ApprovalRecord, seatKey: string): boolean {
  return status.pushes.some((push) => push.seat === seatKey && push.received);
}

export function quorumOf({ presentation }: Presented): number {
  return presentation.terms?.quorum ?? 1;
}

/** The chats where it is asked: its own, unless it is owner-only, and those that escalation has added. */
export function windowsOf({ presentation: { ownerOnly, chat, escalations = [], escalated = 0 } }: Presented): Chat[] {
  const added = escalations.slice(0, escalated).map((step) => step.chat);
  return [ownerOnly ? undefined : chat, ...added].filter((window) => window !== undefined);
}

export function nextEscalation({ presentation: { terms, escalated = 0 } }: Presented): Escalation | undefined {
  return terms?.escalate?.[escalated];
}

export function escalatesAt(record: ApprovalRecord): number {
  return (record.status.pushedAt ?? Infinity) + (nextEscalation(record)?.afterMs ?? Infinity);
}

export function optionsOf({ presentation }: Presented): Decision[] {
  return presentation.grant ? ['approve', 'deny', 'allow-hour', 'allow-always'] : ['approve', 'deny'];
}

export function messageFor({ status }: ApprovalRecord): string | undefined {
  return status.note === undefined ? status.refusal : `${status.refusal} Their note: ${status.note}`;
}

export function callOf(ask: Ask, tool: string, args: JsonObject): Call {
  const { scope, kind, display, server, hints, effects, estimate } = ask;
  return { scope, kind, tool, args, display, server, hints, effects, estimate };
}

const CARD_CHANGES: ReadonlySet<AuditEvent> = new Set([
  'voted',
  'picked',
  'edited',
  'settled',
  'corrected',
  'note-closed',
  'finished',
]);

/** Whether this event changes what a card says. */
export function changesCard({ event }: AuditEntry): boolean {
  return CARD_CHANGES.has(event);
}

/** The requests whose items in the outbox show this one. */
export function shownUnder({ id, status }: ApprovalRecord): string[] {
  return status.outboxed ? [id, ...(status.listedUnder ?? [])] : [];
}

const NEVER = Number.MAX_SAFE_INTEGER;

/** A card that is sent this soon has not queued. */
const PROMPT_MS = 1000;

/** When an open request ends unanswered. One whose card is failing, and not just queued, gets no more time. */
export function endOf({ ask, status }: ApprovalRecord): number {
  return (status.graceUntil === undefined ? status.sendBy : undefined) ?? status.expiresAt ?? ask.deadline ?? NEVER;
}

/** When it expires, if a card of it is sent now. */
export function expiryIfSent({ ask, status }: ApprovalRecord, now: number): number | undefined {
  const { sendBy, pushedAt = now, expiresAt = now } = status;
  if (sendBy === undefined || now - pushedAt <= PROMPT_MS) return status.expiresAt;
  return Math.min(expiresAt + now - pushedAt, ask.deadline ?? NEVER);
}

/** When time alone will next change it. Every record that can still change has one. */
export function dueAt(record: ApprovalRecord): number | undefined {
  const { graceUntil, abandonAt, noteUntil, lease, outcome } = record.status;
  if (isPending(record)) {
    return Math.min(endOf(record), graceUntil ?? NEVER, abandonAt ?? NEVER, escalatesAt(record));
  }
  if (!lease || outcome !== undefined) return noteUntil;
  return lease.aliveUntil ?? Math.min(lease.expiresAt, abandonAt ?? NEVER);
}
