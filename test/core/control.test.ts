import { describe, expect, test } from 'vitest';
import type { SettingsInput } from '../../src/index.ts';
import { ANA, BO, CALL, failure, GROUP, hand, IN_GROUP, MINUTE, refusal, setUp, withOwner } from './kit.ts';

describe('pause', () => {
  test('refuses every call, those of rules and grants included, until resume', async () => {
    const { cs, ask, owner, verdictOn, audit } = await withOwner({ rules: [{ tool: 'read', action: 'allow' }] });
    await owner.answer(await ask({ args: {} }), 'allow-always');
    const verdicts = () => Promise.all(['read', 'deploy', 'other'].map((tool) => verdictOn({ tool, args: {} })));
    await Promise.all([cs.pause(), cs.pause()]);
    expect(await verdicts()).toEqual(Array(3).fill('cancelled/paused'));
    await cs.resume();
    expect(await verdicts()).toEqual(['approved/rule', 'approved/grant', 'pending']);
    expect((await audit()).filter(({ approvalId }) => !approvalId)).toMatchObject([
      { event: 'paused' },
      { event: 'resumed' },
    ]);
  });

  test('withdraws cards, queues and unclaimed leases for good, and lets a running call report', async () => {
    const { cs, gate, ask, approved, owner, stateOf } = await withOwner();
    const [running, unclaimed] = [await approved(), await approved()];
    const { claimId } = await gate.claim(running.id, CALL);
    const asked = [await ask({ sessionId: 's' }), await ask({ sessionId: 's' })];
    await cs.pause();
    expect(await gate.finish(running.id, claimId, 'succeeded')).toMatchObject({ outcome: 'succeeded' });
    await cs.resume();
    expect([await Promise.all(asked.map(stateOf)), owner.cards.length]).toEqual([Array(2).fill('cancelled/paused'), 3]);
    await expect(gate.claim(unclaimed.id, CALL)).rejects.toMatchObject(failure('lease-inactive'));
  });

  test('wins over an answer and a claim in the same commit', async () => {
    const { cs, gate, ask, approved, owner } = await withOwner();
    const [open, unclaimed] = [await ask(), await approved()];
    const [, answer, claim] = await Promise.all([
      cs.pause(),
      owner.answer(open),
      gate.claim(unclaimed.id, CALL).catch((error) => error),
    ]);
    expect([answer, claim]).toMatchObject([{ state: 'cancelled' }, { message: expect.stringContaining('paused') }]);
  });

  test('withdraws even if a resume follows at once', async () => {
    const { cs, ask, stateOf } = await withOwner();
    const asked = await ask();
    await Promise.all([cs.pause(), cs.resume()]);
    expect(await stateOf(asked)).toBe('cancelled/paused');
  });

  test('outlives a restart', async () => {
    const { cs, dataDir } = await setUp();
    await cs.pause();
    await cs.close();
    expect(await (await withOwner({}, { dataDir })).verdictOn()).toBe('cancelled/paused');
  });
});

describe('reload', () => {
  const team = (...deployers: string[]): SettingsInput => ({
    roles: { deployers },
    rules: [{ tool: 'deploy', action: 'ask', approvers: ['deployers'] }],
  });

  test('changes who may answer a card that is already open', async () => {
    const { attend, ask, reload } = await setUp(team('telegram:2001'));
    const [ana, bo] = [await attend(ANA, IN_GROUP), await attend(BO, IN_GROUP)];
    const asked = await ask({ chat: GROUP, origin: hand(ANA) });
    reload(team('telegram:2002'));
    expect([await ana.answer(asked), await bo.answer(asked)]).toMatchObject([refusal('forbidden'), { ok: true }]);
  });

  test.each<[string, SettingsInput]>([
    ['now denies this call', { rules: [{ tool: 'deploy', action: 'deny' }] }],
    ['may no longer approve it', { owners: ['telegram:2001'] }],
  ])('stops a claim or a dispatch: %s', async (why, settings) => {
    const { cs, approved, reload } = await withOwner();
    const [active, claimed] = [await approved(), await approved()];
    await cs.leases.claim(claimed.id, CALL);
    reload(settings);
    await expect(cs.leases.claim(active.id, CALL)).rejects.toThrow(why);
    await expect(cs.leases.beginDispatch(claimed.id, CALL)).rejects.toThrow(why);
  });

  test('with bad settings throws, and keeps the old ones', async () => {
    const { reload, verdictOn } = await setUp({ rules: [{ tool: 'deploy', action: 'deny' }] });
    expect(() => reload({ limits: { wait: 'soon' } })).toThrow(/limits\.wait/);
    expect(await verdictOn()).toBe('denied/rule');
  });

  test('gives new limits to new cards, and moves no deadline', async () => {
    const { gate, ask, reload, clock } = await withOwner();
    const old = await ask();
    reload({ limits: { wait: '1m' } });
    expect([(await gate.get(old.id)).expiresAt, (await ask()).expiresAt]).toEqual([
      old.expiresAt,
      clock.now() + MINUTE,
    ]);
  });
});
