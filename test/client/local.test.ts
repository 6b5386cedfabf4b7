import { expect, it } from 'vitest';
import { defaultDataDir, desktopDataDir, findKey, findUrl } from '../../src/client/local.ts';
import { tempDir } from '../support/temp.ts';

it.each([
  [{}, 'http://127.0.0.1:8471/'],
  [{ COUNTERSIGN_URL: ' "https://cs.test/base"\n', COUNTERSIGN_PORT: '1' }, 'https://cs.test/base'],
  [{ COUNTERSIGN_URL: '', COUNTERSIGN_HOST: '0.0.0.0', COUNTERSIGN_PORT: "'9000'" }, 'http://127.0.0.1:9000/'],
  [{ COUNTERSIGN_HOST: '::' }, 'http://[::1]:8471/'],
])('finds the daemon from %j', (env, href) => {
  expect(findUrl(env).href).toBe(href);
});

it.each([
  [{ COUNTERSIGN_URL: 'localhost:8471' }, 'COUNTERSIGN_URL'],
  [{ COUNTERSIGN_PORT: 'eighty' }, 'COUNTERSIGN_PORT'],
])('names the setting that is no address in %j', (env, setting) => {
  expect(() => findUrl(env)).toThrow(setting);
});

it.each([
  [{ COUNTERSIGN_DATA_DIR: '"/srv/cs"' }, 'linux', '/srv/cs'],
  [{ HOME: '/h' }, 'linux', '/h/.local/share/countersign'],
  [{ XDG_DATA_HOME: '/x' }, 'linux', '/x/countersign'],
  [{ HOME: '/h' }, 'darwin', '/h/Library/Application Support/countersign'],
  [{ LOCALAPPDATA: '/l' }, 'win32', '/l/countersign'],
])('finds the data folder from %j on %s', (env, platform, folder) => {
  expect(defaultDataDir(env, platform)).toBe(folder);
});

it.each([
  ['http://127.0.0.1:1', 'local'],
  ['http://localhost', 'local'],
  ['http://[::1]', 'local'],
  ['https://cs.test', undefined],
  ['http://127.0.0.1.cs.test', undefined],
])("offers the local daemon's key to %s only if that is this machine", (url, key) => {
  expect(findKey({ COUNTERSIGN_DATA_DIR: tempDir({ 'api-key': 'local\n' }) }, new URL(url))).toBe(key);
});

it('prefers the key in the environment', () => {
  const env = { COUNTERSIGN_DATA_DIR: tempDir({ 'api-key': 'local' }), COUNTERSIGN_API_KEY: " 'given' " };
  expect(findKey(env, findUrl({}))).toBe('given');
});

it("takes Windows' own variables, and none of a shell's, for a program started from the desktop", () => {
  const shell = { HOME: '/home/a', XDG_DATA_HOME: '/x', COUNTERSIGN_DATA_DIR: '/y', LOCALAPPDATA: '/moved' };
  expect(desktopDataDir(shell, 'win32')).toBe('/moved/countersign');
  expect(desktopDataDir(shell, 'linux')).toBe('/home/a/.local/share/countersign');
});
