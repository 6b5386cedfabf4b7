import { isPlainObject } from '../base/canonical.ts';
import { CountersignError } from '../base/errors.ts';
import { MAX_DEPTH } from '../base/limits.ts';
import type { Json, JsonObject } from '../base/types.ts';

type Path = (string | number)[];

/**
 * A private copy of a call's arguments, so that what was shown is what runs. A value that JSON cannot hold is refused;
 * an `undefined` property counts as absent.
 */
export function snapshot(args: unknown): JsonObject {
  if (!isPlainObject(args)) throw refusal([], 'is not a plain object');
  return copyObject(args, []);
}

function copy(value: unknown, path: Path): Json {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return value;
  if (typeof value === 'number' && Number.isFinite(value)) return value === 0 ? 0 : value;
  if (path.length > MAX_DEPTH) throw refusal(path.slice(0, 1), `is circular or deeper than ${MAX_DEPTH} levels`);
  if (Array.isArray(value)) return Array.from(value, (item, index) => copyAt(index, item, path));
  if (isPlainObject(value)) return copyObject(value, path);
  throw refusal(path, `is ${describe(value)}, which JSON cannot hold`);
}

function copyObject(object: Record<string, unknown>, path: Path): JsonObject {
  // Spreading keeps a key named __proto__ as data, and reads each getter once.
  const result = { ...object };
  for (const key of Object.keys(result)) {
    if (result[key] === undefined) delete result[key];
    else result[key] = copyAt(key, result[key], path);
  }
  return result as JsonObject;
}

function copyAt(key: string | number, value: unknown, path: Path): Json {
  path.push(key);
  const result = copy(value, path);
  path.pop();
  return result;
}

function describe(value: unknown): string {
  if (value === undefined || typeof value === 'number') return String(value);
  return `of type ${typeof value === 'object' ? value?.constructor?.name : typeof value}`;
}

function refusal(path: Path, problem: string): CountersignError {
  const fix = 'Pass strings, finite numbers, booleans, null, arrays and plain objects.';
  return new CountersignError('bad-request', `${['args', ...path].join('.')} ${problem}. ${fix}`);
}
