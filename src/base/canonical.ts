import { hash } from 'node:crypto';
import { CountersignError } from './errors.ts';
import { MAX_DEPTH } from './limits.ts';
import type { JsonObject } from './types.ts';

/**
 * JSON with sorted keys (RFC 8785), except that a lone surrogate is written as its escape. Whatever JSON would drop or
 * change is refused, since two different calls must never read the same. An `undefined` property counts as absent.
 */
export function canonicalJson(value: unknown, depth = 1): string {
  if (typeof value === 'string') return quoted(value);
  if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return String(value);
  if (depth > MAX_DEPTH) {
    throw new CountersignError('bad-request', `The arguments are nested deeper than the limit of ${MAX_DEPTH} levels.`);
  }
  // Joined, not added up: a text of a million pieces is slow to collect.
  const pieces: string[] = [];
  if (Array.isArray(value)) {
    if (value.length === 0) return '[]';
    for (const item of value) pieces.push(canonicalJson(item, depth + 1));
    return `[${pieces.join(',')}]`;
  }
  if (!isPlainObject(value)) {
    const found = typeof value === 'number' ? value : Object.prototype.toString.call(value).slice(8, -1);
    throw new CountersignError(
      'bad-request',
      `The arguments hold a value that JSON cannot (${found}). Pass it as text.`,
    );
  }
  for (const key of sorted(Object.keys(value))) {
    const member = value[key];
    if (member !== undefined)
      pieces.push(pieces.length > 0 ? ',' : '{', quoted(key), ':', canonicalJson(member, depth + 1));
  }
  if (pieces.length === 0) return '{}';
  pieces.push('}');
  return pieces.join('');
}

// Sorting has a high fixed cost, and most objects have few keys.
function sorted(keys: string[]): string[] {
  return keys.every((key, at) => at === 0 || (keys[at - 1] as string) < key) ? keys : keys.sort();
}

// Most text needs no escape, and calling JSON.stringify costs more than finding that out.
function quoted(text: string): string {
  return /^[ !#-[\]-~]*$/.test(text) ? `"${text}"` : JSON.stringify(text);
}

/** For parsed JSON. What a program passes may be of any class, and needs `isPlainObject`. */
export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** A deep copy of JSON data. Unlike `structuredClone`, it shares the strings, which may be megabytes. */
export function copyJson<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copyJson) as T;
  // Assigning to a key named __proto__ would set the prototype, unless a spread has made it data first.
  const copy = (Object.hasOwn(value, '__proto__') ? { ...value } : {}) as T;
  for (const key in value) if (value[key] !== undefined) copy[key] = copyJson(value[key]);
  return copy;
}

export function sha256(text: string): string {
  return hash('sha256', text, 'hex');
}

/** A short key for these parts, fit for an index on any database whatever text they hold. */
export function keyOf(...parts: unknown[]): string {
  return hash('sha256', JSON.stringify(parts), 'base64url').slice(0, 22);
}
