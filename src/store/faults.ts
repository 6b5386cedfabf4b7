import { CountersignError, messageOf } from '../base/errors.ts';
import { maskSecrets } from '../text/mask.ts';
import { RESTORE } from './damage.ts';
import { cureFor } from './postgres-faults.ts';

// Bad data, a broken constraint or a size limit, as SQLSTATE classes and as SQLite's codes.
const BAD_STATEMENT = /^(22|23|54|SQLITE_(CONSTRAINT|TOOBIG|MISMATCH))/;

const DAMAGED = /^(XX00[12]|SQLITE_(CORRUPT|NOTADB))/;

export class DatabaseFault extends CountersignError {
  /** The driver's code, if it gave one. */
  readonly driverCode: string;
  /** Its message says what to do, and trying again will not help. */
  readonly hasCure: boolean;

  constructor(cause: unknown) {
    // A refused connection to a name with several addresses has no message of its own.
    const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
    const code = String((cause as { code?: unknown } | undefined)?.code ?? '');
    const cure = DAMAGED.test(code) ? `It is damaged. ${RESTORE}` : cureFor(code, reason);
    super('unavailable', `The database is not available (${maskSecrets(reason)}).${cure ? ` ${cure}` : ''}`);
    this.driverCode = code;
    this.hasCure = cure !== undefined;
  }

  get isDamage(): boolean {
    return DAMAGED.test(this.driverCode);
  }

  /** The database works, and has refused one statement. */
  get isBadStatement(): boolean {
    return BAD_STATEMENT.test(this.driverCode);
  }
}

export function rethrowAsFault(cause: unknown): never {
  throw cause instanceof DatabaseFault ? cause : new DatabaseFault(cause);
}
