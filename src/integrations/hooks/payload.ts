import { isPlainObject } from '../../base/canonical.ts';
import { CountersignError } from '../../base/errors.ts';
import type { Json, JsonObject } from '../../base/types.ts';
import type { HookEvent } from './types.ts';

// These stand in for zod, which takes longer to load than a hook may run.

export function parsePayload(json: string): JsonObject {
  // Cursor on Windows sends a byte order mark.
  return parseObject(json.trimStart(), 'the input');
}

/** A field's text, unless it is empty or something else. */
export function text(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function required(payload: JsonObject, field: string): string {
  const value = text(payload[field]);
  if (value === undefined) throw unreadable(`it has no ${field}`);
  return value;
}

/** A field's object, or an empty one. */
export function fields(value: Json | undefined): JsonObject {
  return isPlainObject(value) ? (value as JsonObject) : {};
}

/** A field's list, or an empty one. */
export function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

/** A tool's arguments, which some agents send as JSON text, and for a patch as the patch itself. */
export function toolInput(payload: JsonObject, field: string): JsonObject {
  const value = payload[field];
  if (typeof value === 'string')
    return value.startsWith('*** Begin Patch') ? { patch: value } : parseObject(value, field);
  if (!isPlainObject(value)) throw unreadable(`${field} is not an object`);
  return value as JsonObject;
}

/** An event that we do not know passes, unless it may be a call that waits for our answer. */
export function otherEvent(payload: JsonObject): HookEvent {
  const event = required(payload, 'hook_event_name');
  if (payload.tool_name !== undefined || payload.command !== undefined) throw unreadable(`${event} is not supported`);
  return { type: 'other' };
}

export function unreadable(why: string): CountersignError {
  return new CountersignError('bad-request', `The hook's input cannot be read: ${why}.`);
}

function parseObject(json: string, what: string): JsonObject {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    // The parser's own message would quote the input, which may hold a secret.
    throw unreadable(`${what} is not JSON`);
  }
  if (!isPlainObject(value)) throw unreadable(`${what} is not an object`);
  return value as JsonObject;
}
