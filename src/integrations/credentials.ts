// The files of credentials that a search may print lines of. A search's own text does not say which files it meets.

import { basename, resolve, sep } from 'node:path';
import { statOf } from '../base/files.ts';
import { realPath } from './binding.ts';
import { entriesOf, uncheckedBelow } from './globs.ts';
import { type IgnoreRule, isIgnored, patternOf, rulesAbove, rulesIn } from './ignored.ts';
import { readIfFile } from './project.ts';
import { locate } from './scripts.ts';

export interface Search {
  roots: string[];
  /** With none, any line may be printed. */
  patterns: string[];
  /** Names to search or, after a `!`, to leave out. One that ends in `/` names folders. */
  globs: string[];
  seesHidden: boolean;
  seesIgnored: boolean;
  followsLinks?: boolean;
}

const CREDENTIALS =
  /(^|[/\\])(\.env(?!.*\.(example|sample|template)$)[^/\\]*|\.(npmrc|netrc|pgpass|pypirc|git-credentials)|id_\w+|[^/\\]*(credentials|secrets?)(\.(json|ya?ml|toml|txt|env))?|[^/\\]*\.(env|pem|key|p12|tfvars|tfstate)|shadow)$|[/\\]\.(ssh|aws|kube|gnupg|docker)[/\\]/i;
/** Rarer names, and folders that may hold code too. The policy has the last word on each. */
const MORE_CREDENTIALS =
  /[/\\](\.(dev\.vars|flaskenv|yarnrc\.yml|my(login)?\.cnf|htpasswd|vault[-_]\w+|s3cfg|boto|terraformrc|dockercfg|sentryclirc|authinfo|password)|_netrc|\.?(api[_-]?key|token)|(service[_-]?account|client_secret)[^/\\]*|(auth|token|local\.settings)\.json|wp-config\.php|key(store)?\.properties)$|(kubeconfig(\.ya?ml)?|\.(p8|pfx|ppk|jks|ovpn|token|tfvars\.json|tfstate\.backup)|([_-]key|-adminsdk-[\w-]+|creds)\.json|(credentials?|secrets?)(\.\w+)?\.(json|ya?ml|toml|ini|csv|xml|properties|exs)|(tokens?|passwords?|keys?)\.txt)$|[/\\](\.?secrets|\.azure|\.oci)[/\\]/i;
const SEARCHER = /^([efgz]?grep|rg|ag|ack)$/;
const TAKES_VALUE = /^(-[ABCmtTjM]|--(type(-not)?|max-\w+|(after-|before-)?context|exclude-dir))$/;
const PRINTS_NO_LINES = /^(-[a-zA-Z]*[lcq][a-zA-Z]*|--(files.*|count|quiet))$/;
const FOREIGN = /^(\.git|node_modules|vendor|target|\.?venv|site-packages|__pycache__)$/;

/** No preview shows such a file: a mask cannot know every line of it for a secret. */
export function holdsCredentials(path: string): boolean {
  return CREDENTIALS.test(path);
}

function mayHoldCredentials(path: string): boolean {
  return holdsCredentials(path) || MORE_CREDENTIALS.test(path);
}

/** Of the files that a command is given, those of credentials that it may print a line of. */
export function credentialsAmong(files: string[], words: string[]): string[] {
  const held = files.filter(mayHoldCredentials);
  if (held.length === 0 || !SEARCHER.test(basename(words[0] ?? ''))) return held;
  const [search] = searchesOf([[...words, '-r']], []);
  return search ? held.filter((path) => mayPrint(search.patterns, path)) : [];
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
      followsLinks: has(/^(-[a-zA-Z]*[RL]|--(follow|dereference))/) || (isFed && !finder?.includes('-type')),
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
    else if (option === '--exclude-dir') sorted.globs.push(`!${word}/`);
    else if (option === '--exclude') sorted.globs.push(`!${word}`);
    else if (!word.startsWith('-') && !TAKES_VALUE.test(option) && option !== '--color') sorted.operands.push(word);
  }
  return sorted;
}

function namedBy(globs: string[]): (name: string) => boolean {
  const patterns = globs.map((glob) => patternOf(glob, 'i'));
  return (name) => patterns.some((pattern) => pattern.test(name));
}

/** It walks what the search will walk. If time runs out, it names the roots as unchecked, and the call asks. */
export function credentialsMet(search: Search, until: number): string[] {
  const { roots, patterns, globs, seesHidden, seesIgnored, followsLinks } = search;
  const wanted = globs.filter((glob) => !glob.startsWith('!'));
  const isWanted = namedBy(wanted);
  const isUnwanted = namedBy(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  const met: string[] = [];
  /** By their real paths, so that a link leads to none twice. */
  const folders = new Map<string, { folder: string; above?: IgnoreRule[] }>(
    roots
      .map((root) => resolve(root))
      .map((folder) => [realPath(folder), { folder, above: seesIgnored ? undefined : rulesAbove(folder) }]),
  );
  for (const [realFolder, { folder, above }] of folders) {
    if (Date.now() > until) return [...met, ...roots.map(uncheckedBelow)];
    const entries = entriesOf(folder);
    const rules = above && entries.some(({ name }) => name === '.gitignore') ? [...above, ...rulesIn(folder)] : above;
    for (const entry of entries) {
      const { name } = entry;
      const isLink = entry.isSymbolicLink();
      if ((name.startsWith('.') && !seesHidden) || (isLink && !followsLinks)) continue;
      const path = folder + sep + name;
      const real = isLink ? realPath(path) : realFolder + sep + name;
      const isFolder = isLink ? !!statOf(real)?.isDirectory() : entry.isDirectory();
      if (!isFolder && !mayHoldCredentials(path) && (real === path || !mayHoldCredentials(real))) continue;
      // A glob takes back what is ignored.
      if (rules && !isWanted(name) && isIgnored(rules, path, name, isFolder)) continue;
      if (isFolder) {
        if (!FOREIGN.test(name) && !isUnwanted(`${name}/`))
          folders.set(real, folders.get(real) ?? { folder: path, above: rules });
      } else if ((wanted.length === 0 || isWanted(name)) && !isUnwanted(name) && mayPrint(patterns, path))
        met.push(path);
    }
  }
  return met;
}

function mayPrint(patterns: string[], path: string): boolean {
  return patterns.length === 0 || patterns.some((pattern) => mayMatch(pattern, readIfFile(path)));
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
