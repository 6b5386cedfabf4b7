import type { JsonObject } from '../../api/types.ts';
import { isObject } from '../../base/canonical.ts';
import { MAX_BODY_BYTES } from '../../base/limits.ts';
import {
  errorLine,
  INVALID_PARAMS,
  INVALID_REQUEST,
  type Message,
  PARSE_ERROR,
  type Request,
  refusalLine,
} from './json-rpc.ts';
import { END_BYTES } from './lines.ts';
import { type Scan, scanJson } from './scan-json.ts';

export interface ToolCall extends Request {
  tool: string;
  args: JsonObject;
  /** As it was written. */
  progressToken?: string;
}

export type Incoming =
  | { kind: 'call'; call: ToolCall }
  | { kind: 'other'; message: Message }
  | { kind: 'refused'; reply: string }
  | { kind: 'blank' };

const MESSAGE_KEYS = ['jsonrpc', 'id', 'method', 'params'];
const CALL_KEYS = ['name', 'arguments'];
const LONGEST_QUOTE = 60;
/** For a message that is no call, such as a sampled image. */
export const MAX_LINE_BYTES = 16 * 1024 * 1024;

// An id that only plain members separate from either end of the line is the message's own.
const ID = String.raw`"id"\s*:\s*(\d+|"[\w.:-]*")`;
const MEMBER = String.raw`"\w+"\s*:\s*"[^"\\]*"`;
const ID_AT_START = new RegExp(String.raw`^\s*\{\s*(?:${MEMBER}\s*,\s*)*${ID}\s*,`);
const ID_AT_END = new RegExp(String.raw`,\s*${ID}(?:\s*,\s*${MEMBER})*\s*\}\s*$`);

/**
 * Sorts a line from the client. Whatever another JSON parser could read differently is refused, so the server never
 * sees a call that we did not, or other arguments than the card.
 */
export function readMessage(line: Buffer): Incoming {
  const isLargeCall = line.length > MAX_BODY_BYTES && line.includes('"tools/call"');
  if (isLargeCall || line.length > MAX_LINE_BYTES) return tooLarge(line, isLargeCall);
  const text = line.toString();
  if (text.trim() === '') return { kind: 'blank' };
  let body: unknown;
  let scan: Scan;
  try {
    body = JSON.parse(text);
    scan = scanJson(text, isCall(body));
  } catch {
    return invalid(undefined, PARSE_ERROR, 'The line is not JSON, or is nested too deeply.');
  }
  if (!isObject(body)) return invalid(undefined, INVALID_REQUEST, 'Send one JSON object a line, not a batch.');

  const { method } = body;
  const id = typeof body.id === 'string' || typeof body.id === 'number' ? scan.id : undefined;
  const unclear = lookalike(scan.keys, MESSAGE_KEYS);
  if (unclear) return invalid(id, INVALID_REQUEST, ambiguity(unclear));
  if (method !== undefined && typeof method !== 'string') return invalid(id, INVALID_REQUEST, 'method must be text.');

  const params = isObject(body.params) ? body.params : {};
  // Some servers end a line at a carriage return. Inside valid JSON it can only be white space.
  const oneLine = text.replaceAll(/\r(?!\n)/g, ' ');
  if (!isCall(body)) {
    return { kind: 'other', message: { line: oneLine === text ? line : Buffer.from(oneLine), method, id, params } };
  }
  if (id === undefined) return invalid(id, INVALID_REQUEST, 'tools/call needs an id.');
  // Encoded again, so that bytes which are not UTF-8 reach the server as the card shows them.
  return readCall({ line: Buffer.from(oneLine), method, id, params }, scan);
}

/** Parsing it would take seconds and many times its size. */
function tooLarge(line: Buffer, isLargeCall: boolean): Incoming {
  const [start, end] = [line.subarray(0, END_BYTES).toString(), line.subarray(-END_BYTES).toString()];
  // An answer to the server has an id of the server's, which may equal one of the client's.
  const id = `${start}${end}`.includes('"method"') ? (ID_AT_START.exec(start) ?? ID_AT_END.exec(end))?.[1] : undefined;
  if (!isLargeCall || !id) return invalid(id, INVALID_REQUEST, 'A call may have 4 MiB, and any other message 16 MiB.');
  const reply = refusalLine({ line, id, params: {} }, 'The call did not run. It is larger than the limit of 4 MiB.');
  return { kind: 'refused', reply };
}

function readCall(request: Request, scan: Scan): Incoming {
  const { name: tool } = request.params;
  const args = request.params.arguments ?? {};
  if (typeof tool !== 'string' || tool === '' || !isObject(args)) {
    return invalid(request.id, INVALID_PARAMS, 'tools/call needs a name, and arguments that are an object.');
  }
  const unclear = scan.repeatedKey ?? lookalike(Object.keys(request.params), CALL_KEYS) ?? lookalike(Object.keys(args));
  const refuse = (why: string): Incoming => ({
    kind: 'refused',
    reply: refusalLine(request, `The call did not run. ${why}`),
  });
  if (unclear !== undefined) return refuse(ambiguity(unclear));
  if (scan.roundedNumber) {
    const number = scan.roundedNumber.slice(0, LONGEST_QUOTE);
    return refuse(`The number ${number} cannot be shown for approval without rounding it.`);
  }
  return { kind: 'call', call: { ...request, tool, args, progressToken: scan.progressToken } };
}

function isCall(body: unknown): boolean {
  return isObject(body) && typeof body.method === 'string' && foldCase(body.method.trim()) === 'tools/call';
}

/** A key that a parser which ignores case, such as Go's, takes for another key or for a reserved one. */
function lookalike(keys: string[], reserved: string[] = []): string | undefined {
  const seen = new Set<string>();
  return keys.find((key) => {
    const folded = foldCase(key);
    const clashes = seen.has(folded) || (key !== folded && reserved.includes(folded));
    seen.add(folded);
    return clashes;
  });
}

// By way of upper case, so that the long s folds to s.
function foldCase(text: string): string {
  return text.toUpperCase().toLowerCase();
}

function ambiguity(key: string): string {
  return `The key ${JSON.stringify(key.slice(0, LONGEST_QUOTE))} is repeated, or differs from another only in case.`;
}

function invalid(id: string | undefined, code: number, message: string): Incoming {
  return { kind: 'refused', reply: errorLine(id, code, message) };
}
