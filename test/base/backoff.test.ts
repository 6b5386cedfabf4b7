import { expect, it } from 'vitest';
import { backoffMs } from '../../src/base/backoff.ts';

it('doubles a pause up to the longest, however many tries there were', () => {
  const pauses = [0, 1, 2, 3, 5000].map((tries) => backoffMs({ firstMs: 250, longestMs: 1500 }, tries));
  expect(pauses).toEqual([250, 500, 1000, 1500, 1500]);
});
