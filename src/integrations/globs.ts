// What the globs of a shell line stand for. Their text says neither which files those are, nor which of them are links.

import { type Dirent, lstatSync, readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { attempt } from '../base/errors.ts';
import { patternOf } from './ignored.ts';

/** Each is sent with the call. */
const MOST_LINKS = 200;

export interface Expansion {
  files: string[];
  /** Those that are reached through a link. */
  linked: string[];
  /** Set if there were too many to look at. */
  unchecked?: string;
}

export const isGlob = (word: string): boolean => /[*?[]/.test(word);

/** Tells the policy that there is more below this folder than was looked at. */
export const uncheckedBelow = (folder: string): string => join(folder, '**');

export function entriesOf(folder: string): Dirent[] {
  return attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** Takes an absolute glob as bash does, except that a bracket stands for any character. */
export function expandGlob(glob: string, until: number): Expansion {
  const start = glob.lastIndexOf(sep, glob.search(/[*?[]/));
  const top = glob.slice(0, start) || sep;
  const tooMany = { files: [], linked: [], unchecked: uncheckedBelow(top) };
  let reached = [{ path: top, isLinked: false }];
  for (const step of glob.slice(start + 1).split(sep)) {
    const pattern = isGlob(step) && patternOf(step.replace(/\[[!^]?\]?(\[:\w+:\]|[^\]])*\]/g, '?'));
    reached = reached.flatMap(({ path, isLinked }) => {
      if (!pattern) {
        const stats = attempt(() => lstatSync(join(path, step), { throwIfNoEntry: false }));
        return stats ? { path: join(path, step), isLinked: isLinked || stats.isSymbolicLink() } : [];
      }
      return (Date.now() > until ? [] : entriesOf(path))
        .filter(({ name }) => (name[0] !== '.' || step[0] === '.') && pattern.test(name))
        .map((entry) => ({ path: join(path, entry.name), isLinked: isLinked || entry.isSymbolicLink() }));
    });
    if (Date.now() > until) return tooMany;
  }
  const linked = reached.filter(({ isLinked }) => isLinked).map(({ path }) => path);
  return linked.length > MOST_LINKS ? tooMany : { files: reached.map(({ path }) => path), linked };
}
