// What `.gitignore` keeps from a search. A line that is not understood ignores nothing.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { checkoutOf, foldersUpFrom, readIfFile } from './project.ts';

export interface IgnoreRule {
  /** The folder of its file, if it names a path from there. Otherwise it names a file or a folder at any depth. */
  base?: string;
  pattern: RegExp;
  foldersOnly: boolean;
  ignores: boolean;
}

/** Each further wildcard multiplies the time that a match can take, so all from the third on count as one. */
const MANY_WILDCARDS = /^((?:[^*{]*(?:\*+(?!\*)|\{[^{}]*\})){2}[^*{]*)[*{].*[*}]/s;

export function patternOf(glob: string, flags = ''): RegExp {
  const source = glob
    .replace(/^\*\*\//, '')
    .replace(MANY_WILDCARDS, '$1**')
    .replace(/[.+^$()|[\]\\]/g, '\\$&')
    .replaceAll('?', '.')
    .replace(/\*+/g, (stars) => (stars === '*' ? '[^/]*' : '.*'))
    .replace(/\{([^{}]*)\}|[{}]/g, (_, choices = '') => `(${choices.replaceAll(',', '|')})`);
  return new RegExp(`^${source}$`, flags);
}

export function rulesIn(folder: string): IgnoreRule[] {
  const lines = readIfFile(join(folder, '.gitignore')).split(/\s*\n/);
  return lines.flatMap((line) => {
    const glob = line.replace(/^!?(\*\*\/)?|\/$/g, '');
    if (!glob || line.startsWith('#')) return [];
    const base = glob.includes('/') ? folder : undefined;
    return {
      base,
      pattern: patternOf(glob.replace(/^\//, '')),
      foldersOnly: line.endsWith('/'),
      ignores: line[0] !== '!',
    };
  });
}

/** The rules of the folders above this one. Undefined outside a repository, where none count. */
export function rulesAbove(folder: string): IgnoreRule[] | undefined {
  const { root } = checkoutOf(folder);
  if (!existsSync(join(root, '.git'))) return undefined;
  const above = foldersUpFrom(folder).filter((each) => each !== folder && each.length >= root.length);
  return above.reverse().flatMap(rulesIn);
}

export function isIgnored(rules: IgnoreRule[], path: string, name: string, isFolder: boolean): boolean {
  const fits = ({ base, pattern, foldersOnly }: IgnoreRule): boolean =>
    (isFolder || !foldersOnly) && pattern.test(base ? path.slice(base.length + 1).replaceAll('\\', '/') : name);
  return rules.findLast(fits)?.ignores ?? false;
}
