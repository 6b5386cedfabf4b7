import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { SqlTx } from '../../src/store/transaction.ts';
import { MASK } from '../../src/text/mask.ts';
import { MINUTE, OWNER, SECOND, setUp, withOwner } from './kit.ts';

const GRACE = 30 * SECOND;

describe('presence', () => {
  test('a client that never reported is absent', async () => {
    const { attend, verdictOn } = await setUp();
    const { attendance } = await attend(OWNER, undefined, false);
    expect([attendance.present(), await verdictOn()]).toEqual([false, 'expired/absent']);
  });

  test.each([
    [10 * MINUTE - 1, true, 'pending'],
    [10 * MINUTE, false, 'expired/absent'],
  ])('%i ms after a report, present is %s', async (ms, present, verdict) => {
    const { owner, pass, verdictOn } = await withOwner();
    await pass(ms);
    expect([owner.attendance.present(), await verdictOn()]).toEqual([present, verdict]);
  });

  test('an open card keeps it present beyond that, until the card closes', async () => {
    const { owner, ask, gate, pass, verdictOn } = await withOwner({ limits: { wait: '1h' } });
    const first = await ask();
    await pass(30 * MINUTE);
    const second = await ask();
    expect([owner.attendance.present(), second.state]).toEqual([true, 'pending']);
    await Promise.all([gate.cancel(first.id), gate.cancel(second.id)]);
    expect([owner.attendance.present(), await verdictOn()]).toEqual([false, 'expired/absent']);
  });

  test('the card that keeps it present is searched for once, and again only when that one closes', async () => {
    const { ask, gate, pass, verdictOn } = await withOwner({ limits: { wait: '1h' } });
    await ask();
    const newest = await ask();
    await pass(30 * MINUTE);
    const searches = vi.spyOn(SqlTx.prototype, 'shown');
    onTestFinished(() => searches.mockRestore());
    expect([await verdictOn(), await verdictOn(), searches.mock.calls.length]).toEqual(['pending', 'pending', 1]);
    await gate.cancel(newest.id);
    expect([await verdictOn(), await verdictOn(), searches.mock.calls.length]).toEqual(['pending', 'pending', 2]);
  });

  test('reporting absence takes effect at once, open card or not', async () => {
    const { owner, ask, verdictOn } = await withOwner();
    await ask();
    void owner.attendance.presence(false);
    expect([owner.attendance.present(), await verdictOn()]).toEqual([false, 'expired/absent']);
  });

  test('one that becomes present is pushed what it lacks, oldest first, under the same ids', async () => {
    const { ask, attend } = await withOwner();
    const asked = [await ask(), await ask()];
    const late = await attend();
    await late.attendance.presence(true);
    expect(late.cards).toMatchObject(asked.map(({ id, expiresAt }) => ({ id, expiresAt })));
  });

  test('reports count in the order in which they were made', async () => {
    const { owner, ask, pass, stateOf } = await withOwner();
    const asked = await ask();
    await Promise.all([false, true, false, true].map((active) => owner.attendance.presence(active)));
    await pass(GRACE);
    expect([owner.attendance.present(), await stateOf(asked)]).toEqual([true, 'pending']);
  });

  test('after leaving it hears nothing more, and cannot come back', async () => {
    const { owner, ask, gate } = await withOwner();
    const asked = await ask();
    await owner.attendance.leave();
    await owner.attendance.presence(true);
    expect(await owner.answer(asked)).toMatchObject({ ok: false });
    await gate.cancel(asked.id);
    expect([owner.attendance.present(), owner.cards.length, owner.settled]).toEqual([false, 1, []]);
  });
});

