export interface Backoff {
  firstMs: number;
  longestMs: number;
}

/** A pause that doubles with each try, counted from zero. */
export function backoffMs({ firstMs, longestMs }: Backoff, tries: number): number {
  return Math.min(firstMs * 2 ** tries, longestMs);
}
