import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../base/canonical.ts';
import type { Lock } from '../core/model/store-port.ts';
import { DatabaseFault } from './faults.ts';
import { Sqlite, type SqliteDatabase } from './sqlite-driver.ts';

export function isBusy(error: unknown): boolean {
  return error instanceof Sqlite.SqliteError && error.code.startsWith('SQLITE_BUSY');
}

/** An exclusive transaction on an empty file: a lock that the system frees when the process dies, on every OS. */
function lockFile(file: string): SqliteDatabase | undefined {
  let db: SqliteDatabase | undefined;
  try {
    db = new Sqlite(file, { timeout: 0 });
    db.pragma('journal_mode = MEMORY');
    db.exec('begin exclusive');
    return db;
  } catch (error) {
    db?.close();
    if (isBusy(error)) return undefined;
    throw new DatabaseFault(error);
  }
}

/** Named locks, a file each. */
export class FileLocks {
  readonly #folder: string;
  /** Also keeps each lock's connection from being collected, which would free the lock. */
  readonly #held = new Set<Lock>();
  #closed = false;

  constructor(folder: string) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#folder = folder;
  }

  /** `once`: the name will not be used again, so its file can go. */
  take(name: string, { once = false } = {}): Lock | undefined {
    if (this.#closed) throw new DatabaseFault('it is closed');
    const file = join(this.#folder, sha256(name).slice(0, 32));
    const db = lockFile(file);
    if (!db) return undefined;
    const lock: Lock = {
      held: () => db.open,
      release: async () => {
        if (!this.#held.delete(lock)) return;
        db.close();
        // Removing a file that another process may be about to lock would let two hold it.
        if (once) rmSync(file, { force: true });
      },
    };
    this.#held.add(lock);
    return lock;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#held].map((lock) => lock.release()));
  }
}
