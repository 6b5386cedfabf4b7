import { attempt } from '../base/errors.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import type { HistoryWriter } from '../core/model/history-port.ts';
import type { Presented } from '../core/model/record.ts';
import { capKey, isPending } from '../core/model/record.ts';
import type { AuditEntry, AuditFields, Collection, Head, OutboxItem, Pressure, Tx } from '../core/model/store-port.ts';
import { chainHash, nextCheckpoint, storedHash } from './audit-chain.ts';
import { packEntry, sharesFields } from './audit-rows.ts';
import type { BadRows } from './damage.ts';
import type { Transaction } from './database.ts';
import { historyWriter } from './history.ts';
import type { Memo } from './memo.ts';
import type { Prepared } from './prepared.ts';
import type { Queries } from './queries.ts';
import { SqlReader } from './reader.ts';
import { type ApprovalRow, askRow, indexable, movingRow, newRow } from './rows.ts';
import type { UnusedKeys } from './unused-keys.ts';

const NO_PRESSURE = { in_session: 0, twins: 0, denials: 0, cards: 0 };

/** One database transaction, shared by the steps of a batch. */
export class SqlTx extends SqlReader implements Tx {
  /** Rises with each change, so that a failed step is known to have left none. */
  changes = 0;
  readonly callbacks: (() => void)[] = [];
  readonly #transaction: Transaction;
  readonly #memo: Memo;
  readonly #head: Head;
  readonly #unused: UnusedKeys;
  readonly #auditValues: (number | string)[] = [];
  /** The latest audit entry that was stored whole. */
  #leader?: AuditEntry;

  constructor(
    queries: Queries,
    transaction: Transaction,
    memo: Memo,
    head: Head,
    unused: UnusedKeys,
    badRows: BadRows,
  ) {
    super(queries, transaction, badRows);
    this.#transaction = transaction;
    this.#memo = memo;
    this.#head = head;
    this.#unused = unused;
  }

