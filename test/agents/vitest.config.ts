import { defineConfig } from 'vitest/config';

// A test takes seconds. These bounds are for a machine that is busy with much else.
const PATIENCE_MS = 5 * 60_000;

export default defineConfig(({ mode }) => ({
  test: {
    include: [`test/agents/*.${mode === 'timing' ? 'timing' : 'check'}.ts`],
    maxWorkers: 2,
    testTimeout: PATIENCE_MS,
    hookTimeout: PATIENCE_MS,
    expect: { requireAssertions: true },
  },
}));
