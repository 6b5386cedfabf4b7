import type { JsonObject } from '../../api/types.ts';
import { isObject } from '../../base/canonical.ts';

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;

/** A message from the client. */
export interface Message {
  /** What is passed on, with its line break. */
  line: Buffer;
  /** Absent on a reply to the server's own request. */
  method?: string;
  /** The id as it was written, so that a long number comes back whole. */
  id?: string;
  params: JsonObject;
}

export interface Request extends Message {
  id: string;
}

/** The server's answer to a request. */
export interface Reply {
  key: string;
  /** Absent on an error. */
  result?: JsonObject;
  errorCode?: unknown;
}

/** The value at a path, if the path leads anywhere. */
export function valueAt(root: JsonObject | undefined, ...path: string[]): JsonObject[string] | undefined {
  return path.reduce<JsonObject[string] | undefined>((node, key) => (isObject(node) ? node[key] : undefined), root);
}

/** What a request is known by. A server may write the same id in another way. */
export function requestKeyOf(id: string): string {
  return JSON.stringify(JSON.parse(id));
}

/** The key of the request that this message cancels, if it cancels one. */
export function cancelledBy({ method, params }: Message): string | undefined {
  return method === 'notifications/cancelled' ? JSON.stringify(params.requestId) : undefined;
}

export function readReply(line: Buffer | string): Reply | undefined {
  let body: unknown;
  try {
    body = JSON.parse(line.toString());
  } catch {
    return undefined;
  }
  if (!isObject(body) || !('id' in body) || 'method' in body) return undefined;
  return {
    key: JSON.stringify(body.id),
    result: isObject(body.result) ? body.result : undefined,
    errorCode: valueAt(body, 'error', 'code'),
  };
}

export function resultLine(id: string, result: JsonObject): string {
  return `{"jsonrpc":"2.0","id":${id},"result":${JSON.stringify(result)}}\n`;
}

export function errorLine(id: string | undefined, code: number, message: string): string {
  return `{"jsonrpc":"2.0","id":${id ?? 'null'},"error":${JSON.stringify({ code, message })}}\n`;
}

/** Says why a call did not run, as a result, because a model is shown results and not errors. */
export function refusalLine({ id, params }: Request, text: string): string {
  // The caller of a task takes nothing but a task as a result.
  if (params.task !== undefined) return errorLine(id, INVALID_REQUEST, text);
  return resultLine(id, { content: [{ type: 'text', text }], isError: true, resultType: 'complete' });
}
