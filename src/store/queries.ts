import { type Compilable, type Kysely, type SelectQueryBuilder, sql } from 'kysely';
import { MAX_QUEUED } from '../base/limits.ts';
import { historyQueries } from './history.ts';
import { Prepared } from './prepared.ts';
import { retimingQueries } from './retiming.ts';
import { FIXED_COLUMNS, MOVING_COLUMNS, type MovingRow, SETTLED_COLUMNS } from './rows.ts';
import { SHOWN, type Tables } from './schema.ts';

/** Audit rows are inserted this many at a time, largest first. */
const AUDIT_CHUNKS = [64, 16, 4, 3, 2, 1];
/** A longer ask is left out of its row and read by itself: a page of them could be hundreds of megabytes. */
const LONGEST_ASK = sql.lit(65_536);
// Subqueries, so that no planner is tempted by a join. An ask's length is known without reading it.
const ASK = sql<string>`(select case when octet_length(ask) > ${LONGEST_ASK} then '' else ask end from asks where approval_seq = seq)`;
const PRESENTATION = sql<string>`(select presentation from asks where approval_seq = seq)`;
const RECORD = ['seq', 'id', 'status', ASK.as('ask'), PRESENTATION.as('presentation')] as const;

function prepare<Values extends object, Row>(build: (values: Values) => Compilable<Row>): Prepared<Values, Row> {
  return new Prepared(build);
}

function pick<Row, Column extends keyof Row>(row: Row, columns: readonly Column[]): Pick<Row, Column> {
  return Object.fromEntries(columns.map((column) => [column, row[column]])) as Pick<Row, Column>;
}

type Approvals<Row> = SelectQueryBuilder<Tables, 'approvals', Row>;

interface Page {
  beforeSeq: number;
  limit: number;
}

function newest<Row>(query: Approvals<Row>, { beforeSeq, limit }: Page): Approvals<Row> {
  return query.where('seq', '<', beforeSeq).orderBy('seq', 'desc').limit(limit);
}

