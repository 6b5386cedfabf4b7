// Runs a CommonJS bundle from the bytecode that an earlier run left beside it. Compiling is a tenth of a hook's time.

import { accessSync, constants, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Script } from 'node:vm';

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
  const source = readFileSync(file);
  const cacheFile = `${file}.${encodeURIComponent(use)}.${process.version}-${process.arch}.cache`;
  const cachedData = readCache(cacheFile, source);
  const script = new Script(source.toString(), { filename: file, cachedData });
  const module = { exports: {} as Exports };
  script.runInThisContext()(module, process.getBuiltinModule);

  function keep(): void {
    if (cachedData && !script.cachedDataRejected) return;
    const draft = `${file}.${process.pid}.cache`;
    try {
      accessSync(dirname(file), constants.W_OK);
      try {
        // V8 does not notice damage, so the file appears whole or not at all.
        writeFileSync(draft, Buffer.concat([source, script.createCachedData()]), { flush: true, mode: 0o644 });
        renameSync(draft, cacheFile);
      } finally {
        rmSync(draft, { force: true });
      }
    } catch {
      // The next run compiles again.
    }
  }
  return { exports: module.exports, keep };
}

/** It starts with the source that it was made from, of which V8 compares only the length. */
function readCache(file: string, source: Buffer): Buffer | undefined {
  try {
    const cache = existsSync(file) ? readFileSync(file) : undefined;
    return cache?.subarray(0, source.length).equals(source) ? cache.subarray(source.length) : undefined;
  } catch {
    return undefined;
  }
}
