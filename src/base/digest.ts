import { hash } from 'node:crypto';

/** A digest of plain data that does not depend on the order of keys. */
export function digest(data: unknown): string {
  return hash('sha256', JSON.stringify(data, sortKeys));
}

function sortKeys(_: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
