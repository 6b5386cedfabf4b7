// Each system has its own way to start a program at login. A manager describes one; it runs nothing itself.

import type { Env } from '../../client/local.ts';

/** A service's stdout goes to a log, and whoever could read a pairing code there could become an owner. */
export const SERVE = ['serve', '--no-pairing'];

/** What the service starts. It holds no secret. */
export interface Launch {
  /** The command's own file, which Node runs. */
  bin: string;
  folder: string;
  env: Record<string, string>;
}

export interface ServiceManager {
  /** What people call the thing that is installed. */
  title: string;
  /** Whether its definition can set variables. If not, the service has those of the login. */
  setsVariables: boolean;
  file(env: Env): string;
  definition(launch: Launch, env: Env): Buffer;
  /** Succeeds if the manager can be used in this session. */
  probe: string[];
  /** Has it start at each login. */
  enable(file: string): string[][];
  /** Starts it now. */
  start(file: string): string[][];
  /** Stops it now. It may fail if it was not running. */
  stop: string[];
  /** Undoes `enable`. */
  disable: string[][];
  /** Where its output can be read. */
  log(env: Env): string;
}

export function escapeXml(text: string): string {
  return text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);
}
