import { defineConfig } from 'vitest/config';

// Apart from `npm test`, since each install may compile SQLite for minutes.
const PATIENCE_MS = 20 * 60_000;

export default defineConfig({
  test: {
    include: ['test/*.check.ts'],
    maxWorkers: 2,
    testTimeout: PATIENCE_MS,
    hookTimeout: PATIENCE_MS,
    expect: { requireAssertions: true },
  },
});
