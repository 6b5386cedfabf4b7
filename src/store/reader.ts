import { CountersignError } from '../base/errors.ts';
import { letOthersIn } from '../base/large.ts';
import { STATES } from '../base/types.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import type { HistoryReader } from '../core/model/history-port.ts';
import type {
  AskedQuery,
  AuditEntry,
  Collection,
  Head,
  OutboxItem,
  Reader,
  ShownQuery,
} from '../core/model/store-port.ts';
import { leaderOf, unpackEntry } from './audit-rows.ts';
import { BadRows } from './damage.ts';
import type { Connection } from './database.ts';
import { DatabaseFault } from './faults.ts';
import { historyReader } from './history.ts';
import type { Queries } from './queries.ts';
import { type ApprovalRow, indexable, toHead, toOutboxItem, toRecord } from './rows.ts';
import { SHOWN, type Tables } from './schema.ts';

const SCAN_PAGE = 200;
const LATEST = Number.MAX_SAFE_INTEGER;
// Ids come from URLs and buttons. One that we never issued must not reach the database, which may choke on it.
const ID = /^[\w-]{1,64}$/;

/** The reads of the store port, inside a transaction or outside one. */
export class SqlReader implements Reader {
  readonly badRows: BadRows;
  protected readonly queries: Queries;
  protected readonly connection: Connection;

  constructor(queries: Queries, connection: Connection, badRows = new BadRows()) {
    this.badRows = badRows;
    this.queries = queries;
    this.connection = connection;
  }

  get history(): HistoryReader {
    return historyReader(this.queries.history, this.connection);
  }

  protected first(rows: ApprovalRow[]): ApprovalRecord | undefined {
    return this.#records(rows)[0];
  }

