import { isatty } from 'node:tty';
import { isCancel, text } from '@clack/prompts';
import { CountersignError } from '../base/errors.ts';

/** Whoever was asked pressed Ctrl-C, or declined. */
export class Cancelled extends CountersignError {
  constructor(message: string) {
    super('not-approved', message);
  }
}

export function hasTerminal(): boolean {
  if (!isatty(0) || !isatty(1)) return false;
  // A terminal that has not been told its size reports none, and no prompt could be drawn in it.
  process.stdout.columns ||= 80;
  process.stdout.rows ||= 24;
  return true;
}

export async function answerTo<T>(prompt: Promise<T>): Promise<Exclude<T, symbol>> {
  const answer = await prompt;
  if (isCancel(answer)) throw new Cancelled('Cancelled.');
  return answer as Exclude<T, symbol>;
}

/** For a change of who approves. A stray Enter does not pass. */
export async function typesYes(question: string): Promise<boolean> {
  const answer = await answerTo(text({ message: `${question} Type "yes" to go on.` }));
  return answer.trim().toLowerCase() === 'yes';
}
