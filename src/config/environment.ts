import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parse } from 'dotenv';
import { PLATFORM_VARIABLES } from '../adapters/platforms.ts';
import { cleanSetting, type Env } from '../client/local.ts';
import { envFileIn, userFolder, yamlIn } from './locations.ts';
import { badConfig } from './mistakes.ts';

const OUR_LINE = new RegExp(
  String.raw`^\s*(?:export |set |\$env:)?(COUNTERSIGN_[A-Z_]+|${PLATFORM_VARIABLES.join('|')})\b`,
);

/** In a `.env`, these start from its own folder. */
const PATH_VARIABLES = ['COUNTERSIGN_DATA_DIR', 'COUNTERSIGN_CONFIG'];

/** Where the daemon was started. */
export interface Surroundings {
  cwd: string;
  env: Env;
}

/** The variables that have a value, cleaned. */
export type Variables = Map<string, string>;

/** The file's text, or undefined if there is no such file. */
export function readText(path: string): string | undefined {
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return undefined;
    const fix = code === 'EISDIR' ? 'it is a folder, and must be a file' : 'check its path and permissions';
    throw badConfig(`${path} cannot be read (${code}); ${fix}`);
  }
  if (text.includes('\0')) throw badConfig(`${path} is not UTF-8 text; save it as UTF-8`);
  // The YAML parser takes a bare CR for text, so that one comment would swallow the file.
  return text.replace(/\r(?!\n)/g, '\n');
}

/** dotenv skips a line that it cannot read, which would leave one of our settings silently unset. */
export function readEnvFile(path: string): Record<string, string> {
  const text = readText(path) ?? '';
  const values = parse(text);
  for (const [index, line] of text.split('\n').entries()) {
    const name = OUR_LINE.exec(line)?.[1];
    if (name && !(name in values)) throw badConfig(`${path}, line ${index + 1}: write it as ${name}=value`);
  }
  for (const name of PATH_VARIABLES) {
    const value = cleanSetting(values[name]);
    if (value) values[name] = resolve(dirname(path), value);
  }
  return values;
}

/** Most projects have a `.env` for themselves, which must not hide the user's settings. */
function isOurs(envFile: string | undefined): boolean {
  const lines = envFile === undefined ? [] : (readText(envFile)?.split('\n') ?? []);
  return lines.some((line) => OUR_LINE.test(line));
}

/** The `.env` that holds our variables or, if none does yet, where they go. */
export function envFileOf({ cwd, env }: Surroundings): string {
  const local = envFileIn(cwd);
  const users = join(userFolder(env), '.env');
  if (local && isOurs(local)) return local;
  if (existsSync(users)) return users;
  return local ?? (yamlIn(cwd) && !existsSync(join(cwd, '.env')) ? resolve(cwd, '.env') : users);
}

/** The working folder if it holds settings of ours, and else the user's. */
export function settingsFolder({ cwd, env }: Surroundings): string {
  return yamlIn(cwd) || isOurs(envFileIn(cwd)) ? resolve(cwd) : userFolder(env);
}

/** The environment over `.env`. An empty value counts as unset. */
export function readVariables(surroundings: Surroundings): Variables {
  const files = new Set([envFileIn(surroundings.cwd) ?? [], envFileOf(surroundings)].flat());
  return cleanVariables([...[...files].map(readEnvFile), surroundings.env]);
}

/** A later source wins. */
export function cleanVariables(sources: Env[]): Variables {
  const variables: Variables = new Map();
  for (const [name, written] of sources.flatMap((source) => Object.entries(source))) {
    const value = cleanSetting(written);
    if (value) variables.set(name, value);
  }
  return variables;
}
