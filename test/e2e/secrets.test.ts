import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { startFakeTelegram } from '../support/fake-telegram/index.ts';
import { hasPostgres, startPostgres } from '../support/postgres.ts';
import { tempDir } from '../support/temp.ts';
import { useFake } from '../support/use-fake.ts';

it.skipIf(!hasPostgres())('lets any replica with the same API key claim a call that holds a password', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const url = await postgres.freshUrl();
  const replica = (key) =>
    startDaemon({
      env: { COUNTERSIGN_DATABASE_URL: url, COUNTERSIGN_API_KEY: key.repeat(32) },
      settings: { rules: [{ tool: 'login', action: 'allow' }] },
    });
  const [first, second, rekeyed] = await Promise.all(['a', 'a', 'b'].map(replica));
  const call = { tool: 'login', args: { password: 'hunter2' } };
  const { id } = (await first.api('POST', '/v1/approvals', call)).body;
  expect((await rekeyed.api('POST', `/v1/approvals/${id}/claim`, call)).body.error.message).toMatch(/key .* is gone/);
  expect((await second.api('POST', `/v1/approvals/${id}/claim`, call)).status).toBe(200);
});

it('keeps no digest of a short script that holds a password, and still grants it until it changes', async () => {
  const fake = await useFake(startFakeTelegram);
  const [owner] = fake.users;
  const daemon = await startDaemon({ env: { ...fake.env, COUNTERSIGN_OWNERS: `telegram:${owner}` } });
  const script = 'DB_PASSWORD=hunter2\necho done\n';
  const cwd = tempDir({ 'job.sh': script });
  const run = (...options) =>
    daemon.cli(['run', ...options, '--', 'sh', 'job.sh'], { cwd }).exited.then(({ code }) => code);
  const first = run();
  await fake.tap(
    owner,
    await fake.until(() => fake.messages.find(({ buttons }) => buttons.length > 0)),
    'Always allow',
  );
  expect([await first, await run()]).toEqual([0, 0]);
  const stored = JSON.stringify((await daemon.api('GET', '/v1/approvals')).body);
  expect(stored).not.toContain(createHash('sha256').update(script).digest('hex'));
  writeFileSync(join(cwd, 'job.sh'), script.replace('2', '3'));
  expect(await run('--max-wait', '1s')).toBe(77);
});

it.each([
  [{}, /too few people/],
  [{ COUNTERSIGN_URL: 'https://approvals.example.com' }, /says who asks/],
])('wants to know who asks with the default key only if other machines reach it: %j', async (env, message) => {
  const rules = [{ tool: 'deploy', action: 'ask', selfApproval: false }];
  const daemon = await startDaemon({ env, settings: { owners: ['telegram:1'], rules } });
  expect((await daemon.api('POST', '/v1/approvals', { tool: 'deploy', args: {} })).body.message).toMatch(message);
});
