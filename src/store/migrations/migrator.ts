import type { Compilable } from 'kysely';
import type { Database, Transaction } from '../database.ts';

/** What a migration works with. All of it happens in one transaction. */
export interface Migrator {
  database: Database;
  transaction: Transaction;
  run(query: Compilable): void;
}

export function migratorOf(database: Database, transaction: Transaction): Migrator {
  return {
    database,
    transaction,
    run(query) {
      const { sql, parameters } = query.compile();
      transaction.run({ name: '', sql }, [...parameters]);
    },
  };
}
