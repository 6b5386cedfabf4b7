// Looks at the disk that the doors and the policy share.

import { closeSync, constants, openSync, readSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { attempt } from './errors.ts';

export const LONGEST_PATH = 4096;

/** About what a path leads to. Undefined after any failure, since most words that are tried are no path at all. */
export function statOf(path: string): Stats | undefined {
  return attempt(() => statSync(path, { throwIfNoEntry: false }));
}

/** The first bytes of a file. It does not wait for a pipe of that name. */
export function readStart(file: string, most: number): Buffer {
  const buffer = Buffer.alloc(most);
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    return buffer.subarray(0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}

/** Splits an absolute path into the real name of as much of it as `exists`, and the names after that. */
export function splitAtMissing(path: string, exists: (path: string) => unknown): { real: string; missing: string[] } {
  const missing: string[] = [];
  let known = path;
  for (; !exists(known); known = dirname(known)) {
    if (known === dirname(known)) return { real: known, missing };
    missing.unshift(basename(known));
  }
  return { real: realpathSync.native(known), missing };
}
