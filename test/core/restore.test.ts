import { join } from 'node:path';
import { expect, test } from 'vitest';
import { backupSqlite } from '../../src/store/sqlite.ts';
import { tempDir } from '../support/temp.ts';
import { CALL, failure, withOwner } from './kit.ts';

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
