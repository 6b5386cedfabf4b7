import { describe, expect, test } from 'vitest';
import { ANA, AUTONOMOUS, BO, CALL, failure, GROUP, hand, IN_GROUP, OWNER, setUp, withOwner } from './kit.ts';

describe('who may be asked', () => {
  test('a request with no origin is a hand turn of the owners', async () => {
    const { ask, owner } = await withOwner();
    await ask();
    expect(owner.cards).toMatchObject([{ origin: hand(OWNER), target: 'tool', state: 'pending' }]);
  });

  test("an autonomous turn is ineligible, even on an owner's authority, reaches no surface and is audited", async () => {
    const { ask, owner, audit } = await withOwner();
    const asked = await ask({ origin: AUTONOMOUS });
    expect(asked).toMatchObject({
      state: 'denied',
      source: 'ineligible',
      message: expect.stringContaining('autonomous'),
    });
    expect(owner.cards).toEqual([]);
    expect(await audit(asked.id)).toMatchObject([{ event: 'requested' }, { event: 'settled', source: 'ineligible' }]);
  });

  test.each([
    ['approvers', hand(ANA), 'denied/ineligible'],
    ['approvers', hand(), 'denied/ineligible'],
    ['approvers', hand(ANA, OWNER), 'pending'],
    ['anyone', hand(ANA), 'pending'],
    ['anyone', AUTONOMOUS, 'denied/ineligible'],
    ['unattended', AUTONOMOUS, 'pending'],
  ] as const)('askFrom %s, in the turn %j: %s', async (askFrom, origin, expected) => {
    const { verdictOn } = await withOwner({ rules: [{ tool: 'deploy', action: 'ask', askFrom }] });
    expect(await verdictOn({ origin })).toBe(expected);
  });

  test('askFrom lets nobody else answer, and needs someone present', async () => {
    const { attend, verdictOn } = await setUp({ rules: [{ tool: 'deploy', action: 'ask', askFrom: 'unattended' }] });
    await attend(ANA);
    expect(await verdictOn({ origin: hand(ANA) })).toBe('expired/absent');
  });

  test("an unattended job from no chat goes to its rule's approvers in the rule's chat", async () => {
    const { attend, ask } = await setUp({
      rules: [
        {
          tool: 'deploy',
          action: 'ask',
          askFrom: 'unattended',
          approvers: ['telegram:2002'],
          chat: 'telegram:-100200',
        },
      ],
    });
    const bo = await attend(BO, IN_GROUP);
    const asked = await ask({ origin: { kind: 'autonomous', participants: [] } });
    expect(await bo.answer(asked)).toEqual({ ok: true });
    expect(bo.cards).toMatchObject([{ chat: GROUP }]);
  });

  test("a members' approval with no chat is ineligible", async () => {
    const { ask } = await withOwner({ rules: [{ tool: 'deploy', action: 'ask', approvers: 'participants' }] });
    expect(await ask()).toMatchObject({ source: 'ineligible', message: expect.stringContaining('chat') });
  });

  test('with no owner, every request is denied with that reason', async () => {
    const { ask } = await setUp({ owners: [] });
    expect(await ask()).toMatchObject({ source: 'ineligible', message: expect.stringContaining('no owner') });
  });

  test('with nobody present, a request expires at once', async () => {
    const { verdictOn } = await setUp();
    expect(await verdictOn()).toBe('expired/absent');
  });

  test('a chat without an origin is refused before anything is stored', async () => {
    const { ask, audit } = await withOwner();
    await expect(ask({ chat: GROUP })).rejects.toMatchObject(failure('bad-request'));
    expect(await audit()).toEqual([]);
  });
});

