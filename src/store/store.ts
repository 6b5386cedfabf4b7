import { backgroundClock, sleep } from '../base/clock.ts';
import { messageOf } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import type { Keys } from '../core/model/format.ts';
import type { Head, Lock, Store, Tx } from '../core/model/store-port.ts';
import type { Database, Transaction } from './database.ts';
import { DatabaseFault } from './faults.ts';
import { Memo } from './memo.ts';
import { createQueries } from './queries.ts';
import { SqlReader } from './reader.ts';
import { Timeline } from './timeline.ts';
import { SqlTx } from './transaction.ts';
import { UnusedKeys } from './unused-keys.ts';

interface Step {
  work(tx: Tx): Promise<unknown>;
  arriving?: Keys;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const MAX_BATCH = 256;
/** A tap must be answered in three seconds. */
const PROBE_PATIENCE_MS = 2500;
const RESOLVED = Promise.resolve();

/** The store port on either database. The steps that arrive together run in one transaction and share its fsync. */
export class SqlStore extends SqlReader implements Store {
  readonly #database: Database;
  readonly #memo = new Memo();
  #queue: Step[] = [];
  #draining?: Promise<void>;
  #closed = false;
  #failing = false;
  #probing?: Promise<void>;
  #log?: Log;
  #hash = '';
  readonly #timeline: Timeline;

  constructor(database: Database, witness: string) {
    super(createQueries(database.builder), database);
    this.#database = database;
    this.#timeline = new Timeline(witness);
  }

  write<T>(work: (tx: Tx) => Promise<T>, arriving?: Keys): Promise<T> {
    if (this.#closed) return Promise.reject(new DatabaseFault('it is closed'));
    return new Promise((resolve, reject) => {
      this.#queue.push({ work, arriving, resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  /** From now on it says when writes begin to fail and work again, and what damage it meets. */
  logTo(log: Log): void {
    this.#log = log;
    this.badRows.onFound = (problem) => log.error({}, problem);
  }

  /** Fails unless the store takes writes in good time. A full disk still gives the lock, so after a fault it really writes. */
  async probe(): Promise<void> {
    this.#probing ??= this.write(async (tx) => {
      if (this.#failing) tx.setPaused(tx.paused);
    }).finally(() => {
      this.#probing = undefined;
    });
    const done = new AbortController();
    const late = sleep(backgroundClock, PROBE_PATIENCE_MS, done.signal).then(() => true);
    const isLate = await Promise.race([this.#probing, late]).finally(() => done.abort());
    if (isLate)
      throw new DatabaseFault('writes are waiting: it does not answer, or another program holds its write lock');
    const damage = this.#database.damage?.();
    if (damage) throw damage;
  }

  override head(): Promise<Head> {
    return this.#timeline.read(() => super.head(), this);
  }

  onLostCommits(callback: Timeline['listeners'][number]): void {
    this.#timeline.listeners.push(callback);
  }

  noteProgress(): void {
    this.#timeline.note();
  }

  lock(name: string, options?: { once?: boolean }): Promise<Lock | undefined> {
    return this.#database.lock(name, options);
  }

  onForeignWrite(callback: () => void): void {
    this.#database.onForeignWrite(callback);
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    await this.#draining;
    await this.#database.close();
  }

  async #drain(): Promise<void> {
    while (this.#queue.length > 0) {
      // Lets every request that has already arrived join this batch.
      await new Promise(setImmediate);
      await this.#runBatch(this.#queue.splice(0, MAX_BATCH));
    }
    this.#draining = undefined;
  }

  async #runBatch(steps: Step[]): Promise<void> {
    let transaction: Transaction | undefined;
    let running: Step | undefined;
    try {
      transaction = await this.#database.begin();
      const tx = await this.#enter(transaction, steps);
      const endings: (() => void)[] = [];
      for (running of steps) endings.push(await attempt(tx, running));
      running = undefined;
      await tx.commit();
      const head = await tx.head();
      this.#timeline.pass(head);
      this.#hash = head.auditHash;
      if (tx.changes > 0 && this.#failing) {
        this.#failing = false;
        this.#log?.info({}, 'The store takes writes again');
      }
      // Outside this try: whatever a callback throws, the batch is stored.
      for (const callback of [...tx.callbacks, ...endings]) void RESOLVED.then(callback);
    } catch (error) {
      this.#memo.forgetAll();
      await transaction?.rollback();
      await this.#recover(error, steps, running);
    }
  }

  /** A step's own failure is its alone. A fault of the database fails all that wait, so that none waits twice. */
  async #recover(error: unknown, steps: Step[], running: Step | undefined): Promise<void> {
    const isBadStatement = error instanceof DatabaseFault && error.isBadStatement;
    if (isBadStatement && steps.length > 1) {
      // Writes are not waited for, so the failure does not say whose it was.
      await this.#runBatch(steps.slice(0, steps.length >> 1));
      return this.#runBatch(steps.slice(steps.length >> 1));
    }
    const culprit = isBadStatement ? steps[0] : error instanceof DatabaseFault ? undefined : running;
    if (!culprit && !this.#failing) this.#log?.error({}, `No request or answer can be stored. ${messageOf(error)}`);
    this.#failing ||= !culprit;
    for (const step of culprit ? [culprit] : [...steps, ...this.#queue.splice(0)]) step.reject(error);
    if (culprit) this.#queue = [...steps.filter((step) => step !== culprit), ...this.#queue];
  }

  async #enter(transaction: Transaction, steps: Step[]): Promise<SqlTx> {
    const reader = new SqlReader(this.queries, transaction, this.badRows);
    const arriving = steps.map((step) => step.arriving).filter((keys) => keys !== undefined);
    const [head, unused] = await Promise.all([
      this.#timeline.read(() => reader.head(), reader),
      UnusedKeys.read(this.queries, transaction, arriving),
    ]);
    // After a loss of commits, a version can come twice.
    if (head.version !== this.#memo.version || head.auditHash !== this.#hash) this.#memo.forgetAll();
    this.#memo.version = head.version;
    return new SqlTx(this.queries, transaction, this.#memo, head, unused, this.badRows);
  }
}

/** Runs a step, and returns what to tell its caller after the commit. Throws if the transaction is spoilt. */
async function attempt(tx: SqlTx, step: Step): Promise<() => void> {
  const { changes } = tx;
  const callbacks = tx.callbacks.length;
  try {
    const result = await step.work(tx);
    return () => step.resolve(result);
  } catch (error) {
    if (error instanceof DatabaseFault || tx.changes !== changes) throw error;
    tx.callbacks.length = callbacks;
    return () => step.reject(error);
  }
}
