import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { backupSqlite } from '../../src/store/sqlite.ts';
import { tempDir } from '../support/temp.ts';
import { CALL, failure, HOUR, withOwner } from './kit.ts';

function copyOf({ dataDir, clock }) {
  const copy = tempDir();
  backupSqlite(dataDir, join(copy, 'countersign.db'));
  return { dataDir: copy, clock };
}

test('a call that ran after a backup cannot be claimed again from it', async () => {
  const original = await withOwner();
  const asked = await original.approved();
  const copy = copyOf(original);
  expect(await original.gate.claim(asked.id, CALL)).toHaveProperty('claimId');

  const restored = await withOwner({}, copy);
  await expect(restored.gate.claim(asked.id, CALL)).rejects.toMatchObject(failure('lease-inactive'));
  expect(await restored.outcomeOf(asked)).toBe('unknown');
});

test('a call that was running at the backup cannot be claimed again under its own claim id', async () => {
  const original = await withOwner();
  const asked = await original.approved();
  const claim = { ...CALL, claimId: 'first-attempt' };
  await original.gate.claim(asked.id, claim);
  const restored = await withOwner({}, copyOf(original));
  await expect(restored.gate.claim(asked.id, claim)).rejects.toMatchObject(failure('lease-inactive'));
});

test("a backup's open request can be answered, and that approval outlives the next restart", async () => {
  const original = await withOwner();
  const asked = await original.ask(CALL);
  const copy = copyOf(original);

  const restored = await withOwner({}, copy);
  expect(await restored.owner.answer(asked)).toEqual({ ok: true });
  await restored.cs.close();
  expect(await (await withOwner({}, copy)).gate.claim(asked.id, CALL)).toHaveProperty('claimId');
});

test('a plain copy of the file is told by the note beside it, and a moved folder is not taken for one', async () => {
  const first = await withOwner();
  const [asked, open] = [await first.approved(), await first.ask(CALL)];
  await first.cs.close();
  const [dataDir, copy] = [tempDir(), join(tempDir(), 'copy.db')];
  cpSync(first.dataDir, dataDir, { recursive: true });
  cpSync(join(dataDir, 'countersign.db'), copy);
  const place = { dataDir, clock: first.clock };
  const moved = await withOwner({}, place);
  expect(await moved.gate.claim(asked.id, CALL)).toHaveProperty('claimId');
  await moved.cs.close();

  cpSync(copy, join(dataDir, 'countersign.db'));
  const restored = await withOwner({}, place);
  await expect(restored.gate.claim(asked.id, CALL)).rejects.toMatchObject(failure('lease-inactive'));
  expect(await restored.owner.answer(open)).toEqual({ ok: true });
  await restored.cs.close();
  expect(await (await withOwner({}, place)).gate.claim(open.id, CALL)).toHaveProperty('claimId');
});

test("a backup's lapsed lease is not said never to have run, and its counted standing leases end", async () => {
  const original = await withOwner();
  const asked = await original.approved();
  const scope = { tenant: 'default', agent: 'default' };
  const issue = (uses?: number) =>
    original.service.engine.standingLeases.issue(scope, { capability: 'read', grantee: 'default', uses });
  const leases = [await issue(1), await issue()];
  const copy = copyOf(original);
  original.clock.skip(HOUR);

  const { outcomeOf, service } = await withOwner({}, copy);
  expect(await outcomeOf(asked)).toBe('unknown');
  const now = await Promise.all(leases.map(({ id }) => service.engine.standingLeases.get(scope, id)));
  expect(now).toMatchObject([{ status: 'revoked' }, { status: 'active' }]);
});
