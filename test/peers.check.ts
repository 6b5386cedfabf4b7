import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import manifest from '../package.json' with { type: 'json' };
import { ROOT, run } from './support/npm.ts';
import { tempDir } from './support/temp.ts';

const RANGES = manifest.peerDependencies;
const OLDEST = Object.entries(RANGES).map(([name, range]) => `${name}@${/\d[\d.]*/.exec(range)[0]}`);
// Of the others, the newest is the one that `npm test` has.
const NEWEST = ['ai@7.1.21'];
const SUITES = ['ai', 'openai-agents', 'langchain'].map((name) => `test/integrations/frameworks/${name}.test.ts`);

it.each([
  ['oldest', OLDEST],
  ['newest', NEWEST],
])('the adapters pass their tests on the %s frameworks that the package accepts', async (_, versions) => {
  // The folder above supplies all but the frameworks.
  const above = tempDir();
  symlinkSync(join(ROOT, 'node_modules'), join(above, 'node_modules'));
  const project = join(above, 'project');
  mkdirSync(join(project, 'ranges'), { recursive: true });
  const { peerDependencies, peerDependenciesMeta } = manifest;
  const ranges = { name: 'ranges', version: '1.0.0', peerDependencies, peerDependenciesMeta };
  writeFileSync(join(project, 'ranges', 'package.json'), JSON.stringify(ranges));
  writeFileSync(join(project, 'package.json'), '{}');
  const quiet = ['--no-audit', '--no-fund', '--ignore-scripts', '--prefer-offline'];
  await run(project, 'npm', ['install', ...quiet, '--install-links', './ranges', ...versions]);

  for (const name of ['src', 'test', 'examples', 'package.json', 'tsconfig.json', 'vitest.config.ts']) {
    cpSync(join(ROOT, name), join(project, name), {
      recursive: true,
      filter: (path) => !/agents.node_modules/.test(path),
    });
  }
  expect(await run(project, join(ROOT, 'node_modules/.bin/vitest'), ['run', ...SUITES])).toMatch(/3 passed/);
});
