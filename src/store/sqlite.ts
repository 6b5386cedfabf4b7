import { chmodSync, closeSync, openSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { DummyDriver, Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from 'kysely';
import { backoffMs } from '../base/backoff.ts';
import { CountersignError } from '../base/errors.ts';
import { BACKUP } from '../core/model/store-port.ts';
import type { Database, ReadOnlyDatabase, Statement, Transaction } from './database.ts';
import { DatabaseFault, rethrowAsFault } from './faults.ts';
import { Sqlite, type SqliteDatabase, type SqliteStatement } from './sqlite-driver.ts';
import { markAsMade, refuseIfDamaged, refuseIfLost, watchFile } from './sqlite-file.ts';
import { FileLocks, isBusy } from './sqlite-locks.ts';

const BUSY_TIMEOUT_MS = 5000;
const BUSY_BACKOFF = { firstMs: 1, longestMs: 16 };
/** Reading every page of a larger store would hold up a start. `doctor` does it. */
const LARGEST_CHECKED_BYTES = 32 * 1024 * 1024;
const BEGIN: Statement = { name: 'begin', sql: 'begin immediate' };
const COMMIT: Statement = { name: 'commit', sql: 'commit' };

const PRAGMAS = [
  'journal_mode = WAL',
  'synchronous = FULL',
  // Plain fsync on macOS stops at the drive's cache.
  'fullfsync = ON',
  // Facts that `keep` blanks must not linger in free pages.
  'secure_delete = ON',
  // SQLite's own default. The driver's is eight times that, and a commit that splits a page walks all of it.
  'cache_size = -2000',
  // The log grows while a backup reads, and would otherwise stay that large.
  `journal_size_limit = ${16 * 1024 * 1024}`,
];

export function databaseFile(dataDir: string): string {
  return join(dataDir, 'countersign.db');
}

/**
 * Tries again while the database is locked. SQLite's own wait would block the event loop, and with it every read, every
 * tap, and the holder of the lock if that is in this process. So `connect` turns that wait off.
 */
async function whenFree<T>(attempt: () => T): Promise<T> {
  const deadline = performance.now() + BUSY_TIMEOUT_MS;
  for (let tries = 0; ; tries++) {
    try {
      return attempt();
    } catch (error) {
      if (!isBusy(error)) throw error;
    }
    if (performance.now() > deadline) {
      throw new Error(`another program has held the write lock of countersign.db for ${BUSY_TIMEOUT_MS / 1000} s`);
    }
    await setTimeout(backoffMs(BUSY_BACKOFF, tries));
  }
}

class SqliteConnection implements Transaction {
  readonly db: SqliteDatabase;
  damage?: DatabaseFault;
  readonly #prepared = new Map<string, SqliteStatement>();

  constructor(db: SqliteDatabase) {
    this.db = db;
  }

  async begin(checkFile: () => void): Promise<Transaction> {
    await whenFree(() => {
      checkFile();
      this.#prepare(BEGIN).run();
    }).catch(rethrowAsFault);
    return this;
  }

  async rows<Row>(statement: Statement, parameters: unknown[]): Promise<Row[]> {
    const read = (): Row[] => this.#prepare(statement).all(parameters) as Row[];
    try {
      return read();
    } catch (error) {
      // A read waits for no writer, only for a process that is recovering the log after a crash.
      return isBusy(error) ? whenFree(read).catch(rethrowAsFault) : this.#fail(error);
    }
  }

  run(statement: Statement, parameters: unknown[]): void {
    try {
      this.#prepare(statement).run(parameters);
    } catch (error) {
      this.#fail(error);
    }
  }

  async commit(): Promise<void> {
    this.run(COMMIT, []);
  }

  async rollback(): Promise<void> {
    // After a full disk SQLite has rolled back by itself.
    if (this.db.inTransaction) this.db.exec('rollback');
  }

  #fail(error: unknown): never {
    const fault = new DatabaseFault(error);
    if (fault.isDamage) this.damage = fault;
    throw fault;
  }

  #prepare({ name, sql }: Statement): SqliteStatement {
    const prepared = this.#prepared.get(name) ?? this.db.prepare(sql);
    if (name) this.#prepared.set(name, prepared);
    return prepared;
  }
}

