import pg from 'pg';
import type { Statement } from './database.ts';
import { DatabaseFault, rethrowAsFault } from './faults.ts';

const CONNECT_TIMEOUT_MS = 3000;
/** How long the server waits for a silent replica before it ends the session, and frees its locks. */
export const SERVER_PATIENCE_MS = 6000;

/** Few enough that the server works on these while the next are made. */
const QUERIES_A_WRITE = 16;

const SETTINGS = [
  'synchronous_commit = on',
  "default_transaction_isolation = 'read committed'",
  // Every query has an index. A plan made while a table was small must not outlive that.
  'enable_seqscan = off',
  'enable_bitmapscan = off',
  'plan_cache_mode = force_generic_plan',
  'jit = off',
  // A replica may vanish in the middle of a statement, where no idle time-out runs.
  `tcp_user_timeout = ${SERVER_PATIENCE_MS}`,
  'tcp_keepalives_idle = 3',
  'tcp_keepalives_interval = 1',
];

const types: pg.CustomTypesConfig = {
  // Our 64-bit columns hold times and counters, which a number holds exactly.
  getTypeParser: (oid: number) => (oid === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(oid)),
};

/** The driver takes these modes for `verify-full`, and says so in nine lines that would break a log of JSON. */
function withPlainSslMode(url: string): string {
  if (url.includes('uselibpqcompat=true')) return url;
  return url.replace(/([?&]sslmode=)(prefer|require|verify-ca)(?=&|$)/, '$1verify-full');
}

export interface SessionOptions {
  /** After this long without an answer the connection counts as dead. */
  timeoutMs: number;
  /** Run once connected. */
  setup?: string[];
  onNotification?(payload: string | undefined): void;
}

/** One pipelined connection. It ends for good at its first fault, and with it its locks and its transaction. */
export class Session {
  readonly #client: pg.Client;
  readonly #ready: Promise<unknown>;
  #alive = true;
  #gathered = 0;

  constructor(url: string, { timeoutMs, setup = [], onNotification }: SessionOptions) {
    const client = new pg.Client({
      connectionString: withPlainSslMode(url),
      application_name: 'countersign',
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: timeoutMs,
      keepAlive: true,
      pipeline: true,
      types,
    });
    this.#client = client;
    client.on('error', () => this.destroy());
    client.on('end', () => this.destroy());
    client.on('notification', ({ payload }) => onNotification?.(payload));
    this.#ready = client
      .connect()
      .then(() => client.query([...SETTINGS.map((setting) => `set ${setting}`), ...setup].join(';')))
      .catch((error) => this.#fail(error));
  }

  get alive(): boolean {
    return this.#alive;
  }

  async ready(): Promise<this> {
    await this.#ready;
    return this;
  }

  /** Sends within this tick, without waiting for earlier queries. */
  query<Row>({ name, sql }: Statement, values: unknown[] = []): Promise<Row[]> {
    if (!this.#alive) return Promise.reject(new DatabaseFault('the connection was lost'));
    this.#gather();
    return this.#client.query({ name: name || undefined, text: sql, values }).then(
      (result) => result.rows,
      (error) => this.#fail(error),
    );
  }

  destroy(): void {
    this.#alive = false;
    this.#client.connection.stream.destroy();
  }

  async close(): Promise<void> {
    // A polite goodbye keeps the server's log clean, but a dead server must not hold up a stop.
    const timer = setTimeout(() => this.destroy(), 500);
    await this.#client.end().catch(() => {});
    clearTimeout(timer);
    this.#alive = false;
  }

  /** A write to the socket costs more than the query that it carries. */
  #gather(): void {
    const { stream } = this.#client.connection;
    if (this.#gathered++ === 0) {
      stream.cork();
      process.nextTick(() => {
        this.#gathered = 0;
        stream.uncork();
      });
    } else if (this.#gathered % QUERIES_A_WRITE === 0) {
      stream.uncork();
      stream.cork();
    }
  }

  #fail(error: unknown): never {
    this.destroy();
    rethrowAsFault(error);
  }
}

/** A session that is opened when first needed, and again after it has ended. */
export class RenewingSession {
  readonly #open: () => Session;
  #current?: Session;
  #closed = false;

  constructor(url: string, options: SessionOptions) {
    this.#open = () => new Session(url, options);
  }

  get(): Promise<Session> {
    if (this.#closed) return Promise.reject(new DatabaseFault('it is closed'));
    if (!this.#current?.alive) this.#current = this.#open();
    return this.#current.ready();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#current?.close();
  }
}
