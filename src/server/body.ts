import { createScanner } from 'jsonc-parser';
import { isExactNumber } from '../api/exact-number.ts';
import { CountersignError } from '../base/errors.ts';
import { LARGE_CHARS, letOthersIn, offThread } from '../base/large.ts';
import { MAX_KEYS } from '../base/limits.ts';

const decoder = new TextDecoder('utf-8', { fatal: true });
// Only a number with sixteen digits or an exponent can be rounded, so most bodies need no second reading.
const MAY_ROUND = /[:,[]\s*-?(?:[\d.]{16}|[\d.]{1,15}[eE])/;

function refuseRounding(text: string): void {
  const scanner = createScanner(text, true);
  for (scanner.scan(); scanner.getTokenLength() > 0; scanner.scan()) {
    const offset = scanner.getTokenOffset();
    if (/[-\d]/.test(text.charAt(offset)) && !isExactNumber(scanner.getTokenValue())) {
      const message = `The number at position ${offset} has more digits than JSON keeps, and would be shown rounded. Send it as a string.`;
      throw new CountersignError('bad-request', message);
    }
  }
}

/** Reads a request's body as JSON, whatever its content type says. What parsing would change is refused. */
export function parseBody(bytes: Uint8Array): unknown {
  if (bytes.length === 0) return undefined;
  let text: string;
  let body: unknown;
  try {
    text = decoder.decode(bytes);
    body = JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the body, which may hold a secret.
    const position = error instanceof SyntaxError && /at position (\d+)/.exec(error.message)?.[1];
    const problem =
      error instanceof SyntaxError ? `valid JSON${position ? ` (see position ${position})` : ''}` : 'UTF-8';
    throw new CountersignError('bad-request', `The body is not ${problem}. Send one JSON object.`);
  }
  if (MAY_ROUND.test(text)) refuseRounding(text);
  return body;
}

function refuseManyKeys(body: unknown): void {
  const keys = new Set<string>();
  // No recursion: the depth has not been checked yet.
  for (const left = [body]; left.length > 0; ) {
    const value = left.pop();
    if (typeof value !== 'object' || value === null) continue;
    if (!Array.isArray(value)) for (const key of Object.keys(value)) keys.add(key);
    for (const inner of Object.values(value)) left.push(inner);
  }
  if (keys.size <= MAX_KEYS) return;
  const message = `The body has more than the limit of ${MAX_KEYS} different keys. Send such data as a list, or as one string.`;
  throw new CountersignError('limit-exceeded', message);
}

/** @offThread */
export function checkLargeBody(bytes: Uint8Array): void {
  refuseManyKeys(parseBody(bytes));
}

/** Like `parseBody`. A large one is checked on a thread, and parsed here in a turn of the event loop of its own. */
export async function readBody(bytes: Uint8Array): Promise<unknown> {
  if (bytes.length <= LARGE_CHARS) return parseBody(bytes);
  await offThread(import.meta.url, checkLargeBody, bytes);
  await letOthersIn();
  const body = JSON.parse(decoder.decode(bytes));
  await letOthersIn();
  return body;
}
