import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadCompiled } from '../../src/cli/compiled.ts';
import { tempDir } from '../support/temp.ts';

function cached() {
  const code = "(function (module, require) { module.exports = () => require('node:path').basename('/é/old'); })";
  const folder = tempDir({ 'a.cjs': code });
  const file = join(folder, 'a.cjs');
  const run = () => {
    const { exports, keep } = loadCompiled<() => string>(file);
    const result = exports();
    keep();
    return result;
  };
  run();
  const caches = readdirSync(folder).filter((name) => name.endsWith('.cache'));
  expect(caches).toHaveLength(1);
  return { file, folder, run, cache: join(folder, caches[0]) };
}

describe("a bundle's bytecode", () => {
  it('is saved once', () => {
    const { run, cache } = cached();
    const { ino } = statSync(cache);
    expect(run()).toBe('old');
    expect(statSync(cache).ino).toBe(ino);
  });

  it('is not used for other code of the same length', () => {
    const { file, run } = cached();
    writeFileSync(file, readFileSync(file, 'utf8').replace('old', 'new'));
    expect([run(), run()]).toEqual(['new', 'new']);
  });

  it('of older code is removed', () => {
    const { file, folder, run } = cached();
    writeFileSync(file, readFileSync(file, 'utf8').replace('old', 'newer'));
    run();
    expect(readdirSync(folder)).toHaveLength(2);
  });

  it('is not needed whole', () => {
    const { run, cache } = cached();
    truncateSync(cache, statSync(cache).size - 100);
    expect(run()).toBe('old');
  });
});
