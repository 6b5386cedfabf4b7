import type { Kysely } from 'kysely';
import type { Store, Tx } from '../core/model/store-port.ts';
import type { Tables } from './schema.ts';

export interface Statement {
  /** Equal names mean equal text, so a connection prepares each once. */
  name: string;
  sql: string;
}

export interface Connection {
  rows<Row>(statement: Statement, parameters: unknown[]): Promise<Row[]>;
}

export interface Transaction extends Connection, Pick<Tx, 'lineage'> {
  /** Does not wait: a failure shows at the next read, or at the commit. */
  run(statement: Statement, parameters: unknown[]): void;
  commit(): Promise<void>;
  /** Never fails. */
  rollback(): Promise<void>;
}

/** All that differs between the databases. The queries do not. */
export interface Database extends Connection, Pick<Store, 'lock' | 'onForeignWrite' | 'close'> {
  /** Compiles for this dialect. It is connected to nothing. */
  builder: Kysely<Tables>;
  /** A column type for a 64-bit primary key. */
  keyType: 'integer' | 'bigint';
  /** A column type for text that sorts by its bytes. */
  bytewiseText: string;
  /** What a table's definition ends with if its rows are to be kept in their primary key alone. */
  keyedTable: string;
  /** Starts a transaction that no other process's overlaps. Call it again only once that has ended. */
  begin(): Promise<Transaction>;
  /** What tells this store from its copies, and from other stores at its address. */
  lineage?(): Promise<string | undefined>;
  /** The damage that a statement has met, if any. It stays, though other statements work. */
  damage?(): Error | undefined;
  /** Throws if it is reached in a way that cannot work. */
  checkSetup?(): Promise<void>;
}

export type ReadOnlyDatabase = Pick<Database, 'builder' | 'rows' | 'close' | 'checkSetup'> & {
  /** Reads every page, and throws if one is damaged. */
  checkPages?(): void;
};