function approvalQueries(db: Kysely<Tables>) {
  const approvals = db.selectFrom('approvals');
  const records = approvals.select(RECORD);
  const page = (v: Page) => newest(records, v);
  // Asked only for `column = key` in the order of `seq`, PostgreSQL walks the whole table whenever its statistics show
  // one common key. A list of values keeps the column in the order, which only the column's own index can give.
  const within = (column: 'agent_key' | 'session_key' | 'place', key: string, order: 'asc' | 'desc' = 'desc') =>
    approvals.where(column, 'in', [key, key]).orderBy(column, order);
  const pageAt = (v: Page & { place: string }) => newest(within('place', v.place).select(RECORD), v);
  // A partial index is used only if its condition stands in the text.
  const open = sql.lit(SHOWN.open);
  const pending = sql.lit('pending');
  const count = approvals.select((eb) => eb.fn.countAll<number>().as('n'));
  const live = approvals.select(['id', 'seq']);
  const asked = (column: 'agent_key' | 'session_key') =>
    prepare((v: Page & { key: string; state: string }) =>
      newest(within(column, v.key).select('seq'), v).where('state', '=', v.state),
    );
  const update = (columns: readonly (keyof MovingRow)[]) =>
    prepare((v: MovingRow) => db.updateTable('approvals').set(pick(v, columns)).where('seq', '=', v.seq));

  /** Takes a call key and a twin key for each of up to so many requests. */
  const usedKeys = (size: number) => ({
    size,
    query: prepare((v: (string | undefined)[]) => {
      const having = (column: 'call_key' | 'twin_key', offset: number) =>
        approvals.select(`${column} as key`).where(
          column,
          'in',
          Array.from({ length: size }, (_, n) => v[2 * n + offset] as string),
        );
      return having('call_key', 0).unionAll(having('twin_key', 1));
    }),
  });

  return {
    usedKeys: [usedKeys(1), usedKeys(8), usedKeys(32)] as const,
    byId: prepare((v: { id: string }) => records.where('id', '=', v.id)),
    bySeq: prepare((v: { seq: number }) => records.where('seq', '=', v.seq)),
    askAt: prepare((v: { seq: number }) => db.selectFrom('asks').select('ask').where('approval_seq', '=', v.seq)),
    byCall: prepare((v: { key: string }) => records.where('call_key', '=', v.key)),
    queue: prepare((v: { key: string }) =>
      within('session_key', v.key, 'asc')
        .select(['id', 'pushed_at'])
        .where('state', '=', pending)
        .orderBy('seq')
        .limit(sql.lit(2 * MAX_QUEUED)),
    ),
    queuedSessions: prepare(() =>
      approvals
        .select('session_key')
        .distinct()
        .where('state', '=', pending)
        .where('pushed_at', 'is', null)
        .where('session_key', '>', sql.lit('')),
    ),
    everywhere: {
      open: prepare((v: Page) => page(v).where('shown', '=', open)),
      missed: prepare((v: Page) => page(v).where('shown', '=', open).where('missed', '=', sql.lit(1))),
      // The sum keeps the index by place out of it, which would have to be read whole and sorted.
      settled: prepare((v: Page) => page(v).where(sql`shown + 0`, '=', sql.lit(SHOWN.settled))),
    },
    shownAt: prepare((v: Page & { place: string; shown: number }) => pageAt(v).where('shown', '=', v.shown)),
    missedAt: prepare((v: Page & { place: string }) => pageAt(v).where('missed', 'is not', null)),
    askedByAgent: asked('agent_key'),
    askedInSession: asked('session_key'),
    after: prepare((v: { seq: number; limit: number }) =>
      records.where('seq', '>', v.seq).orderBy('seq').limit(v.limit),
    ),
    live: prepare(() => live.where('due_at', '>=', sql.lit(0))),
    liveInProcess: prepare((v: { process: string }) =>
      live.where('due_at', '>=', sql.lit(0)).where('process', '=', v.process),
    ),
    liveInTurn: prepare((v: { turn: string }) => live.where('turn_key', '=', v.turn)),
    soonestDue: prepare((v: { limit: number }) =>
      approvals.select(['id', 'due_at']).where('due_at', 'is not', null).orderBy('due_at').limit(v.limit),
    ),
    pressure: prepare((v: { session: string; twin: string; cap: string; pushed: number; denied: number }) =>
      db.selectNoFrom([
        count.where('session_key', '=', v.session).where('state', '=', pending).as('in_session'),
        count.where('twin_key', '=', v.twin).where('denied_at', 'is', null).as('twins'),
        count.where('twin_key', '=', v.twin).where('denied_at', '>', v.denied).as('denials'),
        count.where('cap_key', '=', v.cap).where('pushed_at', '>', v.pushed).as('cards'),
      ]),
    ),
    insert: prepare((v: Tables['approvals']) =>
      db.insertInto('approvals').values(pick(v, [...FIXED_COLUMNS, 'call_key', ...MOVING_COLUMNS])),
    ),
    // SQLite rewrites the index entries of every column that is set, changed or not.
    updatePending: update(MOVING_COLUMNS),
    updateSettled: update(SETTLED_COLUMNS),
    updateDiscarded: update([...MOVING_COLUMNS, 'call_key']),
    // Out of every queue, list and sweep. What it holds stays as it was found, and so does its call's id.
    setAside: prepare((v: { seq: number }) =>
      db
        .updateTable('approvals')
        .set({ state: 'discarded', due_at: null, shown: null, missed: null, turn_key: null, twin_key: null })
        .where('seq', '=', v.seq),
    ),
    insertAsk: prepare((v: Tables['asks']) =>
      db.insertInto('asks').values(pick(v, ['approval_seq', 'ask', 'presentation'])),
    ),
    updatePresentation: prepare((v: { seq: number; presentation: string }) =>
      db.updateTable('asks').set({ presentation: v.presentation }).where('approval_seq', '=', v.seq),
    ),
    updatePlace: prepare((v: { seq: number; place: string }) =>
      db.updateTable('approvals').set({ place: v.place }).where('seq', '=', v.seq),
    ),
    erase: prepare((v: { seq: number }) => db.deleteFrom('approvals').where('seq', '=', v.seq)),
    eraseAsk: prepare((v: { seq: number }) => db.deleteFrom('asks').where('approval_seq', '=', v.seq)),
    redactAsk: prepare((v: Tables['asks']) =>
      db
        .updateTable('asks')
        .set(pick(v, ['ask', 'presentation']))
        .where('approval_seq', '=', v.approval_seq),
    ),
  };
}

