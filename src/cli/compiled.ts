// Runs a CommonJS bundle from the bytecode that an earlier run left beside it. Compiling is a tenth of a hook's time.

import { accessSync, constants, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { attempt } from '../base/errors.ts';

export interface Compiled<Exports> {
  exports: Exports;
  /** Saves what has been compiled by now, unless it came from the cache. It never throws. */
  keep(): void;
}

/**
 * The file holds one function of `module` and `require`: wrapping it here would copy it. The cache lies only beside it,
 * so whoever could change that could change the code too. Each `use` of the file has a cache of its own.
 */
export function loadCompiled<Exports>(file: string, use = 'all'): Compiled<Exports> {
  // Of the source, V8 compares only the length. Any write to it moves its change time.
  const edition = `${file}.${statSync(file).ctimeMs}.`;
  const cacheFile = `${edition}${encodeURIComponent(use)}.${process.version}-${process.arch}.cache`;
  const cachedData = attempt(() => readFileSync(cacheFile));
  const script = new Script(readFileSync(file, 'utf8'), { filename: file, cachedData });
  const module = { exports: {} as Exports };
  script.runInThisContext()(module, process.getBuiltinModule);

  function keep(): void {
    if (cachedData && !script.cachedDataRejected) return;
    const folder = dirname(file);
    const draft = `${edition}${process.pid}.cache`;
    accessSync(folder, constants.W_OK);
    for (const other of readdirSync(folder).map((name) => join(folder, name))) {
      if (other.startsWith(`${file}.`) && other.endsWith('.cache') && !other.startsWith(edition)) rmSync(other);
    }
    try {
      // V8 does not notice damage, so the file appears whole or not at all.
      writeFileSync(draft, script.createCachedData(), { flush: true, mode: 0o644 });
      renameSync(draft, cacheFile);
    } finally {
      rmSync(draft, { force: true });
    }
  }
  // After a failure, the next run compiles again.
  return { exports: module.exports, keep: () => attempt(keep) };
}
