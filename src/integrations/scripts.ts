import { basename, isAbsolute, join, resolve } from 'node:path';
import { attempt } from '../base/errors.ts';
import { readStart, statOf } from '../base/files.ts';
import { homeDir } from '../client/local.ts';
import { commandWords } from './command-words.ts';

export const SHELL = /^(ba|da|z|k|fi|a|t?c)?sh$|^(pwsh|powershell|eval|source|\.)$/;
export const INTERPRETER =
  /^((python|pypy|ruby|perl|php|lua)[\d.]*|py|node(js)?|deno|bun|tsx|ts-node|Rscript|julia|osascript)$/;
/** These take files of data as readily as scripts. */
const SCRIPT_RUNNER = /^(java|go|uv|npx|[gm]?awk|make|psql)$/;
export const WRAPPER =
  /^(sudo|doas|env|exec|command|time|timeout|nice|ionice|nohup|setsid|stdbuf|xargs|watch|flock|find)$/;
const BEFORE_A_PROGRAM = /^([A-Za-z_]\w*=|(if|then|else|elif|do|while|until|!|\{)$)/;
const INLINE_CODE = /^(-[cm]|-[lnpi]*e|--eval)$/;
const SCRIPT_NAME = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|lua|ps1|go|java|jar|sql|mk|awk)$/i;
const FOLDER_OPTION = /^(?:cd|pushd|-C|--prefix|--dir|--cwd|--directory|--working-dir(?:ectory)?)(?:=(.+))?$/s;
const DEEPEST_INNER_LINE = 4;
const MOST_FOLDERS = 16;

type Words = readonly string[];

/** The files, as absolute paths, that these commands would run as programs or hand to an interpreter. */
export function findScripts(commands: readonly Words[], cwd: string, depth = 0): string[] {
  // A `cd` may fail or sit in a subshell, so names are also looked up where the line started.
  let folder = cwd;
  return commands.flatMap((words, index) => {
    const target = words[0] === 'cd' || words[0] === 'pushd' ? locate(words.at(-1) ?? '', folder) : undefined;
    if (target !== undefined && statOf(target)?.isDirectory()) folder = target;
    const [reader, ...piped] = commands[index - 1] ?? [];
    const withInput = reader === 'cat' && SHELL.test(words.at(-1) ?? '') ? [...words, ...piped] : words;
    return [...new Set([folder, cwd])].flatMap((from) => scriptsOfCommand(withInput, from, depth));
  });
}

/** The folders that these commands may run in: where they start, and where a `cd` or an option takes them. */
export function foldersOf(commands: readonly Words[], cwd: string): string[] {
  const folders = new Set([cwd]);
  // A quoted word may be a line for an inner shell.
  const words = commands.flat().flatMap((word) => (/\b(cd|pushd) /.test(word) ? commandWords(word).flat() : word));
  for (const [index, word] of words.entries()) {
    const option = FOLDER_OPTION.exec(word);
    const named = option && (option[1] ?? words[index + 1]);
    if (!named || folders.size >= MOST_FOLDERS) continue;
    for (const target of [...folders].map((from) => locate(named, from))) {
      if (statOf(target)?.isDirectory()) folders.add(target);
    }
  }
  return [...folders];
}

function scriptsOfCommand(words: Words, folder: string, depth: number): string[] {
  const programs: string[] = [];
  // A wrapper's options are not known here, so after one any word may be the program.
  let isWrapped = false;
  for (const [index, word] of words.entries()) {
    if (BEFORE_A_PROGRAM.test(word)) continue;
    if (/[/\\]/.test(word) && isOwnProgram(word, folder, isWrapped)) programs.push(locate(word, folder));
    const name = basename(word, '.exe');
    if (SHELL.test(name) && !(isWrapped && word === '.')) {
      return programs.concat(scriptsOfShell(words.slice(index + 1), folder, depth));
    }
    if (INTERPRETER.test(name) || SCRIPT_RUNNER.test(name)) {
      return programs.concat(scriptsAmong(words.slice(index + 1), folder, INTERPRETER.test(name)));
    }
    isWrapped ||= WRAPPER.test(name);
    if (!isWrapped) break;
  }
  return programs;
}

function scriptsOfShell(args: Words, folder: string, depth: number): string[] {
  const innerLines = depth < DEEPEST_INNER_LINE ? args.filter((arg) => /[\s;&|]/.test(arg)) : [];
  const inner = innerLines.flatMap((line) => findScripts(commandWords(line), folder, depth + 1));
  // A shell's -e and -m are not code, and the word after its -c may itself be a script.
  const operands = args.filter((arg) => !arg.startsWith('-'));
  return scriptsAmong(operands, folder, true).concat(inner);
}

/** The files named like scripts and, with `firstIsScript`, the first of any name. The rest is data, which may change. */
function scriptsAmong(args: Words, folder: string, firstIsScript: boolean): string[] {
  let takesAnyName = firstIsScript;
  return args.flatMap((arg) => {
    if (INLINE_CODE.test(arg)) takesAnyName = false;
    // Such as --require=./setup.js, which comes before the script itself.
    const optionValue = /^--[\w-]+=(.+)/s.exec(arg)?.[1];
    const file = locate(optionValue ?? arg, folder);
    if (!((takesAnyName && !optionValue) || SCRIPT_NAME.test(arg)) || !statOf(file)?.isFile()) return [];
    if (!optionValue) takesAnyName = false;
    return [file];
  });
}

/** An installed binary, named by its full path, is large and differs between machines; it is not bound. */
function isOwnProgram(word: string, folder: string, mayBeData: boolean): boolean {
  const file = locate(word, folder);
  const stats = statOf(file);
  if (!stats?.isFile() || (mayBeData && (stats.mode & 0o111) === 0)) return false;
  return !isAbsolute(word) || isText(file);
}

/** The absolute path that a word names. */
export function locate(word: string, folder: string): string {
  return word.startsWith('~/') ? join(homeDir(process.env), word.slice(2)) : resolve(folder, word);
}

function isText(file: string): boolean {
  return !attempt(() => readStart(file, 128))?.includes(0);
}
