// Which .env and which countersign.yaml hold. Each is looked for in the working folder, then in the user's own.

import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Env, homeDir } from '../client/local.ts';
import { badConfig } from './mistakes.ts';

export const YAML_NAME = 'countersign.yaml';

/** The user's configuration folder. */
export function userFolder(env: Env, platform: NodeJS.Platform = process.platform): string {
  if (platform === 'win32') return join(env.APPDATA || join(homeDir(env), 'AppData', 'Roaming'), 'countersign');
  // Also on macOS, as with most commands: Application Support holds the data folder.
  return resolve(env.XDG_CONFIG_HOME || join(homeDir(env), '.config'), 'countersign');
}

/** The name of the YAML in this folder, if it has one. */
export function yamlIn(folder: string): string | undefined {
  const found = [YAML_NAME, 'countersign.yml'].filter((name) => existsSync(resolve(folder, name)));
  if (found.length > 1) throw badConfig(`both ${found.join(' and ')} are in ${folder}; keep one`);
  return found[0];
}

/** Python environments are often folders called .env. */
export function envFileIn(folder: string): string | undefined {
  const path = resolve(folder, '.env');
  return existsSync(path) && !statSync(path).isDirectory() ? path : undefined;
}
