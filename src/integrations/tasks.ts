import { existsSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { isPlainObject } from '../base/canonical.ts';
import { CountersignError } from '../base/errors.ts';
import { commandWords } from './command-words.ts';
import { entriesOf } from './globs.ts';
import { patternOf } from './ignored.ts';
import { foldersUpFrom, readIfFile } from './project.ts';
import { recipesOf } from './recipes/index.ts';
import { foldersOf } from './scripts.ts';

/** The bodies of tasks, by their folder (from the command's own) and name. Another runner's is named as `make test`. */
export type Tasks = Record<string, Record<string, string>>;

const RUNNER = /\b(npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|concurrently)\b|\s--run\b/;
const ACROSS_WORKSPACES = /\s(-[wrF]|-ws|--(workspaces?|filter|recursive))\b|\b(workspaces?|turbo|lerna|nx)\b/;
const INSTALL = ['install', 'prepare', 'prepublish'];
/** The scripts that a word runs besides its own. A bare `yarn` installs. */
const IMPLIED = new Map([
  ...['i', 'ci', 'install', 'clean-install', 'add', 'rebuild', 'yarn'].map((word) => [word, INSTALL] as const),
  ...['t', 'tst'].map((word) => [word, ['test']] as [string, string[]]),
  ...['it', 'cit', 'install-test'].map((word) => [word, [...INSTALL, 'test']] as [string, string[]]),
  ['restart', ['stop', 'start']],
  ['pack', ['prepare']],
  ['publish', ['prepublishOnly', 'pack', 'prepare']],
]);
const MOST_BODIES = 5000;

/** The tasks that a line may run, and those that they may run in turn. One too many does no harm. */
export function findTasks(line: string, cwd: string): Tasks | undefined {
  const found = new Map<string, Map<string, string>>();
  const pending = [{ line, cwd }];
  const foundIn = (folder: string): Map<string, string> =>
    found.set(folder, found.get(folder) ?? new Map()).get(folder) as Map<string, string>;
  function add(folder: string, name: string, body: string): void {
    const known = foundIn(folder).get(name);
    // One line may give a recipe different variables.
    if (known?.includes(body)) return;
    foundIn(folder).set(name, known === undefined ? body : `${known}\n${body}`);
    pending.push({ line: body, cwd: folder });
  }
  for (const [index, step] of pending.entries()) {
    if (index > MOST_BODIES) throw new CountersignError('bad-request', `The line runs over ${MOST_BODIES} tasks.`);
    for (const { folder, name, body } of recipesOf(step.line, step.cwd)) add(folder, name, body);
    if (!RUNNER.test(step.line)) continue;
    const isNamed = namedBy(step.line);
    for (const folder of packagesOf(step.line, step.cwd)) {
      foundIn(folder);
      for (const [name, body] of scriptsIn(folder)) {
        if (isNamed(name) || isNamed(name.replace(/^(pre|post)/, ''))) add(folder, name, body);
      }
    }
  }
  if (pending.length === 1) return undefined;
  const nameOf = (folder: string): string => relative(cwd, folder).replaceAll(sep, '/') || '.';
  return Object.fromEntries([...found].map(([folder, bodies]) => [nameOf(folder), Object.fromEntries(bodies)]));
}

/** `run-s "lint:*"` and `concurrently npm:lint` name scripts too. */
function namedBy(line: string): (name: string) => boolean {
  const written = [...commandWords(line).flat(), ...line.split(/[\s'"`;&|()=]+/)];
  const words = [...new Set(written)].map((word) => word.replace(/^(npm|pnpm|yarn|bun):/, ''));
  const names = new Set(words.flatMap((word) => [word, ...(IMPLIED.get(word) ?? [])]));
  const starts = words.flatMap((word) => /^([\w:-]+)\*+$/.exec(word)?.[1] ?? []);
  return (name) => names.has(name) || starts.some((start) => name.startsWith(start));
}

function packagesOf(line: string, cwd: string): Set<string> {
  const above = foldersOf(commandWords(line), cwd).map((folder) =>
    foldersUpFrom(folder).filter((candidate) => existsSync(join(candidate, 'package.json'))),
  );
  const workspaces = ACROSS_WORKSPACES.test(line) ? [...new Set(above.flat())].flatMap(workspacesOf) : [];
  return new Set([...above.flatMap((folders) => folders.slice(0, 1)), ...workspaces]);
}

/** The root and its packages. */
function workspacesOf(root: string): string[] {
  const { workspaces } = manifestIn(root);
  const listed = isPlainObject(workspaces) ? workspaces.packages : workspaces;
  const forPnpm = readIfFile(join(root, 'pnpm-workspace.yaml')).matchAll(/^ *- +['"]?([^'"\s#]+)/gm);
  const patterns = [...(Array.isArray(listed) ? listed : []), ...Array.from(forPnpm, ([, pattern]) => pattern)];
  const folders = patterns.flatMap((pattern) => foldersAt(root, String(pattern).split('/')));
  return folders.length === 0 ? [] : [root, ...folders.filter((folder) => existsSync(join(folder, 'package.json')))];
}

function foldersAt(folder: string, [step, ...rest]: string[]): string[] {
  if (step === undefined) return [folder];
  if (!/[*?{]/.test(step)) return foldersAt(join(folder, step), rest);
  const pattern = patternOf(step);
  const isDeep = step === '**';
  // A link could lead `**` round in a circle.
  const names = entriesOf(folder)
    .filter((entry) => entry.isDirectory() || (entry.isSymbolicLink() && !isDeep))
    .map(({ name }) => name)
    .filter((name) => name !== 'node_modules' && name[0] !== '.' && pattern.test(name));
  const below = names.sort().flatMap((name) => foldersAt(join(folder, name), isDeep ? [step, ...rest] : rest));
  return isDeep ? [...foldersAt(folder, rest), ...below] : below;
}

function scriptsIn(folder: string): [string, string][] {
  const { scripts } = manifestIn(folder);
  const entries = isPlainObject(scripts) ? Object.entries(scripts) : [];
  return entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string');
}

/** A package manager runs nothing from a file that it cannot read. */
function manifestIn(folder: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(readIfFile(join(folder, 'package.json'))));
  } catch {
    return {};
  }
}
