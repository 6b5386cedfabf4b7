// What the service must start so that it is the daemon that `serve` would be in this shell.

import { delimiter, dirname, isAbsolute, resolve } from 'node:path';
import { loadDaemonConfig, variablesOf } from '../../config/daemon.ts';
import { readVariables, type Surroundings, settingsFolder } from '../../config/environment.ts';
import { badConfig } from '../../config/mistakes.ts';
import { BIN } from '../bin-path.ts';
import type { Launch, ServiceManager } from './manager.ts';

/** Variables that say where things are. Any other may be a secret, and a service's definition is no place for one. */
const PATHS = ['COUNTERSIGN_DATA_DIR', 'COUNTERSIGN_CONFIG', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'NODE_EXTRA_CA_CERTS'];
const PLAIN = ['COUNTERSIGN_HOST', 'COUNTERSIGN_PORT', 'COUNTERSIGN_URL', 'COUNTERSIGN_LOG_LEVEL'];
const PROXIES = ['HTTPS_PROXY', 'https_proxy', 'ALL_PROXY', 'all_proxy'];

export function launchFor(manager: ServiceManager, surroundings: Surroundings): Launch {
  const { cwd, env: shell } = surroundings;
  const config = loadDaemonConfig(surroundings);
  const folder = settingsFolder(surroundings);
  // Node is looked for by name, so that the service outlives an upgrade which moves it.
  const path = [dirname(process.execPath), ...(shell.PATH ?? '').split(delimiter)].filter(isAbsolute);
  const env: Launch['env'] = { PATH: [...new Set(path)].join(delimiter) };
  for (const name of [...PATHS, ...PLAIN]) {
    const value = shell[name];
    if (value) env[name] = PATHS.includes(name) ? resolve(cwd, value) : value;
  }
  if ([BIN, folder, ...Object.values(env)].some((text) => /\p{Cc}/u.test(text))) {
    throw badConfig('A folder or a variable of the service holds a line break or another control character.');
  }

  const here = readVariables(surroundings);
  const there = readVariables({ cwd: folder, env: { HOME: shell.HOME, APPDATA: shell.APPDATA, ...env } });
  const lost = [...variablesOf(config.settings), ...PROXIES].filter(
    (name) => !(name in env) && here.has(name) && here.get(name) !== there.get(name),
  );
  if (manager.setsVariables && lost.length > 0) {
    const fix = `Put ${lost.length === 1 ? 'it' : 'them'} in ${resolve(folder, '.env')}, and run this again.`;
    throw badConfig(`The service would lack ${lost.join(', ')}, which it cannot take from this shell. ${fix}`);
  }
  return { bin: BIN, folder, env };
}
