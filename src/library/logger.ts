import { type DestinationStream, destination, type Logger, pino } from 'pino';
import { CountersignError, messageOf } from '../base/errors.ts';
import { remask } from '../text/remask.ts';

/** An error's other fields can hold a request, and with it a token. */
function serializeError(error: unknown): object {
  const unexpected = error instanceof Error && !(error instanceof CountersignError);
  return { message: remask(messageOf(error)), stack: unexpected ? remask(error.stack ?? '') : undefined };
}

/** JSON lines on stderr, unless given another stream: stdout belongs to the program. */
export function createLogger(level: string, stream: DestinationStream = destination({ dest: 2, sync: true })): Logger {
  return pino({ level, base: undefined, serializers: { err: serializeError } }, stream);
}
