// The tasks of runners other than JavaScript's package managers.

import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { commandWords } from '../command-words.ts';
import { foldersUpFrom } from '../project.ts';
import { foldersOf } from '../scripts.ts';
import { readJustfile } from './just.ts';
import { readMakefile } from './make.ts';
import { readComposer, readDeno, readToml } from './manifests.ts';
import type { Recipes } from './recipes.ts';

interface Runner {
  files: string[];
  read(file: string, folder: string, args: string[]): Recipes;
  /** What the policy calls the task that runs when none is named. */
  byDefault?: string;
  /** It looks for its file only in the folder that it runs in. */
  staysPut?: boolean;
}

export interface Recipe {
  folder: string;
  /** The runner and the task, such as `make test`. */
  name: string;
  body: string;
}

const MAKE: Runner = {
  files: ['GNUmakefile', 'makefile', 'Makefile'],
  read: readMakefile,
  byDefault: 'all',
  staysPut: true,
};
const PYTHON: Runner = { files: ['pixi.toml', 'Pipfile', 'pyproject.toml'], read: readToml };
const RUNNERS = new Map<string, Runner>([
  ['make', MAKE],
  ['gmake', MAKE],
  ['just', { files: ['justfile', 'Justfile', '.justfile', 'JUSTFILE'], read: readJustfile, byDefault: 'default' }],
  ['composer', { files: ['composer.json'], read: readComposer, staysPut: true }],
  ['deno', { files: ['deno.json', 'deno.jsonc'], read: readDeno }],
  ...['poe', 'pdm', 'hatch', 'pixi', 'rye', 'pipenv'].map((name) => [name, PYTHON] as const),
]);
const MENTIONS_RUNNER = new RegExp(`\\b(${[...RUNNERS.keys()].join('|')})\\b`);
const FILE_OPTION = /^(-f|--(make|just)?file)$/;
const TAKES_VALUE = /^(-[CIfd]|--((make|just)?file|(working-)?directory))$/;

/** The recipes that a line may run. One too many does no harm. */
export function recipesOf(line: string, cwd: string): Recipe[] {
  if (!MENTIONS_RUNNER.test(line)) return [];
  const written = commandWords(line);
  const inner = written.flatMap((words) => words.filter((_, at) => /^-\w*c$/.test(words[at - 1] ?? '')));
  const commands = [...written, ...inner.flatMap((text) => commandWords(text))].map((words) =>
    words.flatMap((word) => /^(-[Cf]|--[\w-]+(?==))=?(.+)/.exec(word)?.slice(1) ?? word),
  );
  const folders = foldersOf(commands, cwd);
  return commands.flatMap((words) => {
    const at = words.findIndex((word) => RUNNERS.has(basename(word)));
    return at < 0 ? [] : folders.flatMap((folder) => recipesIn(folder, words.slice(at)));
  });
}

function recipesIn(folder: string, [path = '', ...args]: string[]): Recipe[] {
  const program = basename(path);
  const { files, read, byDefault, staysPut } = RUNNERS.get(program) as Runner;
  const given = args.find((_, at) => FILE_OPTION.test(args[at - 1] ?? ''));
  const usual = (staysPut ? [folder] : foldersUpFrom(folder)).flatMap((one) => files.map((name) => join(one, name)));
  const file = given && byDefault ? resolve(folder, given) : usual.find(existsSync);
  if (!file) return [];
  const linesOf = read(file, folder, args);
  const tasks = args.filter((word, at) => !/^-|=|^\d+$/.test(word) && !TAKES_VALUE.test(args[at - 1] ?? ''));
  const start = staysPut || dirname(file) === folder ? '' : `cd '${dirname(file).replaceAll("'", "'\\''")}' || exit\n`;
  return (tasks.length > 0 || !byDefault ? tasks : [undefined]).flatMap((task) => {
    // Each line has a shell of its own.
    const lines = linesOf(task).filter((line) => !/^\s*(#.*)?$/.test(line));
    const body = start + lines.map((line) => `( ${line}\n)`).join('\n');
    return lines.length > 0 ? { folder, name: `${program} ${task ?? byDefault}`, body } : [];
  });
}
