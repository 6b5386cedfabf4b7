import { describe, expect, it } from 'vitest';
import { parseSettings } from '../../src/config/settings.ts';
import { BO, CY, GROUP, MINUTE, startChat } from '../chat-surface/kit.ts';
import { onPostgres } from '../store/databases.ts';
import { startService } from '../support/service.ts';

const HOUR = 60 * MINUTE;
const finance = { action: 'ask', approvers: ['finance'], chat: `telegram:${GROUP.chatId}`, askFrom: 'anyone' };
const REFUNDS = {
  roles: { finance: [`telegram:${BO}`, `telegram:${CY}`] },
  rules: [
    {
      tool: 'refund',
      args: { usd: { gt: 0, lte: 50 } },
      action: 'allow',
      budget: { sum: 'usd', max: 2000, per: '1d' },
    },
    { tool: 'refund', args: { usd: { gt: 500 } }, ...finance, quorum: 2 },
    { tool: 'refund', ...finance },
  ],
};
const allowing = (budget: object) => ({ rules: [{ name: 'small', tool: 'refund', action: 'allow', budget }] });

async function start(settings: object) {
  const chat = await startChat({ settings });
  let orders = 0;
  const refund = async (usd: unknown, request = {}) =>
    (await chat.gate.ask({ tool: 'refund', args: { order: ++orders, ...(usd !== undefined && { usd }) }, ...request }))
      .asked;
  const used = async () => (await chat.service.engine.budgets()).map((budget) => budget.used);
  return { ...chat, refund, used };
}

describe('a budget', () => {
  it('lets refunds to 50 pass up to 2,000 a day, with two of finance over 500 and one for the rest', async () => {
    const { refund, bot, idle, used } = await start(REFUNDS);
    for (let count = 0; count < 40; count++)
      expect(await refund(50)).toMatchObject({ state: 'approved', source: 'rule' });
    for (const usd of [1, 51, 501]) expect((await refund(usd)).state).toBe('pending');
    await idle();
    expect(bot.cards.map(({ text }) => [/budget is used up/.test(text), /0 of 2 approvals/.test(text)])).toEqual([
      [true, false],
      [false, false],
      [false, true],
    ]);
    expect(bot.cards[0].text).toContain('The budget is used up: this call would take usd past 2,000 in 1 day.');
    expect((await bot.tap(BO, bot.cards[0], 'Approve')).reply).toBe('Approved.');
    expect(await used()).toEqual([2000]);
  });

  it.each([-1, undefined, null, '5', [5], 101])('is never fitted by the amount %j', async (usd) => {
    const { refund, used } = await start(allowing({ sum: 'usd', max: 100, per: '1d' }));
    expect((await refund(usd)).state).toBe('pending');
    expect(await used()).toEqual([0]);
  });

  it('slides, counts calls without sum, and outlives a restart and a new limit', async () => {
    const { refund, pass, restart } = await start(allowing({ max: 2, per: '1h' }));
    const run = async () => (await refund(1, { claim: { claimId: 'c', result: 'succeeded' } })).state;
    expect(await run()).toBe('approved');
    await pass(HOUR / 2);
    expect([await run(), await run()]).toEqual(['approved', 'pending']);
    await pass(HOUR / 2);
    expect([await run(), await run()]).toEqual(['approved', 'pending']);
    const next = await restart({ settings: allowing({ max: 3, per: '1h' }) });
    expect(await next.service.engine.budgets()).toMatchObject([{ rule: 'small', max: 3, used: 2 }]);
  });

  it('gets back the amount of a call that never ran, once, and is not charged for a repeated request', async () => {
    const { refund, used, gate, pass } = await start(allowing({ sum: 'usd', max: '0.60', per: '1d' }));
    const again = { callId: 'one', args: { usd: 0.1 }, claim: { claimId: 'c', result: 'failed' } };
    await refund(0.1, again);
    await refund(0.1, again);
    const cancelled = await refund(0.2);
    expect((await refund(0.3)).state).toBe('approved');
    expect(await used()).toEqual([0.6]);
    await gate.cancel(cancelled.id);
    await gate.cancel(cancelled.id);
    expect(await used()).toEqual([0.4]);
    await pass(11 * MINUTE);
    expect(await used()).toEqual([0.1]);
  });

  it('never lets more through in any period than its limit, however many calls there are', async () => {
    const { refund, clock } = await start(allowing({ sum: 'usd', max: 900, per: '10m' }));
    const passed: { at: number; usd: number }[] = [];
    for (let count = 0; count < 900; count++) {
      clock.advance((count * 7919) % 2500);
      const usd = 1 + (count % 3);
      const origin = { kind: 'autonomous', participants: [] };
      const { state } = await refund(usd, { origin, claim: { claimId: 'c', result: 'succeeded' } });
      if (state === 'approved') passed.push({ at: clock.now(), usd });
      const total = passed.filter(({ at }) => at > clock.now() - 10 * MINUTE).reduce((sum, one) => sum + one.usd, 0);
      expect(total).toBeLessThanOrEqual(900);
      if (state !== 'approved') expect(total).toBeGreaterThan(870);
    }
    expect(passed.length).toBeLessThan(900);
  });

  it.each([
    [{ tool: 'a', action: 'ask', budget: { max: 1, per: '1d' } }, /budget: has no effect without action: allow/],
    [{ tool: 'a', action: 'allow', budget: { max: 0, per: '1d' } }, /max: must be above 0/],
    [{ tool: 'a', action: 'allow', budget: { max: '2,000', per: '1d' } }, /max: write a number/],
    [{ tool: 'a', action: 'allow', budget: { max: 1 } }, /per: write a duration/],
    [{ tool: 'a', action: 'ask', escalate: [{ after: '1m', to: ['oncal'] }] }, /to.*"oncal" is not a known person/],
  ])('names the mistake in %j', (rule, message) => {
    expect(() => parseSettings({ rules: [rule] })).toThrow(message);
  });
});

onPostgres((fresh) => {
  it('is not overspent by twenty racing calls on two replicas', async () => {
    const { databaseUrl } = await fresh();
    const settings = allowing({ sum: 'usd', max: 330, per: '1d' });
    const replicas = [await startService({ databaseUrl, settings }), await startService({ databaseUrl, settings })];
    const race = async (round: number) => {
      const asking = Array.from({ length: 20 }, (_, at) =>
        replicas[at % 2].gate.ask({ tool: 'refund', args: { usd: 50, order: `${round} ${at}` } }),
      );
      return (await Promise.all(asking)).map(({ asked }) => asked).filter(({ state }) => state === 'approved');
    };
    const passed = await race(1);
    expect(passed).toHaveLength(6);
    await Promise.all(replicas.flatMap(({ gate }) => passed.slice(0, 2).map(({ id }) => gate.cancel(id))));
    expect(await race(2)).toHaveLength(2);
    for (const { service } of replicas) expect(await service.engine.budgets()).toMatchObject([{ used: 300 }]);
  });
});
