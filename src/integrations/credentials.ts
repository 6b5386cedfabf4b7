// The files of credentials that a search may print lines of. A search's own text does not say which files it meets.

import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { checkoutOf, foldersUpFrom, readIfFile } from './project.ts';
import { locate } from './scripts.ts';

export interface Search {
  roots: string[];
  /** With none, any line may be printed. */
  patterns: string[];
  /** Names to search or, after a `!`, to leave out. */
  globs: string[];
  seesHidden: boolean;
  seesIgnored: boolean;
}

const CREDENTIALS =
  /(^|[/\\])(\.env(?!.*\.(example|sample|template)$)[^/\\]*|\.(npmrc|netrc|pgpass|pypirc|git-credentials)|id_\w+|[^/\\]*(credentials|secrets?)(\.(json|ya?ml|toml|txt|env))?|[^/\\]*\.(env|pem|key|p12|tfvars|tfstate)|shadow)$|[/\\]\.(ssh|aws|kube|gnupg|docker)[/\\]/i;
const SEARCHER = /^([efgz]?grep|rg|ag|ack)$/;
const TAKES_VALUE = /^(-[ABCmtTjM]|--(type(-not)?|max-\w+|(after-|before-)?context|exclude-dir))$/;
const PRINTS_NO_LINES = /^(-[a-zA-Z]*[lcq][a-zA-Z]*|--(files.*|count|quiet))$/;
const FOREIGN = /^(\.git|node_modules|vendor|target|\.?venv|site-packages|__pycache__)$/;
const MOST_FOLDERS = 300;

/** No preview shows such a file: a mask cannot know every line of it for a secret. */
export function holdsCredentials(path: string): boolean {
  return CREDENTIALS.test(path);
}

/** The searches through folders that these commands make, roughly. */
export function searchesOf(commands: string[][], folders: string[]): Search[] {
  // What `find` hands on may be any file, unless it goes by name.
  const finder = commands.find(
    ([first, ...rest]) => first === 'find' && !rest.some((word) => /^-i?name$|^d$/.test(word)),
  );
  return commands.flatMap((words) => {
    const isFed = finder !== undefined && (words === finder || words[0] === 'xargs');
    const at = words.findIndex((word) => SEARCHER.test(basename(word)) || (isFed && /^(cat|head|tail)$/.test(word)));
    const [program = '', ...args] = at < 0 ? [] : words.slice(at);
    const has = (option: RegExp): boolean => args.some((word) => option.test(word));
    const isGit = words[at - 1] === 'git';
    const isPlain = !isGit && !/^(rg|ag)$/.test(program);
    const descends = isFed || !isPlain || program === 'ack' || has(/^(-[a-zA-Z]*[rR]|--.*recurs)/);
    if (at < 0 || !descends || has(PRINTS_NO_LINES)) return [];

    const { operands, patterns, globs } = sortArguments(args);
    if (patterns.length === 0) patterns.push(...operands.splice(0, 1));
    const places = (isFed ? (finder?.slice(1, 2) ?? []) : operands).map((word) => word.replace(/[^/]*[*?[].*/s, ''));
    return {
      roots: folders.flatMap((folder) => (places.length > 0 ? places : ['.']).map((word) => locate(word, folder))),
      patterns: SEARCHER.test(basename(program)) && !has(/^(-[a-zA-Z]*[vf]|--(invert|file=|passthru))/) ? patterns : [],
      globs,
      seesHidden: isPlain || isGit || has(/^(--hidden|-\.|-\w*uu)/),
      seesIgnored: isPlain || has(/^(--no-(ignore|index|exclude)|--unrestricted|-[a-zA-Z]*u)/),
    };
  });
}

function sortArguments(args: string[]): { operands: string[]; patterns: string[]; globs: string[] } {
  const sorted = { operands: [] as string[], patterns: [] as string[], globs: [] as string[] };
  const words = args.flatMap((word) => /^(--[\w-]+)=(.*)/s.exec(word)?.slice(1) ?? word);
  for (const [at, word] of words.entries()) {
    const option = words[at - 1] ?? '';
    if (/^(-e|--regexp)$/.test(option)) sorted.patterns.push(word);
    else if (/^(-g|--i?glob|--include)$/.test(option)) sorted.globs.push(word);
    else if (/^(-t|--type)$/.test(option)) sorted.globs.push(`*.${word}`);
    else if (option === '--exclude') sorted.globs.push(`!${word}`);
    else if (!word.startsWith('-') && !TAKES_VALUE.test(option) && option !== '--color') sorted.operands.push(word);
  }
  return sorted;
}

/** It goes breadth first, and only so far: credentials mostly lie near the top. */
export function credentialsMet({ roots, patterns, globs, seesHidden, seesIgnored }: Search): string[] {
  const wanted = globs.filter((glob) => !glob.startsWith('!'));
  const unwanted = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const met: string[] = [];
  const folders = new Set(roots);
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const { name } = entry;
      const path = join(folder, name);
      if (name.startsWith('.') && !seesHidden) continue;
      if (entry.isDirectory()) {
        if (!FOREIGN.test(name) && folders.size < MOST_FOLDERS) folders.add(path);
      } else if (holdsCredentials(path)) met.push(path);
    }
  }
  const isNamed = (path: string, list: string[]): boolean => list.some((glob) => fits(glob, basename(path)));
  return met.filter(
    (path) =>
      (wanted.length > 0 ? isNamed(path, wanted) : seesIgnored || !isIgnored(path)) &&
      !isNamed(path, unwanted) &&
      (patterns.length === 0 || patterns.some((pattern) => mayMatch(pattern, readIfFile(path)))),
  );
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Goes by the lines of `.gitignore` that name a file or a folder. */
function isIgnored(path: string): boolean {
  const { root } = checkoutOf(dirname(path));
  if (!existsSync(join(root, '.git'))) return false;
  const folders = foldersUpFrom(dirname(path)).filter((folder) => folder.length >= root.length);
  return folders.some((folder) => {
    const below = relative(folder, path).replaceAll('\\', '/');
    const last = readIfFile(join(folder, '.gitignore'))
      .split(/\s*\n/)
      .findLast((line) => {
        const glob = line.replace(/^!?(\*\*\/)?|\/$/g, '');
        return (glob.includes('/') ? [below, `/${below}`] : below.split('/')).some((name) => fits(glob, name));
      });
    return last !== undefined && !last.startsWith('!');
  });
}

function fits(glob: string, name: string): boolean {
  const source = glob
    .replace(/^\*\*\//, '')
    .replace(/[.+^$()|[\]\\]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.')
    .replace(/\{([^{}]*)\}|[{}]/g, (_, choices = '') => `(${choices.replaceAll(',', '|')})`);
  return new RegExp(`^${source}$`, 'i').test(name);
}

/** Dialects differ, and a pattern can take for ever. So it may match if a line has all the plain words of one branch. */
function mayMatch(pattern: string, text: string): boolean {
  if (/\)\\?[?*{]|\(\?/.test(pattern)) return true;
  const lines = text.toLowerCase().split('\n');
  const plain = pattern.toLowerCase().replace(/\[\^?\]?(\[:\w+:\]|[^\]])*\]|\\\w|\w\\?[?*]|\w?\\?\{[\d,]*\\?\}/g, ' ');
  return plain.split(/[|\n]/).some((branch) => {
    const words = branch.match(/\w+/g) ?? [];
    return lines.some((line) => words.every((word) => line.includes(word)));
  });
}
