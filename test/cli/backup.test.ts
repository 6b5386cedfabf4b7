import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { freshSqlite, open } from '../store/databases.ts';
import { startCli, startDaemon } from '../support/daemon.ts';
import { tempDir } from '../support/temp.ts';

const backup = (env: object, file: string) => startCli(['backup', file], { env }).exited;

it('copies a store under load into one private file that a daemon can start from', async () => {
  const settings = { rules: [{ tool: 'ls', action: 'allow' }] };
  const daemon = await startDaemon({ settings });
  const ask = async () => (await daemon.api('POST', '/v1/approvals', { tool: 'ls', args: {} })).body;
  const { id } = await ask();
  const restored = tempDir();
  const file = join(restored, 'countersign.db');
  const copying = startCli(['backup', file], { env: { COUNTERSIGN_DATA_DIR: daemon.dataDir } });
  while (copying.child.exitCode === null) expect((await ask()).state).toBe('approved');
  expect(await copying.exited).toMatchObject({ code: 0, stdout: expect.stringContaining(file) });
  expect(readdirSync(restored)).toEqual(['countersign.db']);
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o777).toBe(0o600);

  const env = { COUNTERSIGN_DATA_DIR: restored };
  expect((await startCli(['audit', 'verify'], { env }).exited).code).toBe(0);
  const second = await startDaemon({ env: { ...env, COUNTERSIGN_API_KEY: daemon.key }, settings });
  expect((await second.api('GET', `/v1/approvals/${id}`)).body.state).toBe('approved');
});

it('names the key that the copy needs and lacks', async () => {
  const { api, dataDir } = await startDaemon({ settings: { rules: [{ tool: 'login', action: 'allow' }] } });
  const told = async () => (await backup({ COUNTERSIGN_DATA_DIR: dataDir }, join(tempDir(), 'copy.db'))).stdout;
  expect(await told()).not.toContain('countersign.key');
  await api('POST', '/v1/approvals', { tool: 'login', args: { password: 'hunter2' } });
  expect(await told()).toContain(join(dataDir, 'countersign.key'));
});

it('never overwrites, and says when the folder is missing', async () => {
  const place = await freshSqlite();
  await (await open(place)).close();
  const file = join(tempDir(), 'old.db');
  writeFileSync(file, 'older');
  expect(await backup(place.env, file)).toMatchObject({ code: 64, stderr: expect.stringContaining('already exists') });
  expect(readFileSync(file, 'utf8')).toBe('older');
  const lost = await backup(place.env, join(tempDir(), 'no', 'new.db'));
  expect(lost).toMatchObject({ code: 64, stderr: expect.stringContaining('does not exist') });
});

it('leaves no file when there is no store, or it cannot be read', async () => {
  const { dataDir, env } = await freshSqlite();
  const file = join(tempDir(), 'new.db');
  expect(await backup(env, file)).toMatchObject({ code: 78, stderr: expect.stringContaining('no store') });
  const spoilt = tempDir();
  writeFileSync(join(spoilt, 'countersign.db'), 'These are not the pages of a database. '.repeat(9));
  const failed = await backup({ COUNTERSIGN_DATA_DIR: spoilt }, file);
  expect(failed).toMatchObject({ code: 70, stderr: expect.stringContaining('No backup was made') });
  expect([existsSync(dataDir), existsSync(file)]).toEqual([false, false]);
});

it('points to pg_dump for PostgreSQL, without the password', async () => {
  const env = { COUNTERSIGN_DATABASE_URL: `postgres://countersign:${'pass'}word@127.0.0.1/countersign` };
  const { code, stderr } = await backup(env, 'new.db');
  expect([code, stderr.includes('pg_dump'), stderr.includes('password')]).toEqual([64, true, false]);
});
