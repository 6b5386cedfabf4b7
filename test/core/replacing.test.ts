import { expect, test } from 'vitest';
import { CALL, withOwner } from './kit.ts';

const replaces = 'deploy-prod';

test('a request ends its agent’s open one with the same key, which nobody can then approve', async () => {
  const { ask, owner, stateOf, gate, service } = await withOwner();
  const otherAgent = service.gate({ agent: 'other', tenant: 'default' });
  const foreign = (await otherAgent.ask({ ...CALL, replaces })).asked;
  const [old, unrelated] = [await ask({ replaces }), await ask({ replaces: 'deploy-staging' })];
  const newer = await ask({ replaces });
  expect(await gate.get(old.id)).toMatchObject({ state: 'cancelled', source: 'superseded', message: /newer request/ });
  expect(await owner.answer(old)).toMatchObject({ refusal: 'approval-settled', state: 'cancelled' });
  expect([await stateOf(unrelated), await stateOf(newer), (await otherAgent.get(foreign.id)).state]).toEqual(
    Array(3).fill('pending'),
  );
});

test('of many that arrive together the last stands, even if they are identical and share a session', async () => {
  const { ask, owner, stateOf } = await withOwner();
  const asked = await Promise.all(Array.from({ length: 6 }, () => ask({ ...CALL, sessionId: 's', replaces })));
  expect(await Promise.all(asked.map(stateOf))).toEqual([...Array(5).fill('cancelled/superseded'), 'pending']);
  expect(owner.cards.at(-1)?.id).toBe(asked[5].id);
});

test('the last stands even if a large one before it takes longer to reach the store', async () => {
  const { ask, stateOf } = await withOwner();
  const asked = await Promise.all(
    [300_000, 1, 300_001, 2, 3].map((n) => ask({ args: { text: 'x'.repeat(n) }, replaces })),
  );
  expect(await Promise.all(asked.map(stateOf))).toEqual([...Array(4).fill('cancelled/superseded'), 'pending']);
});

test('a retry replaces nothing: neither itself nor the request that replaced it', async () => {
  const { ask, stateOf } = await withOwner();
  const first = { ...CALL, callId: 'one', replaces };
  await ask(first);
  expect((await ask(first)).state).toBe('pending');
  const second = await ask({ callId: 'two', replaces });
  expect((await ask(first)).source).toBe('superseded');
  expect(await stateOf(second)).toBe('pending');
});

test('it ends a queued request, and leaves an approved one to run', async () => {
  const { ask, approved, gate, stateOf } = await withOwner();
  const done = await approved({ replaces });
  await ask({ sessionId: 's' });
  const queued = await ask({ sessionId: 's', replaces });
  await ask({ replaces });
  expect(await stateOf(queued)).toBe('cancelled/superseded');
  await expect(gate.claim(done.id, CALL)).resolves.toHaveProperty('claimId');
});
