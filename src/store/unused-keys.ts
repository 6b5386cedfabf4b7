import type { Keys } from '../core/model/format.ts';
import type { Connection } from './database.ts';
import type { Queries } from './queries.ts';

const COLUMNS = ['call', 'twin'] as const;

type Column = (typeof COLUMNS)[number];

/**
 * Which keys of the requests in one batch no stored row has. Most are new, so one read for the batch spares each step
 * reads of its own, which on PostgreSQL are round trips under the write lock. It holds for one transaction.
 */
export class UnusedKeys {
  readonly #unused: Record<Column, Set<string | undefined>> = { call: new Set(), twin: new Set() };

  static async read(queries: Queries, connection: Connection, arriving: Keys[]): Promise<UnusedKeys> {
    const keys = new UnusedKeys();
    const sizes = queries.approvals.usedKeys;
    const reads: Promise<{ key: string | null }[]>[] = [];
    for (let from = 0; from < arriving.length; ) {
      const { size, query } = sizes.find((each) => each.size >= arriving.length - from) ?? sizes[2];
      const values: (string | undefined)[] = [];
      for (const each of arriving.slice(from, from + size)) values.push(each.call, each.twin);
      reads.push(query.rows(connection, values));
      from += size;
    }
    for (const each of arriving) for (const column of COLUMNS) keys.#unused[column].add(each[column]);
    for (const rows of await Promise.all(reads)) {
      for (const { key } of rows) for (const column of COLUMNS) keys.#unused[column].delete(key ?? undefined);
    }
    return keys;
  }

  /** False if that is not known. */
  has(column: Column, key: string): boolean {
    return this.#unused[column].has(key);
  }

  use(keys: Keys): void {
    for (const column of COLUMNS) this.#unused[column].delete(keys[column]);
  }
}
