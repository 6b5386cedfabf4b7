import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CountersignError, messageOf } from '../base/errors.ts';

export type Env = Record<string, string | undefined>;

export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_PORT = 8471;

/** A setting without the spaces and quotes that pasting leaves around it. An empty one counts as unset. */
export function cleanSetting(value: string | undefined): string | undefined {
  const bare = value?.trim().replace(/^(["'])(.*)\1$/s, '$2');
  return bare?.trim() || undefined;
}

export function homeDir(env: Env): string {
  // Not imported, since a hook pays for every module that it loads.
  return (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || process.getBuiltinModule('node:os').homedir();
}

/** `COUNTERSIGN_DATA_DIR`, else countersign's folder among the user's application data. */
export function defaultDataDir(env: Env, platform: NodeJS.Platform = process.platform): string {
  const chosen = cleanSetting(env.COUNTERSIGN_DATA_DIR);
  if (chosen) return resolve(chosen);
  if (platform === 'darwin') return join(homeDir(env), 'Library', 'Application Support', 'countersign');
  if (platform === 'win32') return join(env.LOCALAPPDATA || join(homeDir(env), 'AppData', 'Local'), 'countersign');
  return join(env.XDG_DATA_HOME || join(homeDir(env), '.local', 'share'), 'countersign');
}

/** The data folder of a program that this user starts from the desktop, where no variable of a shell is set. */
export function desktopDataDir({ HOME, USERPROFILE, LOCALAPPDATA }: Env, platform?: NodeJS.Platform): string {
  return defaultDataDir({ HOME, USERPROFILE, LOCALAPPDATA }, platform);
}

/** Where the daemon keeps the key that it made for the agent `default`. */
export function keyFile(dataDir: string): string {
  return join(dataDir, 'api-key');
}

/** The daemon's address: `COUNTERSIGN_URL`, else the host and port that a daemon in this environment listens on. */
export function findUrl(env: Env): URL {
  const url = cleanSetting(env.COUNTERSIGN_URL);
  if (url) return parseUrl(url, 'COUNTERSIGN_URL');
  const listening = cleanSetting(env.COUNTERSIGN_HOST) ?? DEFAULT_HOST;
  const host = listening === '0.0.0.0' ? DEFAULT_HOST : listening === '::' ? '::1' : listening;
  const port = cleanSetting(env.COUNTERSIGN_PORT) ?? DEFAULT_PORT;
  const bracketed = host.includes(':') && !host.startsWith('[') ? `[${host}]` : host;
  return parseUrl(`http://${bracketed}:${port}`, 'COUNTERSIGN_HOST with COUNTERSIGN_PORT');
}

export function parseUrl(text: string, setting: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new CountersignError(
    'bad-config',
    `${setting} is not the address of a daemon. Write one such as http://${DEFAULT_HOST}:${DEFAULT_PORT}.`,
  );
}

/** The key to send to `url`: `COUNTERSIGN_API_KEY`, else the local daemon's own, which never leaves this machine. */
export function findKey(env: Env, url: URL): string | undefined {
  const key = cleanSetting(env.COUNTERSIGN_API_KEY);
  if (key || !isLoopback(url)) return key;
  return readKey(keyFile(defaultDataDir(env)));
}

/** The key in a file, or undefined if there is no such file. */
export function readKey(file: string): string | undefined {
  try {
    return cleanSetting(readFileSync(file, 'utf8'));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new CountersignError('bad-config', `Cannot read the key (${messageOf(error)}). Set COUNTERSIGN_API_KEY.`);
  }
}

export function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || /^127(\.\d+){3}$/.test(hostname);
}
