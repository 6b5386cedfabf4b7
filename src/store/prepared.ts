import type { Compilable } from 'kysely';
import type { Connection, Statement, Transaction } from './database.ts';

class Placeholder {
  /** A field's name, or a list's index. */
  readonly key: string | number;

  constructor(name: string) {
    this.key = /^\d+$/.test(name) ? Number(name) : name;
  }
}

let statements = 0;

/** A query that is built and compiled once. Building one costs more than running it. */
export class Prepared<Values extends object, Row> {
  readonly #build: (values: Values) => Compilable<Row>;
  #compiled?: { statement: Statement; parameters: readonly unknown[] };

  /** `build` is given stand-ins for the values: it may pass them on, and must not look at them. */
  constructor(build: (values: Values) => Compilable<Row>) {
    this.#build = build;
  }

  rows(connection: Connection, values: Values): Promise<Row[]> {
    const { statement, parameters } = this.#compile();
    return connection.rows(statement, bind(parameters, values));
  }

  run(transaction: Transaction, values: Values): void {
    const { statement, parameters } = this.#compile();
    transaction.run(statement, bind(parameters, values));
  }

  #compile(): { statement: Statement; parameters: readonly unknown[] } {
    if (!this.#compiled) {
      const standIns = new Proxy({} as Values, { get: (_, name) => new Placeholder(String(name)) });
      const { sql, parameters } = this.#build(standIns).compile();
      this.#compiled = { statement: { name: `s${++statements}`, sql }, parameters };
    }
    return this.#compiled;
  }
}

function bind(parameters: readonly unknown[], values: object): unknown[] {
  return parameters.map((parameter) =>
    parameter instanceof Placeholder ? storable((values as Record<string, unknown>)[parameter.key]) : parameter,
  );
}

/** Every numeric column is an integer. PostgreSQL refuses a clock's fraction or a wild cursor where SQLite would not. */
function storable(value: unknown): unknown {
  if (typeof value !== 'number' || Number.isSafeInteger(value)) return value ?? null;
  return Math.max(Number.MIN_SAFE_INTEGER, Math.min(Math.ceil(value) || 0, Number.MAX_SAFE_INTEGER));
}