describe('the first test that applies decides', () => {
  test('shutdown, an ended turn, a pause, a rule, then eligibility', async () => {
    const { cs, reload } = await setUp({ rules: [{ tool: 'deploy', action: 'deny' }] });
    const request = { ...CALL, origin: AUTONOMOUS };
    const source = async (signal?: AbortSignal) => {
      const outcome = await cs.approvals.request(request, signal);
      return outcome.approved || outcome.source;
    };
    await cs.pause();
    await cs.stop();
    expect(await source(AbortSignal.abort())).toBe('shutdown');
    await cs.start();
    expect(await source(AbortSignal.abort())).toBe('turn-ended');
    expect(await source()).toBe('paused');
    await cs.resume();
    expect(await source()).toBe('rule');
    reload({ rules: [{ tool: 'deploy', action: 'allow' }] });
    expect(await source()).toBe(true);
    reload({});
    expect(await source()).toBe('ineligible');
  });

  test('eligibility, the cool-down, a grant, presence, then the cap', async () => {
    const { ask, owner, verdictOn, pass } = await withOwner({ limits: { cards: 2 } });
    const [denied, granting] = [await ask(CALL), await ask(CALL)];
    await owner.answer(denied, 'deny');
    await owner.answer(granting, 'allow-always');
    await ask({ tool: 'other' });
    await owner.attendance.presence(false);

    expect(await verdictOn({ ...CALL, origin: AUTONOMOUS })).toBe('denied/ineligible');
    expect(await verdictOn(CALL)).toBe('denied/rate-limit');
    await pass(60_000);
    expect(await verdictOn(CALL)).toBe('approved/grant');
    expect(await verdictOn({ tool: 'other' })).toBe('expired/absent');
    await owner.attendance.presence(true);
    expect(await verdictOn({ tool: 'other' })).toBe('denied/rate-limit');
  });
});

describe('a repeated callId', () => {
  test('gives the same approval and no second card', async () => {
    const { gate, owner } = await withOwner();
    const [first, second] = await Promise.all([1, 2].map(() => gate.ask({ ...CALL, callId: 'c1' })));
    expect([first.created, second.created, second.asked.id]).toEqual([true, false, first.asked.id]);
    expect(owner.cards).toHaveLength(1);
  });

  test.each([
    { args: {} },
    { tool: 'drop' },
    { kind: 'spawn' as const },
    { estimate: { usd: 1 } },
    { effects: ['net'] },
  ])('conflicts when the call differs by %j', async (change) => {
    const { ask } = await withOwner();
    await ask({ ...CALL, callId: 'c1' });
    await expect(ask({ ...CALL, ...change, callId: 'c1' })).rejects.toMatchObject(failure('call-conflict'));
  });

  test('is another call in another session or turn', async () => {
    const { ask } = await withOwner();
    const places = [{}, { sessionId: 's' }, { turnId: 't' }];
    const asked = await Promise.all(places.map((place) => ask({ ...CALL, callId: 'c1', ...place })));
    expect(new Set(asked.map(({ id }) => id)).size).toBe(3);
  });
});

describe('chains', () => {
  test('the root has none', async () => {
    const { ask, owner } = await withOwner();
    await ask({ sessionId: 'root', title: 'Release', parents: [] });
    expect(owner.cards[0]).not.toHaveProperty('chain');
  });

  test('lists the sessions below the root down to the asking one, each with a title', async () => {
    const { ask, owner } = await withOwner();
    await ask({ sessionId: 'leaf', title: 'Tests', parents: [{ id: 'root', title: 'Release' }, { id: 'middle' }] });
    expect(owner.cards[0].chain).toEqual([
      { id: 'middle', title: 'Sub-task' },
      { id: 'leaf', title: 'Tests' },
    ]);
  });

  test("a sub-agent falls under its parent's rule, and its card says who asks", async () => {
    const { ask, owner } = await withOwner({ rules: [{ name: 'production', tool: 'deploy', action: 'ask' }] });
    await ask({ sessionId: 'root' });
    await ask({ sessionId: 'child', title: 'Helper', parents: [{ id: 'root' }] });
    expect(owner.cards).toMatchObject([
      { rule: 'production' },
      { rule: 'production', agent: 'default', chain: [{ id: 'child', title: 'Helper' }] },
    ]);
  });
});
