import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { PLATFORM_VARIABLES } from '../adapters/platforms.ts';
import { cleanSetting, type Env } from '../client/local.ts';
import { badConfig } from './mistakes.ts';

const OUR_LINE = new RegExp(
  String.raw`^\s*(?:export |set |\$env:)?(COUNTERSIGN_[A-Z_]+|${PLATFORM_VARIABLES.join('|')})\b`,
);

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
function readEnvFile(path: string): Record<string, string> {
  // Python environments are often called .env.
  if (existsSync(path) && statSync(path).isDirectory()) return {};
  const text = readText(path) ?? '';
  const values = parse(text);
  for (const [index, line] of text.split('\n').entries()) {
    const name = OUR_LINE.exec(line)?.[1];
    if (name && !(name in values)) throw badConfig(`.env, line ${index + 1}: write it as ${name}=value`);
  }
  return values;
}

/** The environment over `.env`. An empty value counts as unset. */
export function readVariables({ cwd, env }: Surroundings): Variables {
  const entries = [...Object.entries(readEnvFile(join(cwd, '.env'))), ...Object.entries(env)];
  const variables: Variables = new Map();
  for (const [name, written] of entries) {
    const value = cleanSetting(written);
    if (value) variables.set(name, value);
  }
  return variables;
}
