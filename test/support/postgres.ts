import { execFile, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  appendFileSync,
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';

const GIVEN_URL = process.env.COUNTERSIGN_TEST_DATABASE_URL;
const DEBIAN = '/usr/lib/postgresql';

export const NO_POSTGRES = 'There is no PostgreSQL to test on: install it, or set COUNTERSIGN_TEST_DATABASE_URL.';

function outputOf(command: string, ...args: string[]) {
  return spawnSync(command, args, { encoding: 'utf8' }).stdout?.trim() ?? '';
}

function findBinaries() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  return [
    ...(process.env.PATH ?? '').split(delimiter),
    outputOf('pg_config', '--bindir'),
    ...versions.map((version) => join(DEBIAN, version, 'bin')),
  ]
    .filter((folder) => folder && existsSync(join(folder, 'postgres')))
    .map((folder) => dirname(realpathSync(join(folder, 'postgres'))))
    .find((folder) => existsSync(join(folder, 'initdb')));
}

export function hasBinaries() {
  return findBinaries() !== undefined;
}

export function hasPostgres() {
  return Boolean(GIVEN_URL) || hasBinaries();
}

/** PostgreSQL refuses to run as root. */
export function unprivilegedUser() {
  if (process.getuid?.() !== 0) return undefined;
  return { uid: Number(outputOf('id', '-u', 'nobody')), gid: Number(outputOf('id', '-g', 'nobody')) };
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A new server of this test's own. */
export async function startServer() {
  const binaries = findBinaries();
  if (!binaries) throw new Error(NO_POSTGRES);
  const cwd = mkdtempSync(join(tmpdir(), 'countersign-postgres-'));
  const user = unprivilegedUser();
  if (user) chownSync(cwd, user.uid, user.gid);
  const password = randomBytes(12).toString('hex');
  writeFileSync(join(cwd, 'password'), password, { mode: 0o644 });
  const options = { cwd, env: { LC_ALL: 'C' }, ...user };
  const setup = '-D data -U countersign --pwfile password -A scram-sha-256 -E UTF8 --no-sync';
  await promisify(execFile)(join(binaries, 'initdb'), setup.split(' '), options);

  const port = await freePort();
  const url = `postgres://countersign:${password}@127.0.0.1:${port}/postgres`;
  const run = (program: string, ...args: string[]) => promisify(execFile)(join(binaries, program), args, options);
  let data = 'data';
  let copies = 0;
  let kill = await launch(binaries, data, port, options);
  async function restart(from = data) {
    await kill();
    data = from;
    kill = await launch(binaries, data, port, options);
  }
  return {
    url,
    folder: cwd,
    /** Runs one of PostgreSQL's programs in its folder. */
    run,
    /** As after a crash. */
    restart: () => restart(),
    /** Makes a copy that gets nothing more. Starting or promoting it kills the server, and takes its address. */
    async copy() {
      const copy = `copy-${++copies}`;
      await run('pg_basebackup', '-d', url, '-D', copy, '-c', 'fast', '-N');
      // Recovery would first sync every file.
      appendFileSync(join(cwd, copy, 'postgresql.auto.conf'), 'fsync = off\n');
      return {
        /** As a snapshot of the disk is started: on the same timeline. */
        start: () => restart(copy),
        async promote() {
          writeFileSync(join(cwd, copy, 'recovery.signal'), '');
          appendFileSync(join(cwd, copy, 'postgresql.auto.conf'), "restore_command = 'exit 1'\n");
          await restart(copy);
        },
      };
    },
    async stop() {
      await kill();
      rmSync(cwd, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** Resolves, once it is ready, to the function that kills it. */
async function launch(binaries: string, data: string, port: number, options: object) {
  const server = spawn(join(binaries, 'postgres'), ['-D', data, '-h', '127.0.0.1', '-p', `${port}`, '-k', ''], {
    ...options,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(server, 'exit');
  // An immediate shutdown: the data is thrown away.
  const quit = () => server.kill('SIGQUIT');
  process.once('exit', quit);
  await new Promise<void>((resolve, reject) => {
    let log = '';
    server.stderr.on('data', (text) => {
      log = (log + text).slice(-4000);
      if (log.includes('ready to accept connections')) resolve();
    });
    exited.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
  });
  return async () => {
    process.off('exit', quit);
    quit();
    await exited;
  };
}

/** Runs one statement on a connection of its own. */
export async function queryPostgres(url: string, sql: string) {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  try {
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

/**
 * The server in `COUNTERSIGN_TEST_DATABASE_URL`, or a new one on loopback with PostgreSQL's default settings.
 * It needs no test runner.
 */
export async function startPostgres() {
  const server = GIVEN_URL ? undefined : await startServer();
  const serverUrl = server?.url ?? GIVEN_URL ?? '';
  const schemas: string[] = [];
  return {
    /** A `COUNTERSIGN_DATABASE_URL` for an empty schema. Its connections carry the schema as their application name. */
    async freshUrl() {
      const schema = `test_${randomBytes(6).toString('hex')}`;
      await queryPostgres(serverUrl, `create schema ${schema}`);
      schemas.push(schema);
      const url = new URL(serverUrl);
      url.searchParams.set('options', `-c search_path=${schema}`);
      url.searchParams.set('application_name', schema);
      return url.href;
    },
    async stop() {
      if (server) await server.stop();
      else if (schemas.length > 0) await queryPostgres(serverUrl, `drop schema ${schemas.join(', ')} cascade`);
    },
  };
}

/** Vitest's global set-up: a run that skips PostgreSQL says so, first and last. In CI nothing is skipped. */
export function setup() {
  if (process.env.CI || hasPostgres()) return undefined;
  const warn = () => console.warn(`\n${NO_POSTGRES} Its tests are SKIPPED.\n`);
  warn();
  return warn;
}
