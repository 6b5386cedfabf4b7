// What the shell would make of a word, where the text and the folder are enough to tell.

import { resolve } from 'node:path';
import { braceExpand, Minimatch } from 'minimatch';
import type { Word, WordPart } from 'unbash';
import { homeDir } from '../../client/local.ts';
import { giveUp, type Look, lstatOf } from './look.ts';

const MOST_STARS = 4;
const MOST_BRACES = 3;
const AS_THE_SHELL = { nobrace: true, noext: true, noglobstar: true, nocomment: true, nonegate: true };

const escaped = (text: string): string => text.replace(/[\\*?[\]{},]/g, '\\$&');
const unescaped = (pattern: string): string => pattern.replace(/\\(.)/gs, '$1');
const isPattern = (text: string): boolean => /[*?[]/.test(text.replace(/\\./gs, ''));

/** Tests one name against a pattern. Each star multiplies the work of a match that fails. */
export function matcher(pattern: string, options: { dot?: boolean; nocase?: boolean } = {}): (name: string) => boolean {
  if (pattern.split('*').length > MOST_STARS + 1) giveUp();
  const compiled = new Minimatch(pattern, { ...AS_THE_SHELL, ...options, platform: 'linux' });
  return (name) => compiled.match(name);
}

export function expand(word: Word, folder: string | undefined, look: Look): string[] {
  let pattern = word.parts?.map(patternOf).join('') ?? escaped(word.value);
  if (word.text.startsWith('~')) {
    pattern = /^~(\/|$)/.test(pattern) ? escaped(homeDir(process.env)) + pattern.slice(1) : giveUp();
  }
  const hasBraces = word.parts?.some((part) => part.type === 'BraceExpansion');
  // Brace expansion takes backslashes off, and a range can be of any length.
  if (hasBraces && (/\\|\d{4}/.test(pattern) || pattern.split('{').length > MOST_BRACES + 1)) giveUp();
  return (hasBraces ? braceExpand(pattern) : [pattern]).flatMap((each) => {
    const found = isPattern(each) ? glob(each, folder ?? giveUp(), look) : [];
    return found.length > 0 ? found : unescaped(each);
  });
}

function patternOf(part: WordPart): string {
  if (part.type === 'Glob') return part.text;
  if (part.type === 'DoubleQuoted') return part.parts.map(patternOf).join('');
  if (part.type === 'BraceExpansion') return /["'$`~]/.test(part.text) ? giveUp() : part.text;
  if (/^\$(HOME|\{HOME\})$/.test(part.text) && !('value' in part)) return escaped(homeDir(process.env));
  return 'value' in part ? escaped(part.value) : giveUp();
}

function glob(pattern: string, folder: string, look: Look): string[] {
  // Bash and zsh read two stars differently.
  if (pattern.includes('**')) giveUp();
  let found = [''];
  for (const [index, segment] of pattern.split('/').entries()) {
    const matches = isPattern(segment) && matcher(segment);
    found = found.flatMap((path) => {
      const above = index === 0 ? '' : `${path}/`;
      if (!matches) return above + unescaped(segment);
      const real = look.target(above, folder);
      const names = lstatOf(real)?.isDirectory() ? [...look.list(real)] : [];
      return names.filter(matches).map((name) => above + name);
    });
  }
  return found.filter((path) => lstatOf(resolve(folder, path) + (path.endsWith('/') ? '/' : ''))).sort();
}
