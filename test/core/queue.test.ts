import { describe, expect, test } from 'vitest';
import { ANA, BO, CALL, failure, GROUP, hand, MINUTE, OWNER, refusal, SECOND, setUp, withOwner } from './kit.ts';

const IN_SESSION = { sessionId: 's' };

describe('a session', () => {
  test('shows one card at a time, in order of arrival', async () => {
    const { ask, owner } = await withOwner();
    const asked = await Promise.all([1, 2, 3, 4].map(() => ask(IN_SESSION)));
    for (const [index, approval] of asked.entries()) {
      expect(owner.cards.map(({ id }) => id)).toEqual(asked.slice(0, index + 1).map(({ id }) => id));
      await owner.answer(approval, index % 2 ? 'deny' : 'approve');
    }
  });

  test('waits neither for another session nor for its parent, and unnamed ones wait for nothing', async () => {
    const { ask, owner } = await withOwner();
    const places = [IN_SESSION, { sessionId: 'other' }, { sessionId: 'child', parents: [{ id: 's' }] }, {}, {}];
    for (const place of places) await ask(place);
    expect(owner.cards).toHaveLength(5);
  });

  test('is the chat and its participants, if the request names none', async () => {
    const { ask, owner } = await withOwner();
    for (const origin of [hand(OWNER, ANA), hand(ANA, OWNER), hand(OWNER, BO)]) await ask({ chat: GROUP, origin });
    expect(owner.cards.map((card) => card.origin)).toEqual([hand(OWNER, ANA), hand(OWNER, BO)]);
  });

  test('of one agent is not that of another', async () => {
    const { ask, service, owner } = await withOwner();
    await ask(IN_SESSION);
    await service.gate({ agent: 'other', tenant: 'default' }).ask({ ...CALL, ...IN_SESSION });
    expect(owner.cards.map(({ agent }) => agent)).toEqual(['default', 'other']);
  });
});

describe('a queued request', () => {
  test('is not listed and cannot be answered', async () => {
    const { cs, ask, owner } = await withOwner();
    const [shown, queued] = [await ask(IN_SESSION), await ask(IN_SESSION)];
    expect(await cs.approvals.list()).toMatchObject([{ id: shown.id }]);
    expect(await owner.answer(queued)).toMatchObject(refusal('not-found'));
  });

  test('starts its wait when it is pushed', async () => {
    const { ask, owner, pass, clock, stateOf } = await withOwner();
    const [shown, queued] = [await ask(IN_SESSION), await ask(IN_SESSION)];
    expect([shown.expiresAt, queued.expiresAt]).toEqual([clock.now() + 5 * MINUTE, undefined]);
    await pass(5 * MINUTE);
    expect(owner.cards[1]).toMatchObject({ id: queued.id, expiresAt: clock.now() + 5 * MINUTE });
    await pass(5 * MINUTE - 1);
    expect(await stateOf(queued)).toBe('pending');
    await pass(1);
    expect(await stateOf(queued)).toBe('expired/timeout');
  });

  test('that is cancelled leaves the others in order', async () => {
    const { ask, gate, owner } = await withOwner();
    const [first, second, third] = [await ask(IN_SESSION), await ask(IN_SESSION), await ask(IN_SESSION)];
    await gate.cancel(second.id);
    expect(owner.cards).toHaveLength(1);
    await gate.cancel(first.id);
    expect(owner.cards.map(({ id }) => id)).toEqual([first.id, third.id]);
  });

  test('meets the cool-down of a denial made meanwhile', async () => {
    const { ask, owner, stateOf } = await withOwner();
    const [first, twin] = [await ask({ ...CALL, ...IN_SESSION }), await ask({ ...CALL, ...IN_SESSION })];
    await owner.answer(first, 'deny');
    expect(await stateOf(twin)).toBe('denied/rate-limit');
  });

  test('meets a grant made meanwhile', async () => {
    const { ask, owner, stateOf } = await withOwner();
    const [first, second] = [await ask({ ...IN_SESSION, args: {} }), await ask({ ...IN_SESSION, args: {} })];
    await owner.answer(first, 'allow-hour');
    expect(await stateOf(second)).toBe('approved/grant');
  });

  test('is absent if everyone has gone meanwhile', async () => {
    const { ask, owner, pass, stateOf } = await withOwner();
    const [, second, third] = [await ask(IN_SESSION), await ask(IN_SESSION), await ask(IN_SESSION)];
    await owner.attendance.presence(false);
    await pass(30 * SECOND);
    expect([await stateOf(second), await stateOf(third)]).toEqual(['expired/absent', 'expired/absent']);
  });

  test.each([
    [{ args: { target: 'db' } }, { args: { target: 'db' } }],
    [{ args: { line: 'rm -r x' }, display: { kind: 'command', command: 'line' } }, { command: 'rm' }],
    [
      {
        args: { file: '/etc/hosts', old: '-a\n', new: '+b\n-c' },
        display: { kind: 'diff', path: 'file', removed: 'old', added: 'new' },
      },
      { args: { file: '/etc/*', old: '-a\n', new: '+b\n-c' } },
    ],
  ] as const)('meets a deny rule loaded meanwhile: %j', async (call, match) => {
    const { ask, owner, reload, stateOf } = await withOwner();
    const [first, second] = [await ask(IN_SESSION), await ask({ ...IN_SESSION, ...call })];
    reload({ rules: [{ ...match, action: 'deny' }] });
    await owner.answer(first);
    expect(await stateOf(second)).toBe('denied/rule');
  });

  test('that only its own process can judge gets its turn when another process closes the card before it', async () => {
    const here = await withOwner();
    const there = await setUp({}, { dataDir: here.dataDir, clock: here.clock });
    const first = await here.ask(IN_SESSION);
    await here.owner.next();
    const outcome = here.cs.approvals.request({ ...CALL, ...IN_SESSION, canAnswer: () => true });
    await here.idle();
    await there.gate.cancel(first.id);
    await here.pass(SECOND);
    await here.owner.answer(await here.owner.next());
    expect(await outcome).toMatchObject({ approved: true });
  });
});

