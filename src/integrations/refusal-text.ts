import { CountersignError, type ErrorCode, messageOf } from '../base/errors.ts';
import { NotApprovedError } from '../client/refusal.ts';

const ABOUT_THE_CALL: ErrorCode[] = [
  'bad-request',
  'call-conflict',
  'limit-exceeded',
  'fingerprint-mismatch',
  'no-opinion',
];
const CAUSES: Partial<Record<ErrorCode, string>> = {
  unreachable: 'its daemon is unreachable',
  unavailable: 'its daemon is unavailable',
  unauthorized: 'its key or settings are wrong',
  'bad-config': 'its key or settings are wrong',
};

/** Tells the model why its call did not run. How to start or redirect the daemon is for `warn` alone. */
export function refusalText(error: unknown, warn: (text: string) => void = emitWarning): string {
  if (error instanceof NotApprovedError) return error.message;
  const code = error instanceof CountersignError ? error.code : undefined;
  if (code && ABOUT_THE_CALL.includes(code)) return `The call did not run. ${messageOf(error)}`;
  warn(messageOf(error));
  const cause = (code && CAUSES[code]) ?? 'it had an internal error';
  return `The call did not run: countersign cannot ask for approval, because ${cause}. Tell the user, and do not work around it.`;
}

/** For a command whose stdout belongs to an agent or a program. */
export function warnOnStderr(text: string): void {
  process.stderr.write(`countersign: ${text}\n`);
}

function emitWarning(text: string): void {
  process.emitWarning(text, 'CountersignWarning');
}
