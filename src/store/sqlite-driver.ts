// better-sqlite3 13 ships its binaries, so it needs no compiler and no install script, but it crashes Node 20.
// Both majors are optional dependencies, and npm leaves out the one that this Node cannot run.

import { createRequire } from 'node:module';
import type Driver from 'better-sqlite3';
import { CountersignError, messageOf } from '../base/errors.ts';

const IS_PREBUILT = Number.parseInt(process.versions.node, 10) >= 22;
const PACKAGE = IS_PREBUILT ? 'better-sqlite3-13' : 'better-sqlite3';

function causeAndCure(error: unknown): string {
  const message = messageOf(error);
  const orUpgrade = IS_PREBUILT ? '' : ' Or install it under Node 22 or later, where nothing is built.';
  if ((error as NodeJS.ErrnoException).code === 'MODULE_NOT_FOUND') {
    const needs = IS_PREBUILT ? '' : ' On this Node its build needs python3, make and a C++ compiler.';
    const cure = 'Install countersign again under this Node, without --omit=optional.';
    return `it is not installed for Node ${process.version}. ${cure}${needs}${orUpgrade}`;
  }
  const rebuild = `Run \`npm rebuild ${PACKAGE} --ignore-scripts=false\` where countersign is installed.${orUpgrade}`;
  if (/NODE_MODULE_VERSION|did not self-register/.test(message)) return `it was built for another Node. ${rebuild}`;
  if (message.includes('bindings file')) return `it was never built, as when install scripts are blocked. ${rebuild}`;
  return `${message.split('\n', 1)[0]}. ${rebuild}`;
}

function load(): typeof Driver {
  try {
    const driver: typeof Driver = createRequire(import.meta.url)(PACKAGE);
    // The binary is loaded with the first database.
    new driver(':memory:').close();
    return driver;
  } catch (error) {
    throw new CountersignError('bad-config', `The SQLite driver cannot be loaded: ${causeAndCure(error)}`);
  }
}

export const Sqlite: typeof Driver = load();
export type SqliteDatabase = Driver.Database;
export type SqliteStatement = Driver.Statement;