function connect(file: string, checked = false): SqliteConnection {
  const db = new Sqlite(file, { timeout: 0 });
  try {
    for (const pragma of PRAGMAS) db.pragma(pragma);
    if (checked) refuseIfDamaged(db);
    return new SqliteConnection(db);
  } catch (error) {
    db.close();
    throw error;
  }
}

function createBuilder(): Database['builder'] {
  return new Kysely({
    dialect: {
      createAdapter: () => new SqliteAdapter(),
      createDriver: () => new DummyDriver(),
      createIntrospector: (db) => new SqliteIntrospector(db),
      createQueryCompiler: () => new SqliteQueryCompiler(),
    },
  });
}

export async function openSqlite(dataDir: string): Promise<Database> {
  const file = databaseFile(dataDir);
  refuseIfLost(file);
  const locks = new FileLocks(join(dataDir, 'locks'));
  makePrivate(dataDir, file);
  const writer = await whenFree(() => connect(file, statSync(file).size <= LARGEST_CHECKED_BYTES));
  markAsMade(file);
  const checkFile = watchFile(file);
  // Reads have a connection of their own, so that they never see a batch that may yet fail.
  const reader = await whenFree(() => connect(file));
  return {
    builder: createBuilder(),
    keyType: 'integer',
    bytewiseText: 'text',
    keyedTable: 'without rowid',
    rows: (statement, parameters) => reader.rows(statement, parameters),
    begin: () => writer.begin(checkFile),
    damage: () => writer.damage ?? reader.damage,
    lock: async (name, options) => locks.take(name, options),
    onForeignWrite: () => {},
    async close() {
      reader.db.close();
      writer.db.close();
      await locks.close();
    },
  };
}

function makePrivate(dataDir: string, file: string): void {
  try {
    // Only a file that is new: closing any descriptor of an open database would drop this process's locks on it.
    closeSync(openSync(file, 'wx', 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    chmodSync(file, 0o600);
  }
  // A folder such as /tmp is shared on purpose, and a mounted volume may be another user's. Neither is ours to close.
  const STICKY = 0o1000;
  const { mode, uid } = statSync(dataDir);
  if ((mode & STICKY) === 0 && uid === process.getuid?.()) chmodSync(dataDir, 0o700);
}

/** Opens a store that exists, and changes nothing in it. */
export function readSqlite(dataDir: string): ReadOnlyDatabase {
  const connection = new SqliteConnection(openExisting(dataDir));
  return {
    builder: createBuilder(),
    rows: (statement, parameters) => connection.rows(statement, parameters),
    checkPages: () => refuseIfDamaged(connection.db),
    close: async () => void connection.db.close(),
  };
}

function openExisting(dataDir: string): SqliteDatabase {
  const file = databaseFile(dataDir);
  refuseIfLost(file);
  if (statSync(file, { throwIfNoEntry: false })) return new Sqlite(file, { readonly: true, timeout: BUSY_TIMEOUT_MS });
  const fix = "Run this in the daemon's folder, or set COUNTERSIGN_DATA_DIR as it is set for the daemon.";
  throw new CountersignError('bad-config', `There is no store in ${dataDir}. ${fix}`);
}

function markAsBackup(file: string): void {
  const copy = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
  try {
    copy.prepare(`replace into documents (shelf, key, grp, body) values (?, '""', '""', 'true')`).run(BACKUP.name);
  } finally {
    copy.close();
  }
}

/** Copies a store that may be in use, as it stood at one moment. The target must not exist. */
export function backupSqlite(dataDir: string, target: string): void {
  const db = openExisting(dataDir);
  try {
    closeSync(openSync(target, 'wx', 0o600));
    try {
      db.pragma('synchronous = FULL');
      db.prepare('vacuum into ?').run(target);
      markAsBackup(target);
    } catch (error) {
      for (const part of [target, `${target}-journal`]) rmSync(part, { force: true });
      throw error;
    }
  } finally {
    db.close();
  }
}
