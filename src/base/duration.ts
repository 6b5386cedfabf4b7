import parse from 'parse-duration';
import { DAY_MS } from './time-units.ts';

// The parser alone would read `10` as 10 ms and `1,5h` as 15 hours.
const DURATION = /^(\d{1,9}(ms|s|m|h|d|w)){1,8}$/;
const LONGEST_MS = 3650 * DAY_MS;

export const DURATION_HINT = 'write a duration such as 90s, 5m, 2h or 3d';

/** Milliseconds, or undefined if the text is no duration of ten years at most. */
export function parseDuration(text: string): number | undefined {
  const compact = text.replaceAll(' ', '').toLowerCase();
  const ms = DURATION.test(compact) ? parse(compact) : null;
  return ms !== null && ms <= LONGEST_MS ? ms : undefined;
}