describe('maxWait', () => {
  test('shortens the wait and never lengthens it', async () => {
    const { ask, clock } = await withOwner();
    expect((await ask({ maxWait: '90s' })).expiresAt).toBe(clock.now() + 90 * SECOND);
    expect((await ask({ maxWait: '2h' })).expiresAt).toBe(clock.now() + 5 * MINUTE);
  });

  test('counts the time in the queue', async () => {
    const { ask, owner, pass, clock, stateOf } = await withOwner();
    const first = await ask(IN_SESSION);
    const [short, long] = [await ask({ ...IN_SESSION, maxWait: '1m' }), await ask({ ...IN_SESSION, maxWait: '2m' })];
    await pass(MINUTE - 1);
    expect(await stateOf(short)).toBe('pending');
    await pass(1);
    expect(await stateOf(short)).toBe('expired/timeout');
    await owner.answer(first);
    expect(owner.cards.slice(1)).toMatchObject([{ id: long.id, expiresAt: clock.now() + MINUTE }]);
  });
});

describe('limits', () => {
  test('a session queues 100 requests, and other sessions and allowed calls still get through', async () => {
    const { ask, verdictOn } = await withOwner({ rules: [{ tool: 'read', action: 'allow' }] });
    await Promise.all(Array.from({ length: 101 }, () => ask(IN_SESSION)));
    await expect(ask(IN_SESSION)).rejects.toMatchObject({
      code: 'limit-exceeded',
      message: expect.stringContaining('100'),
    });
    expect(await verdictOn({ sessionId: 'other' })).toBe('pending');
    expect(await verdictOn({ ...IN_SESSION, tool: 'read' })).toBe('approved/rule');
  });

  test('an agent has only so many open requests', async () => {
    const { ask, gate, verdictOn } = await withOwner({ limits: { open: 2 } });
    const [first] = [await ask(), await ask()];
    await expect(ask()).rejects.toMatchObject(failure('limit-exceeded'));
    await gate.cancel(first.id);
    expect(await verdictOn()).toBe('pending');
  });

  test('arguments over 4 MiB are refused', async () => {
    const { ask } = await withOwner();
    await expect(ask({ args: { text: 'a'.repeat(4 * 1024 * 1024) } })).rejects.toMatchObject(failure('limit-exceeded'));
  });
});
