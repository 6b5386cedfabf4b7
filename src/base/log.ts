import { messageOf } from './errors.ts';

type Write = (fields: object, message: string) => void;

/** The part of pino's logger that we use. */
export interface Log {
  debug: Write;
  info: Write;
  warn: Write;
  error: Write;
}

/** Calls code that is not ours. If it throws or rejects, that is logged and nothing else changes. */
export function harmless(log: Pick<Log, 'warn'>, what: string, callback: () => unknown): void {
  const report = (error: unknown): void => log.warn({ err: error }, `${what} failed`);
  try {
    const result = callback();
    // Not `instanceof`: a promise may come from another realm, as under a test runner.
    if (result) Promise.resolve(result).catch(report);
  } catch (error) {
    report(error);
  }
}

/** Where there is no logger to tell. */
export const PROCESS_WARNINGS: Pick<Log, 'warn'> = {
  warn: ({ err }: { err?: unknown }, message) =>
    process.emitWarning(`${message}: ${messageOf(err)}`, 'CountersignWarning'),
};

/** A program's own logger may fail too, as one that sends its lines elsewhere does. */
export function harmlessLog(log: Log): Log {
  const at =
    (level: keyof Log): Write =>
    (fields, message) =>
      harmless(PROCESS_WARNINGS, 'The logger', () => log[level](fields, message));
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
