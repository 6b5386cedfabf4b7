import { describe, expect, test } from 'vitest';
import { ANA, OWNER, withOwner } from './kit.ts';

const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
const TWO_OWNERS = ['telegram:1001', 'telegram:2001'];
const PLAIN = { tool: 'deploy', args: { env: 'prod' } };
const MASKED = { tool: 'deploy', args: { env: 'prod', token: TOKEN } };

/** Queues the call behind another, reloads, and gives it its turn. */
async function queuedOverReload(call, before, after) {
  const world = await withOwner({ owners: TWO_OWNERS, rules: before });
  const ana = await world.attend(ANA);
  const first = await world.ask({ tool: 'other', sessionId: 's' });
  const queued = await world.ask({ ...call, sessionId: 's' });
  world.reload({ owners: TWO_OWNERS, rules: after });
  await world.gate.cancel(first.id);
  return { ...world, ana, queued };
}

describe.each([
  ['plain', PLAIN],
  ['masked', MASKED],
])('a %s call that reaches the front of its queue', (_, call) => {
  test.each([
    ['its own rule', [{ args: { env: 'prod' }, action: 'ask' }], { args: { env: 'prod' } }],
    ['a new rule about its tool', [], { tool: 'deploy' }],
  ])('needs the quorum that %s has today', async (_, before, match) => {
    const { owner, ana, queued, stateOf, gate } = await queuedOverReload(call, before, [
      { ...match, action: 'ask', quorum: 2 },
    ]);
    expect(owner.cards.at(-1)).toMatchObject({ id: queued.id, quorum: 2, options: ['approve', 'deny'] });
    await owner.answer(queued);
    expect(await stateOf(queued)).toBe('pending');
    await ana.answer(queued);
    expect(await gate.claim(queued.id, call)).toHaveProperty('claimId');
  });

  test('is still asked if a rule now allows it', async () => {
    const { owner, queued } = await queuedOverReload(call, [], [{ tool: 'deploy', action: 'allow' }]);
    expect(owner.cards.at(-1)).toMatchObject({ id: queued.id, state: 'pending' });
  });
});

test('a queued call is never denied by the words of its own mask', async () => {
  const rules = [{ args: { token: '*secret*' }, action: 'deny' }];
  const { owner, queued, gate } = await queuedOverReload(MASKED, rules, rules);
  expect(JSON.stringify(queued.facts)).toMatch(/secret/);
  await owner.answer(queued);
  expect(await gate.claim(queued.id, MASKED)).toHaveProperty('claimId');
});

test('a masked call that slipped past a new rule about its arguments cannot be claimed on one tap', async () => {
  const stricter = [{ args: { env: 'prod' }, action: 'ask', quorum: 2 }];
  const { owner, queued, gate } = await queuedOverReload(MASKED, [], stricter);
  await owner.answer(queued);
  await expect(gate.claim(queued.id, MASKED)).rejects.toThrow('its rule now needs other approvals');
});

test('a repeated claim says that it is one', async () => {
  const { ask, owner, gate } = await withOwner({ rules: [{ tool: 'read', action: 'allow' }] });
  const asked = await ask(PLAIN);
  await owner.answer(asked);
  const claim = async () => (await gate.claim(asked.id, { ...PLAIN, claimId: 'job' })).repeated;
  const read = { tool: 'read', args: {}, callId: 'c', claim: { claimId: 'job' } };
  const askAndClaim = async () => (await gate.ask(read)).asked.claimed.repeated;
  expect([await claim(), await claim()]).toEqual([undefined, true]);
  expect([await askAndClaim(), await askAndClaim()]).toEqual([undefined, true]);
});

test.each([
  ['absent', (world) => world.owner.attendance.leave().then(() => world.ask())],
  ['ineligible', (world) => world.ask({ origin: { kind: 'autonomous', participants: [OWNER] } })],
])('a refusal as %s tells the model to leave it alone', async (source, refuse) => {
  expect(await refuse(await withOwner())).toMatchObject({
    source,
    message: expect.stringContaining('do not try to achieve the same in another way'),
  });
});
