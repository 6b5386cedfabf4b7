import { CountersignError, messageOf } from '../base/errors.ts';
import { maskSecrets } from '../text/mask.ts';

// Bad data, a broken constraint or a size limit, as SQLSTATE classes and as SQLite's codes.
const BAD_STATEMENT = /^(22|23|54|SQLITE_(CONSTRAINT|TOOBIG|MISMATCH))/;

export class DatabaseFault extends CountersignError {
  /** The driver's code, if it gave one. */
  readonly driverCode: string;

  constructor(cause: unknown) {
    // A refused connection to a name with several addresses has no message of its own.
    const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
    super('unavailable', `The database is not available (${maskSecrets(reason)}).`);
    this.driverCode = String((cause as { code?: unknown } | undefined)?.code ?? '');
  }

  /** The database works, and has refused one statement. */
  get isBadStatement(): boolean {
    return BAD_STATEMENT.test(this.driverCode);
  }
}

export function rethrowAsFault(cause: unknown): never {
  throw cause instanceof DatabaseFault ? cause : new DatabaseFault(cause);
}