describe('an undelivered card', () => {
  test('ends when the grace does, saying why, and the other cards stand', async () => {
    const { owner, ask, gate, pass, stateOf } = await withOwner();
    const [lost, kept] = [await ask(), await ask()];
    await owner.attendance.undelivered(lost.id, 'the bot is blocked');
    await pass(GRACE);
    const message = expect.stringContaining('could not be delivered (the bot is blocked)');
    expect(await gate.get(lost.id)).toMatchObject({ state: 'expired', source: 'absent', message });
    expect(await stateOf(kept)).toBe('pending');
  });

  test('has its reason masked once, whether or not the surface did that', async () => {
    const { owner, ask, gate, pass } = await withOwner();
    const { id } = await ask();
    await owner.attendance.undelivered(id, `bad token ${MASK}`);
    await pass(GRACE);
    expect((await gate.get(id)).message).toContain(`(bad token ${MASK})`);
  });

  test('no longer keeps its client present', async () => {
    const { owner, ask, pass, verdictOn } = await withOwner({ limits: { wait: '1h' } });
    const { id } = await ask();
    await pass(11 * MINUTE);
    await owner.attendance.undelivered(id);
    expect([owner.attendance.present(), await verdictOn()]).toEqual([false, 'expired/absent']);
  });

  test('is pushed again at the next report, and its failure is then forgotten', async () => {
    const { owner, ask, gate, pass } = await withOwner();
    const { id } = await ask();
    await owner.attendance.undelivered(id, 'no network');
    await owner.attendance.presence(true);
    expect(owner.cards).toMatchObject([{ id }, { id }]);
    await owner.attendance.presence(false);
    await pass(GRACE);
    expect((await gate.get(id)).message).toContain('nobody who may approve it is present');
  });

  test('changes nothing if it was not pushed to that client, or has settled', async () => {
    const { owner, ask, attend, approved, pass, stateOf } = await withOwner();
    const [open, settled] = [await ask(), await approved()];
    await (await attend(OWNER, undefined, false)).attendance.undelivered(open.id);
    await owner.attendance.undelivered(settled.id);
    await owner.attendance.undelivered('unknown');
    await pass(GRACE);
    expect([await stateOf(open), await stateOf(settled)]).toEqual(['pending', 'approved/answer']);
  });
});

describe('grace', () => {
  test.each(['absent', 'left', 'undelivered', 'withdrawn'] as const)(
    'lasts 30 s once the last client is %s',
    async (how) => {
      const { owner, ask, pass, stateOf } = await withOwner();
      const asked = await ask();
      await {
        absent: () => owner.attendance.presence(false),
        left: () => owner.attendance.leave(),
        undelivered: () => owner.attendance.undelivered(asked.id),
        withdrawn: () => owner.surface.withdraw(),
      }[how]();
      await pass(GRACE - 1);
      expect(await stateOf(asked)).toBe('pending');
      await pass(1);
      expect(await stateOf(asked)).toBe('expired/absent');
    },
  );

  test('does not start while anyone has the card', async () => {
    const { owner, ask, attend, pass, stateOf } = await withOwner();
    await attend();
    const asked = await ask();
    await owner.attendance.leave();
    await pass(2 * GRACE);
    expect(await stateOf(asked)).toBe('pending');
  });

  test.each([
    [GRACE - 1, 'pending'],
    [GRACE, 'expired/absent'],
  ])('a return after %i ms leaves it %s, whether or not a timer has fired', async (ms, expected) => {
    const { owner, ask, clock, pass, stateOf } = await withOwner();
    const asked = await ask();
    await owner.attendance.presence(false);
    clock.skip(ms);
    await owner.attendance.presence(true);
    await pass(MINUTE);
    expect(await stateOf(asked)).toBe(expected);
  });

  test('is not prolonged by further reports of absence', async () => {
    const { owner, ask, pass, stateOf } = await withOwner();
    const asked = await ask();
    await owner.attendance.presence(false);
    await pass(GRACE - 1);
    await owner.attendance.leave();
    await pass(1);
    expect(await stateOf(asked)).toBe('expired/absent');
  });

  test('never extends the wait', async () => {
    const { owner, ask, pass, stateOf } = await withOwner();
    const asked = await ask();
    await pass(5 * MINUTE - SECOND);
    await owner.attendance.presence(false);
    await pass(SECOND);
    expect(await stateOf(asked)).toBe('expired/timeout');
  });
});
