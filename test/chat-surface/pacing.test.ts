import { describe, expect, it } from 'vitest';
import { Pacer } from '../../src/chat-surface/outbox/pacer.ts';
import { FakeClock } from '../support/clock.ts';
import { MemoryAdapter } from '../support/memory-adapter.ts';
import { ANA, BO, DM, GROUP, MINUTE, rulesWith, SECOND, startChat } from './kit.ts';

function onePerSecond(burst = 1) {
  const bot = new MemoryAdapter();
  bot.pace = (call, to) => [{ key: call + JSON.stringify(to), burst, everyMs: SECOND }];
  return [bot];
}

describe('pacing', () => {
  it('sends a burst at once, and then keeps to the rate, in order of arrival', async () => {
    const { bot, ask, pass } = await startChat({ adapters: onePerSecond(3) });
    for (let count = 0; count < 6; count++) await ask();
    expect(bot.cards).toHaveLength(3);
    await pass(2 * SECOND);
    expect(bot.cards.map(({ text }) => /r\d/.exec(text)?.[0])).toEqual(['r1', 'r2', 'r3', 'r4', 'r5']);
  });

  it('lets a slow chat delay no other', async () => {
    const { bot, ask } = await startChat();
    bot.failNext('send', 'hang', 1, DM);
    await ask();
    await ask({ tool: 'deploy' });
    expect(bot.cards).toMatchObject([{ where: GROUP }]);
    bot.release();
  });

  it('answers a tap and corrects its card while 1,000 cards wait to be sent there', async () => {
    const { bot, submit, idle } = await startChat({ adapters: onePerSecond(), settings: { limits: { cards: 2000 } } });
    await Promise.all(Array.from({ length: 1001 }, () => submit()));
    await idle();
    expect(await bot.tap(ANA, bot.cards[0], 'Deny')).toMatchObject({ reply: 'Denied.', deferred: false });
    await idle();
    expect(bot.cards).toMatchObject([{ buttons: [] }]);
  });

  it('corrects a card while reminders, its own among them, wait their turn', async () => {
    const { bot, clock, ask, pass, idle } = await startChat({
      adapters: onePerSecond(),
      settings: rulesWith({ remind: '1m' }),
    });
    for (let count = 0; count < 5; count++) await ask({ tool: 'deploy' });
    await pass(5 * SECOND);
    clock.advance(2 * MINUTE);
    await idle();
    await bot.tap(BO, bot.cards[4], 'Deny');
    await idle();
    expect([bot.messages.length, bot.cards[4].buttons]).toEqual([6, []]);
  });

  it('never sends a card that ended while it waited', async () => {
    const { bot, gate, ask, pass } = await startChat({ adapters: onePerSecond() });
    await ask();
    await gate.cancel(await ask());
    await pass(3 * SECOND);
    expect(bot.cards).toHaveLength(1);
  });

  it('holds no turn of a shared limit for a chat that must wait', async () => {
    const pacer = new Pacer(new FakeClock());
    const limitsOf = (chat: string) => [
      { key: 'all', burst: 2, everyMs: 30 },
      { key: chat, burst: 1, everyMs: SECOND },
    ];
    await pacer.take(limitsOf('busy'));
    void pacer.take(limitsOf('busy'));
    expect(await pacer.take(limitsOf('quiet'))).toBe(false);
  });
});
