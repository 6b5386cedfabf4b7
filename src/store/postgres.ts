import { randomUUID } from 'node:crypto';
import { DummyDriver, Kysely, PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler } from 'kysely';
import { CountersignError } from '../base/errors.ts';
import type { Database, Statement, Transaction } from './database.ts';
import { DatabaseFault } from './faults.ts';
import { POOLED } from './postgres-faults.ts';
import { readLineage } from './postgres-lineage.ts';
import { AdvisoryLocks, LOCK_KEY } from './postgres-locks.ts';
import { RenewingSession, SERVER_PATIENCE_MS, type Session } from './postgres-session.ts';

const READ_TIMEOUT_MS = 5000;
/** Long enough to outwait a replica that froze with the write lock. */
const WRITE_TIMEOUT_MS = SERVER_PATIENCE_MS + 4000;
const CHANNEL = 'countersign';

const statement = (name: string, sql: string): Statement => ({ name, sql });
// A standby refuses this at once.
const BEGIN = statement('begin', 'begin read write');
const COMMIT = statement('commit', 'commit');
const ROLLBACK = statement('rollback', 'rollback');
const WRITE_LOCK = statement('write-lock', `select pg_advisory_xact_lock(${LOCK_KEY})`);
const NOTIFY = statement('notify', `select pg_notify('${CHANNEL}', $1)`);
const BACKEND = statement('', 'select pg_backend_pid() as pid');

function transactionOn(session: Session, self: string, lineage?: string): Transaction {
  // The first failure is the cause. Those after it only say that the connection is gone.
  let failure: unknown;
  const send = <Row>(query: Statement, parameters?: unknown[]): Promise<Row[]> =>
    session.query<Row>(query, parameters).catch((error) => {
      failure ??= error;
      throw failure;
    });
  const run = (query: Statement, parameters?: unknown[]): void => void send(query, parameters).catch(() => {});
  run(BEGIN);
  run(WRITE_LOCK, ['write']);
  return {
    lineage,
    rows: send,
    run,
    async commit() {
      run(NOTIFY, [self]);
      await send(COMMIT);
      // COMMIT succeeds on a failed transaction, by rolling it back.
      if (failure) throw failure;
    },
    rollback: async () => run(ROLLBACK),
  };
}

/** Two open connections meet the same server process only through a pool that shares them out. */
async function refusePool(one: Session, other: Session): Promise<void> {
  const seen = new Map<number | undefined, Session>();
  for (const session of [one, other, one, other]) {
    const [row] = await session.query<{ pid: number }>(BACKEND);
    if ((seen.get(row?.pid) ?? session) !== session) throw new DatabaseFault(POOLED);
    seen.set(row?.pid, session);
  }
}

/** A slash, `?` or `#` in a password moves the rest of it into the host or the path, and from there into messages. */
function checkUrl(url: string): void {
  const isWellFormed = /^postgres(ql)?:\/\/[^/?#]*([/?#][^@]*)?$/i.test(url);
  // A socket's URL has a user and no host, which the URL parser refuses and the driver takes.
  if (isWellFormed && URL.canParse(url.replace('@/', '@socket/'))) return;
  const fix = 'Write postgres://user:password@host:5432/database, with any @ / ? # or % in a part percent-encoded.';
  throw new CountersignError('bad-config', `COUNTERSIGN_DATABASE_URL cannot be read. ${fix}`);
}

/** Connects only when first used. Without `listen`, other processes' writes are not announced. */
export function openPostgres(url: string, { listen }: { listen: boolean }): Database {
  checkUrl(url);
  const self = randomUUID();
  const listeners: (() => void)[] = [];
  const readers = new RenewingSession(url, {
    timeoutMs: READ_TIMEOUT_MS,
    // Not on the locks' connection: a server that is stuck sending to a frozen replica never times it out.
    setup: listen ? [`listen ${CHANNEL}`] : [],
    onNotification: (writer) => {
      if (writer !== self) for (const listener of listeners) listener();
    },
  });
  const writers = new RenewingSession(url, {
    timeoutMs: WRITE_TIMEOUT_MS,
    // A replica that freezes inside a transaction would otherwise stop all the others.
    setup: [`set idle_in_transaction_session_timeout = ${SERVER_PATIENCE_MS}`],
  });
  const locks = new AdvisoryLocks(url);
  // Another server can only be met through another connection.
  const lineages = new WeakMap<Session, string | undefined>();
  return {
    builder: new Kysely({
      dialect: {
        createAdapter: () => new PostgresAdapter(),
        createDriver: () => new DummyDriver(),
        createIntrospector: (db) => new PostgresIntrospector(db),
        createQueryCompiler: () => new PostgresQueryCompiler(),
      },
    }),
    keyType: 'bigint',
    bytewiseText: 'text collate "C"',
    keyedTable: '',
    rows: async (query, parameters) => (await readers.get()).query(query, parameters),
    async begin() {
      const session = await writers.get();
      if (!lineages.get(session)) lineages.set(session, await readLineage(session));
      return transactionOn(session, self, lineages.get(session));
    },
    lineage: async () => readLineage(await readers.get()),
    checkSetup: async () => refusePool(await readers.get(), await writers.get()),
    lock: (name) => locks.take(name),
    onForeignWrite: (listener) => listeners.push(listener),
    close: async () => void (await Promise.all([readers.close(), writers.close(), locks.close()])),
  };
}
