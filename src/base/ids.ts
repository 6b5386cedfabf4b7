import { randomUUID } from 'node:crypto';

/** A version 7 UUID. Ids that rise with time keep the writes to a large index on one page. */
export function timeOrderedId(now: number): string {
  const time = Math.floor(now).toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}
