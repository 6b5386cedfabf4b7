import { describe, expect, test } from 'vitest';
import { ANA, CALL, GROUP, hand, IN_GROUP, OWNER, refusal, setUp, withOwner } from '../core/kit.ts';

const DEPLOYERS = {
  rules: [
    { name: 'production', tool: 'deploy', action: 'ask' as const, approvers: ['telegram:2001', 'telegram:1001'] },
  ],
};
const TURN = { ...CALL, chat: GROUP, origin: hand(ANA, OWNER) };

describe('where no configured rule matches', () => {
  test("the asker's own rule and canAnswer decide, and no grant is offered", async () => {
    const { cs, attend, audit } = await setUp({ owners: [] });
    const ana = await attend(ANA, IN_GROUP);
    const outcome = cs.approvals.request({ ...TURN, rule: 'mine', canAnswer: (who) => who.userId === ANA.userId });
    const card = await ana.next();
    await ana.answer(card);
    expect(card).toMatchObject({ rule: 'mine', options: ['approve', 'deny'] });
    expect(await outcome).toEqual({ approvalId: card.id, approved: true, by: ANA });
    expect((await audit()).at(-1)).toMatchObject({ rule: 'mine' });
  });

  test('ownerOnly keeps it out of the group', async () => {
    const { cs, attend } = await setUp();
    await attend(OWNER, IN_GROUP);
    expect(await cs.approvals.request({ ...TURN, canAnswer: () => true, ownerOnly: true })).toMatchObject({
      source: 'absent',
    });
  });

  test('canAnswer is asked again at the claim', async () => {
    const { cs, owner } = await withOwner();
    let trusted = true;
    const outcome = cs.approvals.request({ ...CALL, canAnswer: () => trusted });
    await owner.answer(await owner.next());
    trusted = false;
    await expect(cs.leases.claim((await outcome).approvalId, CALL)).rejects.toThrow('may no longer approve');
  });

  test('a request that brings no rule of its own is like any other, grants included', async () => {
    const { cs, owner } = await withOwner();
    void cs.approvals.request(CALL);
    await owner.answer(await owner.next(), 'allow-hour');
    expect(await cs.approvals.request(CALL)).toMatchObject({ approved: true, by: OWNER });
  });
});

describe('a configured rule', () => {
  test.each([{}, { rule: 'mine' }])('is asked where it says, for a request with %j', async (own) => {
    const { cs, attend } = await setUp(DEPLOYERS);
    const ana = await attend(ANA, IN_GROUP);
    void cs.approvals.request({ ...TURN, ...own });
    expect(await ana.next()).toMatchObject({ rule: 'production' });
  });

  test("holds against the asker's canAnswer even if it is about only a part of the call", async () => {
    const { cs, service, attend } = await setUp();
    const { policy } = service.engine;
    const { decide } = policy;
    policy.decide = (call) => ({ ...decide(call), matched: [{ match: 'any', content: 'any' }] });
    await attend(ANA);
    const outcome = await cs.approvals.request({ ...TURN, origin: hand(ANA), canAnswer: () => true });
    expect(outcome).toMatchObject({ source: 'ineligible' });
  });

  test('is narrowed to its owners by ownerOnly', async () => {
    const { cs, attend, owner } = await withOwner(DEPLOYERS);
    const ana = await attend(ANA, { selfId: undefined });
    void cs.approvals.request({ ...TURN, ownerOnly: true });
    expect(await ana.answer(await owner.next())).toMatchObject(refusal('forbidden'));
  });
});

test('the list holds what is pushed and unsettled, oldest first, for all sessions or one', async () => {
  const { cs, ask, approved } = await withOwner({ limits: { cards: 500 } });
  await approved();
  const asked = await Promise.all(Array.from({ length: 205 }, (_, n) => ask({ sessionId: `s${n}` })));
  expect((await cs.approvals.list()).map(({ id }) => id)).toEqual(asked.map(({ id }) => id));
  expect(await cs.approvals.list({ sessionId: 's7' })).toMatchObject([{ id: asked[7].id }]);
});

test('nothing is remembered of a canAnswer once its request is over', async () => {
  const { cs, service, owner } = await withOwner();
  const deploy = cs.guard('deploy', () => 1, { canAnswer: () => true });
  for (const decision of ['approve', 'deny'] as const) {
    const result = deploy({ decision }).catch(() => 0);
    await owner.answer(await owner.next(), decision);
    await result;
  }
  await deploy({ decision: 'deny' }).catch(() => 0);
  expect(service.engine.context.narrowers.size).toBe(0);
});
