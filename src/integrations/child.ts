import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { pipeline, Readable } from 'node:stream';
import { isatty } from 'node:tty';

const FORWARDED: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'];
const FROM_THE_KEYBOARD: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];

/** The exit code by which a shell reports a signal. */
export function exitCodeOf(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

/**
 * Runs exactly this argv on our own stdio, passing signals on. `input` stands in for our stdin. Resolves to its exit
 * code; rejects if it never started.
 */
export async function runChild(
  [program = '', ...args]: readonly string[],
  input?: string | AsyncIterable<Buffer>,
): Promise<number> {
  const child = spawn(program, args, { stdio: [input === undefined ? 'inherit' : 'pipe', 'inherit', 'inherit'] });
  // It may exit without reading all of it.
  if (child.stdin) pipeline(Readable.from(input ?? ''), child.stdin, () => {});
  // A terminal signals the child too, and many programs take a second Ctrl-C as an order to skip their clean-up.
  const inTerminal = [0, 1, 2].some(isatty);
  const forward = (signal: NodeJS.Signals): void => {
    if (!(inTerminal && FROM_THE_KEYBOARD.includes(signal))) child.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  try {
    return await new Promise((resolve, reject) => {
      // Once it runs, an error only means that a signal could not be sent.
      child.on('error', (error) => child.pid === undefined && reject(error));
      child.on('exit', (code, signal) => resolve(signal ? exitCodeOf(signal) : (code ?? 1)));
    });
  } finally {
    for (const signal of FORWARDED) process.off(signal, forward);
  }
}
