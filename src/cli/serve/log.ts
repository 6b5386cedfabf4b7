import type { Log } from '../../base/log.ts';
import { createLogger } from '../../library/logger.ts';

/** On stderr: lines for a person on a terminal, and JSON anywhere else. */
export async function openLog(level: string): Promise<Log> {
  if (!process.stderr.isTTY) return createLogger(level);
  const { prettyFactory } = await import('pino-pretty');
  const format = prettyFactory({
    colorize: process.stderr.hasColors(),
    translateTime: 'SYS:HH:MM:ss',
    singleLine: true,
  });
  return createLogger(level, { write: (line) => process.stderr.write(format(line)) });
}
