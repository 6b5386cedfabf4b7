import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import manifest from './package.json' with { type: 'json' };

// Examples import the package by its name; tests run them against the source.
const alias = Object.entries(manifest.exports).flatMap(([path, target]) =>
  typeof target === 'string'
    ? []
    : {
        find: new RegExp(`^countersign${path.slice(1)}$`),
        replacement: fileURLToPath(new URL(target.default.replace(/dist(.*)js$/, 'src$1ts'), import.meta.url)),
      },
);

export default defineConfig({
  resolve: { alias },
  test: {
    include: ['test/**/*.test.ts'],
    // No test may read or write the settings of whoever runs it.
    env: { XDG_CONFIG_HOME: join(tmpdir(), `countersign-tests-${process.pid}`) },
    globalSetup: 'test/support/postgres.ts',
    // Many tests wait on other processes, so even two cores keep two workers busy.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { requireAssertions: true },
  },
});
