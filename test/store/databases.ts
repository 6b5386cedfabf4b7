import { join } from 'node:path';
import { afterAll, describe, onTestFinished } from 'vitest';
import { openStore, type StoreLocation } from '../../src/store/index.ts';
import { Sqlite } from '../../src/store/sqlite-driver.ts';
import { hasPostgres, queryPostgres, startPostgres } from '../support/postgres.ts';
import { tempDir } from '../support/temp.ts';

/** An empty place for a store. */
export interface Place extends StoreLocation {
  /** The variables that point a command here. */
  env: Record<string, string>;
  /** Runs a statement behind the store's back. */
  sql(text: string): Promise<Record<string, unknown>[]>;
}

type Suite = (fresh: () => Promise<Place>) => void;

export async function freshSqlite(): Promise<Place> {
  const dataDir = join(tempDir(), 'data');
  async function sql(text: string) {
    const db = new Sqlite(join(dataDir, 'countersign.db'));
    try {
      const statement = db.prepare<[], Record<string, unknown>>(text);
      if (statement.reader) return statement.all();
      statement.run();
      return [];
    } finally {
      db.close();
    }
  }
  return { dataDir, env: { COUNTERSIGN_DATA_DIR: dataDir }, sql };
}

/** One server serves the suite, and starts only if one of its tests runs. */
export function onPostgres(suite: Suite) {
  describe.skipIf(!process.env.CI && !hasPostgres())('on PostgreSQL', () => {
    let server: ReturnType<typeof startPostgres> | undefined;
    afterAll(async () => (await server)?.stop());
    suite(async () => {
      server ??= startPostgres();
      const databaseUrl = await (await server).freshUrl();
      const dataDir = join(tempDir(), 'data');
      const env = { COUNTERSIGN_DATA_DIR: dataDir, COUNTERSIGN_DATABASE_URL: databaseUrl };
      return { dataDir, databaseUrl, env, sql: (text) => queryPostgres(databaseUrl, text) };
    });
  });
}

export function onEachDatabase(suite: Suite) {
  describe('on SQLite', () => suite(freshSqlite));
  onPostgres(suite);
}

/** A store that is closed when the test ends. */
export async function open(location: StoreLocation) {
  const store = await openStore(location);
  onTestFinished(() => store.close());
  return store;
}
