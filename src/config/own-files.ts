import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { defaultDataDir, keyFile } from '../client/local.ts';
import type { Surroundings, Variables } from './environment.ts';
import { envFileIn, userFolder } from './locations.ts';

/** Where the daemon keeps its data, and which of its files no call may change without a tap. */
export function findOwnFiles(
  { cwd, env }: Surroundings,
  variables: Variables,
  configFile: string | undefined,
): { dataDir: string; protectedPaths: string[] } {
  const dataDir = resolve(cwd, variables.get('COUNTERSIGN_DATA_DIR') ?? defaultDataDir(env));
  // A chosen data folder may be one where other work is done too. The policy knows the database by its name.
  const data = basename(dataDir) === 'countersign' && dataDir !== resolve(cwd) ? dataDir : keyFile(dataDir);
  const envFile = join(resolve(cwd), '.env');
  // A folder of that name is a Python environment.
  const isFolder = existsSync(envFile) && !envFileIn(cwd);
  return {
    dataDir,
    protectedPaths: [data, ...(isFolder ? [] : [envFile]), userFolder(env), ...(configFile ? [configFile] : [])],
  };
}
