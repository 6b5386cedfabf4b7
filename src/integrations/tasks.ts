import { existsSync, readdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { isPlainObject } from '../base/canonical.ts';
import { commandWords } from './command-words.ts';
import { foldersUpFrom, readIfFile } from './project.ts';
import { foldersOf } from './scripts.ts';

/** The bodies of `package.json` scripts, by their folder (from the command's own) and name. */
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
const MOST_WORKSPACES = 200;

/** The scripts that a line may run, and those that they may run in turn. One too many does no harm. */
export function findTasks(line: string, cwd: string): Tasks | undefined {
  const packages = new Map<string, { scripts: [string, string][]; found: Map<string, string> }>();
  const pending = [{ line, cwd }];
  for (const step of pending) {
    if (!RUNNER.test(step.line)) continue;
    const isNamed = namedBy(step.line);
    for (const folder of packagesOf(step.line, step.cwd)) {
      const known = packages.get(folder) ?? { scripts: scriptsIn(folder), found: new Map<string, string>() };
      packages.set(folder, known);
      for (const [name, body] of known.scripts) {
        if (known.found.has(name) || !(isNamed(name) || isNamed(name.replace(/^(pre|post)/, '')))) continue;
        known.found.set(name, body);
        pending.push({ line: body, cwd: folder });
      }
    }
  }
  if (pending.length === 1) return undefined;
  const nameOf = (folder: string): string => relative(cwd, folder).replaceAll(sep, '/') || '.';
  return Object.fromEntries([...packages].map(([folder, { found }]) => [nameOf(folder), Object.fromEntries(found)]));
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
  return new Set([...above.flatMap((folders) => folders.slice(0, 1)), ...workspaces.slice(0, MOST_WORKSPACES)]);
}

/** The root and its packages, as far as they are listed by name or as `folder/*`. */
function workspacesOf(root: string): string[] {
  const { workspaces } = manifestIn(root);
  const listed = isPlainObject(workspaces) ? workspaces.packages : workspaces;
  const forPnpm = readIfFile(join(root, 'pnpm-workspace.yaml')).matchAll(/^ *- +['"]?([^'"\s#]+)/gm);
  const patterns = [...(Array.isArray(listed) ? listed : []), ...Array.from(forPnpm, ([, pattern]) => pattern)];
  const folders = patterns.flatMap((pattern) => {
    const [start = '', ...rest] = String(pattern).split('*');
    const folder = join(root, start, '.');
    return rest.length === 0 ? [folder] : namesIn(folder).map((name) => join(folder, name));
  });
  return folders.length === 0 ? [] : [root, ...folders.filter((folder) => existsSync(join(folder, 'package.json')))];
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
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
