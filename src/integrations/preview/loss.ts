// Counts the files that go, and asks git which of them it could bring back.

import type { Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Consequence, FileLoss } from '../../base/preview.ts';
import { pathWithin } from '../binding.ts';
import { fieldsOf, gitIn } from './git.ts';
import { folderWith, type Look, lstatOf, MOST_NAMES } from './look.ts';

const MOST_PATHSPECS = 200;

/** `kept`: git holds it as it is. `ignored`: git does not, but was told that it is nobody's work. */
type Standing = 'kept' | 'ignored' | 'work';

interface File {
  path: string;
  stats: Stats;
  /** The path that the command named, at or above this file. */
  top: string;
}

/** The files at and below these paths. If listing them gives up midway, the count is "at least". */
export async function lossOf(
  kind: FileLoss['kind'],
  paths: Iterable<string>,
  cwd: string,
  look: Look,
): Promise<Consequence> {
  const found = new Map<string, File>();
  const walk = (path: string, top: string): void => {
    const stats = lstatOf(path);
    if (stats?.isDirectory()) for (const name of look.list(path)) walk(join(path, name), top);
    else if (stats) found.set(path, { path, stats, top });
  };
  let atLeast: true | undefined;
  try {
    for (const path of paths) walk(path, path);
  } catch (error) {
    if (found.size === 0) throw error;
    atLeast = true;
  }

  const files = [...found.values()];
  const standings = await standingsOf(files, look).catch(() => undefined);
  const having = (standing: Standing): File[] => files.filter(({ path }) => standings?.get(path) === standing);
  const [work, ignored] = [having('work'), having('ignored')];
  const unrecoverable = work.length + ignored.length;
  return {
    kind,
    count: files.length,
    bytes: files.reduce((sum, { stats }) => sum + stats.size, 0),
    names: (standings ? [...work, ...ignored, ...having('kept')] : files)
      .slice(0, MOST_NAMES)
      .map(({ path }) => pathWithin(cwd, path) ?? path),
    atLeast,
    unrecoverable: standings && (unrecoverable > 0 || !atLeast) ? unrecoverable : undefined,
    writtenAt: lastWritten(work.map(({ stats }) => stats)),
  };
}

export function lastWritten(files: (Stats | undefined)[]): number {
  return files.reduce((latest, stats) => Math.max(latest, stats?.ctimeMs ?? 0), 0);
}

async function standingsOf(files: File[], look: Look): Promise<Map<string, Standing>> {
  const standings = new Map<string, Standing>(files.map(({ path }) => [path, 'work']));
  const tops = new Set(files.map(({ top }) => top));
  // The search starts above the named path, since a repository inside it goes too.
  const roots = new Map([...new Set([...tops].map(dirname))].map((folder) => [folder, folderWith('.git', folder)]));
  const isDoomed = (root: string): boolean => {
    const objects = join(root, '.git', 'objects');
    return tops.has(join(root, '.git')) || files.some(({ path }) => path.startsWith(objects));
  };

  for (const root of new Set(roots.values())) {
    if (root === undefined || isDoomed(root)) continue;
    const own = files.filter(({ top }) => roots.get(dirname(top)) === root);
    const named = [...new Set(own.map(({ top }) => `:(literal)${pathWithin(root, top)}`))];
    const git = await gitIn(root, look);
    const kinds = ['--cached', '--modified', '--others', '--exclude-standard'];
    const listed = await git.run(
      'ls-files',
      '-z',
      '-v',
      ...kinds,
      '--',
      ...(named.length > MOST_PATHSPECS ? [] : named),
    );
    const tags = new Map<string, Standing>();
    // A changed file is listed twice, and only `H` stands for one that git has compared and found the same.
    for (const entry of fieldsOf(listed)) {
      const path = join(root, entry.slice(2));
      tags.set(path, entry[0] === 'H' && !tags.has(path) ? 'kept' : 'work');
    }
    for (const { path } of own) standings.set(path, tags.get(path) ?? 'ignored');
  }
  return standings;
}
