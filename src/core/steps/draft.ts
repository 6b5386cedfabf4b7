import { formatIdentity } from '../../base/identity.ts';
import type { CallOutcome, Identity, Settlement, Source } from '../../base/types.ts';
import type { Context, Work } from '../context.ts';
import { withoutContents } from '../model/contents.ts';
import type { ApprovalRecord, Presentation, Status } from '../model/format.ts';
import { questionEnding } from '../model/question.ts';
import type { Presented } from '../model/record.ts';
import { awaitsRunner, changesCard, isPending, REPLACEABLE, shownUnder } from '../model/record.ts';
import type { Refusal } from '../model/refusals.ts';
import type { Actor } from '../model/seats.ts';
import type { AuditEntry, AuditEvent, AuditFields } from '../model/store-port.ts';
import { summaryOf } from '../model/summary.ts';
import { periodsFor } from './eligibility.ts';
import { point } from './places.ts';

/** An approval while a transaction works on it. Its status may be edited, and its presentation replaced, until it is written. */
export interface Draft extends ApprovalRecord {
  presentation: Presentation;
  /** What the store holds. Absent for a new one. */
  readonly stored?: ApprovalRecord;
  readonly entries: AuditEntry[];
}

const REFUSED_STATE: Record<Source, Settlement['state']> = {
  answer: 'denied',
  rule: 'denied',
  grant: 'denied',
  ineligible: 'denied',
  'rate-limit': 'denied',
  absent: 'expired',
  timeout: 'expired',
  'turn-ended': 'cancelled',
  terminal: 'cancelled',
  superseded: 'cancelled',
  shutdown: 'cancelled',
  paused: 'cancelled',
};

export function draftOf(stored: ApprovalRecord): Draft {
  const { id, seq, ask, presentation } = stored;
  // In Node 20 a spread copy gets a new shape with each property that is added, which slows all who read it.
  return { id, seq, ask, presentation, status: Object.assign({}, stored.status), stored, entries: [] };
}

export function newDraft(work: Work, request: Presented): Draft {
  const { id, ask, presentation } = request;
  const status: Status = { pushes: [], votes: [] };
  if (ask.attached) status.abandonAt = work.now + work.context.limits.graceMs;
  const requester = ask.requester?.people.map(({ who }) => formatIdentity(who)).join();
  const entry = work.tx.audit(Object.assign(fieldsOf(work, request, 'requested'), requester && { requester }));
  return { id, seq: entry.seq, ask, presentation, status, entries: [entry] };
}

function fieldsOf({ now }: Work, { id, ask, presentation }: Presented, event: AuditEvent): AuditFields {
  const { agent, tool } = ask;
  const { tenant } = ask.scope;
  if (ask.question) return { at: now, event, approvalId: id, tenant, agent, kind: ask.question.kind };
  return { at: now, event, approvalId: id, tenant, agent, tool, rule: presentation.rule };
}

export function actorFields(actor: Actor | undefined): Partial<AuditFields> {
  return actor ? { actor: formatIdentity(actor.who), surface: actor.surface, registrant: actor.registrant } : {};
}

export function audit(work: Work, draft: Draft, event: AuditEvent, fields?: Partial<AuditFields>): void {
  draft.entries.push(work.tx.audit(Object.assign(fieldsOf(work, draft, event), fields)));
}

export function settle(work: Work, draft: Draft, state: Settlement['state'], source: Source, actor?: Actor): void {
  const by: Identity | undefined = actor?.who;
  draft.status.settlement = by ? { state, source, at: work.now, by } : { state, source, at: work.now };
  draft.status.graceUntil = undefined;
  const ending = draft.ask.question ? questionEnding(draft.status) : { state, source };
  audit(work, draft, 'settled', Object.assign(ending, actorFields(actor)));
}

export function leaseMsOf(context: Context, record: ApprovalRecord): number {
  return record.presentation.terms?.leaseMs ?? periodsFor(context, record).leaseMs;
}

/** A detached asker may take days to come back. Once it runs the call, its heartbeats are as frequent as any. */
function claimableMsOf(context: Context, record: ApprovalRecord): number {
  const usual = record.ask.detached ? periodsFor(context, record).detachedLeaseMs : undefined;
  return record.presentation.terms?.leaseMs ?? usual ?? leaseMsOf(context, record);
}

/** The decision and its lease are one write, so neither is ever seen without the other. */
export function approve(work: Work, draft: Draft, source: 'answer' | 'rule' | 'grant', actor?: Actor): void {
  settle(work, draft, 'approved', source, actor);
  draft.status.lease = { status: 'active', expiresAt: work.now + claimableMsOf(work.context, draft) };
  if (draft.ask.attached) draft.status.abandonAt = work.now + periodsFor(work.context, draft).graceMs;
}

export function refuse(work: Work, draft: Draft, { source, message }: Refusal, actor?: Actor): void {
  settle(work, draft, REFUSED_STATE[source], source, actor);
  draft.status.refusal = message;
  draft.status.abandonAt = undefined;
}

export function finish(work: Work, draft: Draft, outcome: CallOutcome): void {
  draft.status.outcome = outcome;
  draft.status.abandonAt = undefined;
  audit(work, draft, 'finished', { outcome });
}

/** Takes back what has not started: an open request, or a lease that nobody runs. */
export function cancelUnstarted(work: Work, draft: Draft, refusal: Refusal): void {
  const { lease } = draft.status;
  if (isPending(draft)) refuse(work, draft, refusal);
  else if (lease && awaitsRunner(draft)) {
    draft.status.lease = { ...lease, status: 'revoked' };
    finish(work, draft, 'never-ran');
  }
}

function isChanged({ presentation, status }: Draft, stored: ApprovalRecord): boolean {
  if (presentation !== stored.presentation) return true;
  return (Object.keys(status) as (keyof Status)[]).some((key) => status[key] !== stored.status[key]);
}

/** It has just settled, and no person ever had it before them. */
function endsUnseen({ status: { settlement, pushedAt }, stored }: Draft): boolean {
  return !!settlement && settlement.source !== 'answer' && pushedAt === undefined && !stored?.status.settlement;
}

/** Of a request that ends unseen. */
function whatIsKept({ ask, presentation, status }: Draft): Omit<Presented, 'id'> {
  if (status.lease) return { ask: withoutContents(ask), presentation };
  // The grant that no card will offer may hold the whole command.
  return { ask: summaryOf(withoutContents(ask)), presentation: { ...presentation, grant: undefined } };
}

export function write(work: Work, draft: Draft): ApprovalRecord {
  const { context, tx, now } = work;
  const { id, seq, status, stored, entries } = draft;
  if (stored && !isChanged(draft, stored)) return stored;
  const { ask, presentation } = endsUnseen(draft) ? whatIsKept(draft) : draft;
  const record: ApprovalRecord = { id, seq, ask, presentation, status };
  if (stored) tx.update(record, stored);
  else tx.insert(record);
  if (stored && ask !== draft.ask) tx.redact(record);
  if (status.otherPlaces) point(work, record, stored);
  const { replaces } = ask.keys;
  if (replaces && !stored && isPending(record)) tx.put(REPLACEABLE, replaces, id);
  if (replaces && stored && isPending(stored) && !isPending(record)) tx.remove(REPLACEABLE, replaces);
  if (status.outboxed && (entries.some(changesCard) || status.behind !== stored?.status.behind)) {
    for (const under of shownUnder(record)) tx.wakeOutbox(under, now);
  }
  tx.afterCommit(() => context.committed(entries, record));
  return record;
}