  #records(rows: ApprovalRow[]): ApprovalRecord[] {
    return this.badRows.decode(rows, toRecord, ({ id }) => `the request ${id}`);
  }

  #items<Body>(rows: Tables['outbox'][]): OutboxItem<Body>[] {
    return this.badRows.decode(rows, toOutboxItem<Body>, (row) => `a card of the request ${row.approval_id}`);
  }

  #documents<T>(rows: Pick<Tables['documents'], 'shelf' | 'body'>[]): T[] {
    return this.badRows.decode(
      rows,
      (row) => JSON.parse(row.body),
      ({ shelf }) => `a document of the kind "${shelf}"`,
    );
  }

  /** Callers take a short page for the last, so one that lost a bad row is filled up. */
  async #page(
    from: number,
    limit: number,
    read: (from: number, limit: number) => Promise<ApprovalRow[]>,
  ): Promise<ApprovalRecord[]> {
    const rows = await read(from, limit);
    const records: ApprovalRecord[] = [];
    for (const row of rows) records.push(...this.#records(await this.#withAsk(row)));
    const last = rows[limit - 1];
    if (!last || records.length === limit) return records;
    return [...records, ...(await this.#page(last.seq, limit - records.length, read))];
  }

  /** Reads every request and document, and names what is damaged. */
  async findDamage(): Promise<string | undefined> {
    for (let seq: number | undefined = 0; seq !== undefined; ) {
      seq = (await this.approvalsAfter(seq, SCAN_PAGE))[SCAN_PAGE - 1]?.seq;
    }
    for (let last: { shelf: string; key: string } | undefined = { shelf: '', key: '' }; last; ) {
      const rows: Tables['documents'][] = await this.queries.documents.after.rows(this.connection, {
        ...last,
        limit: SCAN_PAGE,
      });
      this.#documents(rows);
      last = rows[SCAN_PAGE - 1];
    }
    return this.badRows.problem;
  }

  /** A long ask is read in a turn of the event loop of its own. Empty if its request has been deleted by then. */
  async #withAsk(row?: ApprovalRow): Promise<ApprovalRow[]> {
    if (row?.ask !== '') return row ? [row] : [];
    await letOthersIn();
    return (await this.queries.approvals.askAt.rows(this.connection, row)).map(({ ask }) => ({ ...row, ask }));
  }

  protected async one(reading: Promise<ApprovalRow[]>): Promise<ApprovalRecord | undefined> {
    return this.first(await this.#withAsk((await reading)[0]));
  }

  async approval(id: string): Promise<ApprovalRecord | undefined> {
    return ID.test(id) ? this.one(this.queries.approvals.byId.rows(this.connection, { id })) : undefined;
  }

  async approvalAt(seq: number): Promise<ApprovalRecord | undefined> {
    return this.one(this.queries.approvals.bySeq.rows(this.connection, { seq }));
  }

  shown({ which, place, beforeSeq: from = LATEST, limit: size }: ShownQuery): Promise<ApprovalRecord[]> {
    const { everywhere, missedAt, shownAt } = this.queries.approvals;
    return this.#page(from, size, (beforeSeq, limit) => {
      if (place === undefined) return everywhere[which].rows(this.connection, { beforeSeq, limit });
      if (which === 'missed') return missedAt.rows(this.connection, { beforeSeq, limit, place });
      return shownAt.rows(this.connection, { beforeSeq, limit, place, shown: SHOWN[which] });
    });
  }

  async queue(key: string): ReturnType<Reader['queue']> {
    const rows = await this.queries.approvals.queue.rows(this.connection, { key });
    return rows.map(({ id, pushed_at }) => ({ id, pushed: pushed_at !== null }));
  }

  async queuedSessions(): Promise<string[]> {
    const rows = await this.queries.approvals.queuedSessions.rows(this.connection, {});
    return rows.flatMap((row) => row.session_key ?? []);
  }

  async asked({ by, state, beforeSeq = LATEST, limit }: AskedQuery): Promise<number[]> {
    const { askedByAgent, askedInSession } = this.queries.approvals;
    const [query, key] = 'agent' in by ? [askedByAgent, by.agent] : [askedInSession, by.session];
    // One index serves lists with and without a state, at the price of merging the states here.
    const pages = (state ? [state] : STATES).map((each) =>
      query.rows(this.connection, { key, state: each, beforeSeq, limit }),
    );
    return (await Promise.all(pages))
      .flatMap((page) => page.map((row) => row.seq))
      .sort((a, b) => b - a)
      .slice(0, limit);
  }

  approvalsAfter(from: number, size: number): Promise<ApprovalRecord[]> {
    return this.#page(from, size, (seq, limit) => this.queries.approvals.after.rows(this.connection, { seq, limit }));
  }

  async live(filter: Parameters<Reader['live']>[0]): Promise<string[]> {
    const { live, liveInProcess, liveInTurn } = this.queries.approvals;
    const rows = await (filter === 'all'
      ? live.rows(this.connection, {})
      : 'turn' in filter
        ? liveInTurn.rows(this.connection, filter)
        : liveInProcess.rows(this.connection, filter));
    // Sorted here: asked for an order, the planner would walk the whole table by it.
    return rows.sort((a, b) => b.seq - a.seq).map((row) => row.id);
  }

  async soonestDue(limit: number): Promise<{ id: string; dueAt: number }[]> {
    const rows = await this.queries.approvals.soonestDue.rows(this.connection, { limit });
    return rows.map((row) => ({ id: row.id, dueAt: Number(row.due_at) }));
  }

  async document<T>(collection: Collection<T>, key: string): Promise<T | undefined> {
    const [row] = await this.queries.documents.one.rows(this.connection, {
      shelf: collection.name,
      key: indexable(key),
    });
    if (!row) return undefined;
    // To take it for absent could refill a budget, or forget that a call has run.
    const [document] = this.#documents<T>([row]);
    if (document !== undefined) return document;
    throw new CountersignError('unavailable', `${this.badRows.problem}`);
  }

  async documents<T>({ name: shelf }: Collection<T>, group?: string): Promise<readonly T[]> {
    const { documents } = this.queries;
    const rows = await (group === undefined
      ? documents.all.rows(this.connection, { shelf })
      : documents.group.rows(this.connection, { shelf, grp: indexable(group) }));
    return this.#documents(rows);
  }

  async outboxItem<Body>(id: string): Promise<OutboxItem<Body> | undefined> {
    return this.#items<Body>(ID.test(id) ? await this.queries.outbox.byId.rows(this.connection, { id }) : [])[0];
  }

  async outboxOf<Body>(id: string): Promise<OutboxItem<Body>[]> {
    if (!ID.test(id)) return [];
    return this.#items(await this.queries.outbox.ofApproval.rows(this.connection, { id }));
  }

  async outboxDue<Body>(
    account: string,
    after: { dueAt: number; id: string },
    limit: number,
  ): Promise<OutboxItem<Body>[]> {
    return this.#items(await this.queries.outbox.due.rows(this.connection, { account, ...after, limit }));
  }

  /** The rows as they are stored, for those who check them. */
  auditRows(seq: number, limit: number): Promise<Tables['audit'][]> {
    return this.queries.audit.after.rows(this.connection, { seq, limit });
  }

  /** Newest first. */
  auditRowsBefore(seq: number, limit: number): Promise<Tables['audit'][]> {
    return this.queries.audit.before.rows(this.connection, { seq, limit });
  }

  /** Of consecutive rows, in either order. One that is damaged is left out, and noted in `badRows`. */
  async entriesOf(rows: Tables['audit'][]): Promise<AuditEntry[]> {
    const bySeq = new Map(rows.map((row) => [row.seq, row]));
    const leader = Math.min(...[rows[0], rows.at(-1)].map((row) => (row && leaderOf(row)) ?? LATEST));
    if (leader < LATEST && !bySeq.has(leader))
      for (const row of await this.auditRows(leader - 1, 1)) bySeq.set(row.seq, row);
    return this.badRows.decode(
      rows,
      (row) => unpackEntry(row, (seq) => bySeq.get(seq)),
      (row) => `the audit row ${row.seq}`,
    );
  }

  async auditAfter(seq: number, limit: number): Promise<AuditEntry[]> {
    return this.entriesOf(await this.auditRows(seq, limit));
  }

  async head(): Promise<Head> {
    const [row] = await this.queries.head.rows(this.connection, {});
    if (!row) throw new DatabaseFault('its head row is missing');
    return toHead(row);
  }
}
