// The commands' side of serve/control.ts.

import type { Env } from '../client/local.ts';
import { Transport } from '../client/transport.ts';

export const CONTROL_PATH = '/daemon/settings';

/** The settings that a daemon has. */
export interface Loaded {
  configFile?: string;
  /** Why a reload left the old ones in place. */
  problem?: string;
}

/** Undefined if no daemon answers, or it does not take our key. */
export async function askDaemon(env: Env, what: 'settings' | 'reload'): Promise<Loaded | undefined> {
  const transport = new Transport({ env });
  return transport
    .json<Loaded>({ method: what === 'reload' ? 'POST' : 'GET', path: CONTROL_PATH })
    .catch(() => undefined)
    .finally(() => transport.close());
}

/** Has a running daemon reload, and says whether the rules in this file now hold. */
export async function loadRules(env: Env, file: string): Promise<string | undefined> {
  const loaded = await askDaemon(env, 'reload');
  if (loaded?.problem) return `The running daemon keeps its old rules: ${loaded.problem}`;
  if (loaded?.configFile === file) return 'The running daemon has loaded them.';
  return loaded && `The running daemon reads ${loaded.configFile ?? 'no rules'}, not this file. Restart it here.`;
}