  get historyWriter(): HistoryWriter {
    return historyWriter(this.queries.history, this, (query, values) => this.#run(query, values));
  }

  get paused(): boolean {
    return this.#head.paused;
  }

  get lineage(): string | undefined {
    return this.#transaction.lineage;
  }

  setPaused(paused: boolean): void {
    this.changes++;
    this.#head.paused = paused;
  }

  openCount(agentKey: string): number {
    return this.#head.open[agentKey] ?? 0;
  }

  protected override first(rows: ApprovalRow[]): ApprovalRecord | undefined {
    const record = super.first(rows);
    const [row] = rows;
    if (row && record) this.#memo.remember(record, row.ask.length);
    else if (row) this.#run(this.queries.approvals.setAside, row);
    return record;
  }

  override async approval(id: string): Promise<ApprovalRecord | undefined> {
    return this.#memo.record(id) ?? super.approval(id);
  }

  async approvalOfCall(key: string): Promise<ApprovalRecord | undefined> {
    if (this.#unused.has('call', key)) return undefined;
    return this.one(this.queries.approvals.byCall.rows(this.connection, { key }));
  }

  async pressure(
    request: Presented,
    { pushed, denied }: { pushed: number; denied: number },
    cap = 0,
  ): Promise<Pressure> {
    const { session, twin } = request.ask.keys;
    const key = capKey(request);
    // Counting takes as long as there are cards, so under a high cap they are counted only when they could be near it.
    const known = this.#memo.cardsAtMost(key, pushed);
    const counts = known >= cap;
    const isAlone = !counts && request.ask.anonymous && this.#unused.has('twin', twin);
    const values = { session, twin, cap: counts ? key : '', pushed, denied };
    const [row] = isAlone ? [NO_PRESSURE] : await this.queries.approvals.pressure.rows(this.connection, values);
    const cards = counts ? Number(row?.cards) : known;
    this.#memo.boundCards(key, pushed, cards + 1);
    return { inSession: Number(row?.in_session), twins: Number(row?.twins), denied: row?.denials !== 0, cards };
  }

  insert(record: ApprovalRecord): void {
    const row = newRow(record);
    const asked = askRow(record);
    this.#unused.use(record.ask.keys);
    this.#run(this.queries.approvals.insert, row);
    this.#run(this.queries.approvals.insertAsk, asked);
    if (row.due_at !== null) this.#memo.remember(record, asked.ask.length);
    if (isPending(record)) this.#countOpen(record, 1);
  }

  update(record: ApprovalRecord, previous: ApprovalRecord): void {
    const { updatePending, updateSettled, updateDiscarded } = this.queries.approvals;
    const row = movingRow(record);
    this.#run(record.status.discarded ? updateDiscarded : isPending(previous) ? updatePending : updateSettled, row);
    if (record.presentation !== previous.presentation) {
      const { seq, presentation } = record;
      this.#run(this.queries.approvals.updatePresentation, { seq, presentation: JSON.stringify(presentation) });
      this.#run(this.queries.approvals.updatePlace, { seq, place: presentation.place });
    }
    this.#memo.replace(record, row.due_at !== null);
    if (isPending(previous) && !isPending(record)) this.#countOpen(record, -1);
  }

  redact(record: ApprovalRecord): void {
    this.#run(this.queries.approvals.redactAsk, askRow(record));
    this.#run(this.queries.approvals.updateSettled, movingRow(record));
    this.#memo.replace(record, false);
  }

  erase(record: ApprovalRecord): void {
    const { approvals, outbox } = this.queries;
    this.#run(approvals.erase, record);
    this.#run(approvals.eraseAsk, record);
    this.#run(outbox.erase, record);
    this.#memo.replace(record, false);
  }

  override document<T>(collection: Collection<T>, key: string): Promise<T | undefined> {
    return this.#memo.fromCollection(collection.name, `key ${key}`, () => super.document(collection, key));
  }

  override documents<T>(collection: Collection<T>, group?: string): Promise<readonly T[]> {
    return this.#memo.fromCollection(collection.name, group === undefined ? 'all' : `group ${group}`, () =>
      super.documents(collection, group),
    );
  }

  put<T>(collection: Collection<T>, key: string, document: T): void {
    this.#run(this.queries.documents.put, {
      shelf: collection.name,
      key: indexable(key),
      grp: indexable(collection.groupOf?.(document) ?? ''),
      expires_at: collection.expiryOf?.(document) ?? null,
      body: JSON.stringify(document),
    });
    this.#memo.forgetCollection(collection.name);
  }

  remove<T>(collection: Collection<T>, key: string): void {
    this.#run(this.queries.documents.remove, { shelf: collection.name, key: indexable(key) });
    this.#memo.forgetCollection(collection.name);
  }

  sweepDocuments(now: number): void {
    this.#run(this.queries.documents.sweep, { now });
    this.#memo.forgetCollections();
  }

  async retime<T>({ name }: Collection<T>, backMs: number, change: (document: T) => T | undefined): Promise<void> {
    for (const row of await this.queries.retiming.documents.rows(this.connection, { shelf: name })) {
      const body = attempt(() => JSON.stringify(change(JSON.parse(row.body))));
      const expiry = row.expires_at && row.expires_at - backMs;
      if (body) this.#run(this.queries.documents.put, { ...row, expires_at: expiry, body });
    }
    this.#memo.forgetCollection(name);
  }

  retimeRows({ pushed, denied }: { pushed: number; denied: number }, backMs: number): void {
    this.#run(this.queries.retiming.cards, { since: pushed, backMs });
    this.#run(this.queries.retiming.denials, { since: denied, backMs });
    this.#run(this.queries.retiming.outbox, { backMs });
  }

  putOutbox({ id, approvalId, account, dueAt, body }: OutboxItem): void {
    this.#run(this.queries.outbox.put, {
      id,
      approval_id: approvalId,
      account,
      due_at: dueAt ?? null,
      body: JSON.stringify(body),
    });
  }

  wakeOutbox(id: string, now: number): void {
    this.#run(this.queries.outbox.wake, { id, now });
  }

  audit(fields: AuditFields): AuditEntry {
    const head = this.#head;
    const entry = { seq: ++head.auditSeq, ...fields };
    const back = this.#leader && sharesFields(fields, this.#leader) ? entry.seq - this.#leader.seq : undefined;
    if (!back) this.#leader = entry;
    const text = packEntry(fields, back);
    this.changes++;
    head.auditHash = chainHash(head.auditHash, entry.seq, text);
    this.#auditValues.push(entry.seq, text, storedHash(text, head.auditHash));
    return entry;
  }

  async trimAudit(bounds: { beforeSeq: number; until: number }): ReturnType<Tx['trimAudit']> {
    const cut = await nextCheckpoint(this, bounds);
    if (cut && 'fault' in cut) return { brokenAt: cut.seq };
    if (cut) this.#run(this.queries.audit.trim, cut);
    return cut;
  }

  afterCommit(callback: () => void): void {
    this.callbacks.push(callback);
  }

  override async head(): Promise<Head> {
    return this.#head;
  }

  async commit(): Promise<void> {
    if (this.changes === 0) return this.#transaction.rollback();
    const values = this.#auditValues;
    for (const { size, query } of this.queries.audit.inserts) {
      while (values.length >= 3 * size) this.#run(query, values.splice(0, 3 * size));
    }
    const { version, auditSeq, auditHash, paused, open } = this.#head;
    const row = {
      version: version + 1,
      audit_seq: auditSeq,
      audit_hash: auditHash,
      paused: Number(paused),
      open: JSON.stringify(open),
    };
    this.#run(this.queries.setHead, row);
    await this.#transaction.commit();
    this.#memo.version = row.version;
  }

  #run<Values extends object>(query: Prepared<Values, unknown>, values: Values): void {
    this.changes++;
    query.run(this.#transaction, values);
  }

  #countOpen({ ask }: ApprovalRecord, change: number): void {
    const count = this.openCount(ask.keys.agent) + change;
    if (count > 0) this.#head.open[ask.keys.agent] = count;
    else delete this.#head.open[ask.keys.agent];
  }
}
