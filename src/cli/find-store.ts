import { readVariables } from '../config/environment.ts';
import { findOwnFiles } from '../config/own-files.ts';
import type { StoreLocation } from '../store/index.ts';

/** The store that `serve` would use here. The rest of its configuration, tokens and keys included, is not needed. */
export function findStore(): StoreLocation {
  const surroundings = { cwd: process.cwd(), env: process.env };
  const variables = readVariables(surroundings);
  const { dataDir } = findOwnFiles(surroundings, variables, undefined);
  return { dataDir, databaseUrl: variables.get('COUNTERSIGN_DATABASE_URL') };
}