function documentQueries(db: Kysely<Tables>) {
  const inCollection = (v: { shelf: string }) =>
    db.selectFrom('documents').select(['shelf', 'body']).where('shelf', '=', v.shelf);
  return {
    one: prepare((v: { shelf: string; key: string }) => inCollection(v).where('key', '=', v.key)),
    group: prepare((v: { shelf: string; grp: string }) => inCollection(v).where('grp', '=', v.grp)),
    all: prepare(inCollection),
    after: prepare((v: { shelf: string; key: string; limit: number }) =>
      db
        .selectFrom('documents')
        .selectAll()
        .where((eb) => eb(eb.refTuple('shelf', 'key'), '>', eb.tuple(v.shelf, v.key)))
        .orderBy('shelf')
        .orderBy('key')
        .limit(v.limit),
    ),
    put: prepare((v: Tables['documents']) =>
      db
        .insertInto('documents')
        .values(pick(v, ['shelf', 'key', 'grp', 'expires_at', 'body']))
        .onConflict((conflict) =>
          conflict.columns(['shelf', 'key']).doUpdateSet(pick(v, ['grp', 'expires_at', 'body'])),
        ),
    ),
    remove: prepare((v: { shelf: string; key: string }) =>
      db.deleteFrom('documents').where('shelf', '=', v.shelf).where('key', '=', v.key),
    ),
    sweep: prepare((v: { now: number }) => db.deleteFrom('documents').where('expires_at', '<=', v.now)),
  };
}

function outboxQueries(db: Kysely<Tables>) {
  const items = db.selectFrom('outbox').selectAll();
  return {
    byId: prepare((v: { id: string }) => items.where('id', '=', v.id)),
    ofApproval: prepare((v: { id: string }) => items.where('approval_id', '=', v.id)),
    due: prepare((v: { account: string; dueAt: number; id: string; limit: number }) =>
      items
        .where('account', '=', v.account)
        .where('due_at', 'is not', null)
        .where((eb) => eb(eb.refTuple('due_at', 'id'), '>', eb.tuple(v.dueAt, v.id)))
        .orderBy('due_at')
        .orderBy('id')
        .limit(v.limit),
    ),
    put: prepare((v: Tables['outbox']) =>
      db
        .insertInto('outbox')
        .values(pick(v, ['id', 'approval_id', 'account', 'due_at', 'body']))
        .onConflict((conflict) => conflict.column('id').doUpdateSet(pick(v, ['due_at', 'body']))),
    ),
    erase: prepare((v: { id: string }) => db.deleteFrom('outbox').where('approval_id', '=', v.id)),
    wake: prepare((v: { id: string; now: number }) =>
      db.updateTable('outbox').set({ due_at: v.now }).where('approval_id', '=', v.id),
    ),
  };
}

function auditQueries(db: Kysely<Tables>) {
  // The values are one flat list: seq, entry, hash, seq, …
  const insert = (size: number) =>
    prepare((v: (number | string)[]) =>
      db
        .insertInto('audit')
        .values(
          Array.from(
            { length: size },
            (_, row) => ({ seq: v[3 * row], entry: v[3 * row + 1], hash: v[3 * row + 2] }) as Tables['audit'],
          ),
        ),
    );
  return {
    after: prepare((v: { seq: number; limit: number }) =>
      db.selectFrom('audit').selectAll().where('seq', '>', v.seq).orderBy('seq').limit(v.limit),
    ),
    before: prepare((v: { seq: number; limit: number }) =>
      db.selectFrom('audit').selectAll().where('seq', '<', v.seq).orderBy('seq', 'desc').limit(v.limit),
    ),
    trim: prepare((v: { seq: number }) => db.deleteFrom('audit').where('seq', '<=', v.seq)),
    inserts: AUDIT_CHUNKS.map((size) => ({ size, query: insert(size) })),
  };
}

/** Every query of the store, for either database. Their types are inferred from the schema. */
export function createQueries(db: Kysely<Tables>) {
  return {
    approvals: approvalQueries(db),
    documents: documentQueries(db),
    outbox: outboxQueries(db),
    audit: auditQueries(db),
    history: historyQueries(db),
    retiming: retimingQueries(db),
    head: prepare(() => db.selectFrom('head').selectAll()),
    setHead: prepare((v: Tables['head']) =>
      db.updateTable('head').set(pick(v, ['version', 'audit_seq', 'audit_hash', 'paused', 'open'])),
    ),
  };
}

export type Queries = ReturnType<typeof createQueries>;
