// Runs git so that it only reads: a repository's own settings can name programs, and a plain `git status` writes.

import { execFile } from 'node:child_process';
import { devNull } from 'node:os';
import type { Tally } from '../../base/preview.ts';
import { giveUp, type Look, MOST_ENTRIES, MOST_NAMES } from './look.ts';

const LONGEST_OUTPUT = 32 * 1024 * 1024;
const SETTINGS = { 'core.fsmonitor': 'false', 'core.hooksPath': devNull, 'core.quotePath': 'false' };
const ENVIRONMENT = {
  GIT_OPTIONAL_LOCKS: '0',
  // A partial clone would fetch what it lacks.
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: 'none',
  GIT_TRACE2: '0',
  GIT_TRACE2_EVENT: '0',
  GIT_TRACE2_PERF: '0',
  LC_ALL: 'C',
};

export interface Git {
  readonly folder: string;
  /** What it prints. If it fails, the look is given up. */
  run(...args: string[]): Promise<string>;
  /** For a question that git answers "no" by exit code 1. */
  ask(...args: string[]): Promise<string | undefined>;
  /** Each value of a setting. Its section and key are in lower case. */
  settings(name: string): string[];
}

export async function gitIn(folder: string, look: Look): Promise<Git> {
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(TRACE|CONFIG_PARAMETERS)/.test(name));
  const env: NodeJS.ProcessEnv = { ...Object.fromEntries(inherited), ...ENVIRONMENT };
  const ask = (...args: string[]): Promise<string | undefined> =>
    new Promise((resolve, reject) => {
      const timeout = look.msLeft >= 1 ? Math.ceil(look.msLeft) : giveUp();
      const options = { env, timeout, killSignal: 'SIGKILL' as const, maxBuffer: LONGEST_OUTPUT, windowsHide: true };
      execFile('git', ['-C', folder, ...args], options, (error, output) => {
        if (error && error.code !== 1) reject(error);
        else resolve(error ? undefined : output.replace(/\n$/, ''));
      });
    });
  const run = async (...args: string[]): Promise<string> => (await ask(...args)) ?? giveUp();

  const settings = fieldsOf(await run('config', '--list', '-z')).map((entry) => entry.split(/\n(.*)/s));
  const filters = settings.flatMap(([name = '']) => (name.startsWith('filter.') ? [[name, '']] : []));
  const overrides = [...Object.entries(SETTINGS), ...filters];
  env.GIT_CONFIG_COUNT = String(overrides.length);
  for (const [index, [name, value]] of overrides.entries()) {
    Object.assign(env, { [`GIT_CONFIG_KEY_${index}`]: name, [`GIT_CONFIG_VALUE_${index}`]: value });
  }
  // Before 2.31, git ignores those variables.
  if ((await ask('config', 'core.hooksPath')) !== devNull) giveUp();
  return {
    folder,
    run,
    ask,
    settings: (key) => settings.flatMap(([name, value = 'true']) => (name === key ? value : [])),
  };
}

/** The parts of what git prints with `-z`. */
export function fieldsOf(output: string): string[] {
  return output.split('\0').slice(0, -1);
}

/** The id of the commit that a name stands for, if any. */
export function commitOf(git: Git, name: string): Promise<string | undefined> {
  return git.ask('rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`);
}

export async function currentBranch(git: Git): Promise<string | undefined> {
  return (await git.ask('symbolic-ref', '--quiet', 'HEAD'))?.replace('refs/heads/', '');
}

export function tallyOf(names: string[]): Tally {
  const count = Math.min(names.length, MOST_ENTRIES);
  return { count, names: names.slice(0, MOST_NAMES).map(firstWords), atLeast: names.length > count || undefined };
}

/** The commits of a range, newest first, by subject. */
export async function commitsOf(git: Git, ...range: string[]): Promise<Tally> {
  const output = await git.run('rev-list', `--max-count=${MOST_ENTRIES + 1}`, '--format=>%s', ...range, '--');
  return tallyOf(output.split('\n').flatMap((line) => (line.startsWith('>') ? line.slice(1) : [])));
}

/** Cut between words, since half a secret would not be recognised as one. */
function firstWords(text: string): string {
  return text.length <= 1000 ? text : `${text.slice(0, 1000).replace(/\S*$/, '')}…`;
}
