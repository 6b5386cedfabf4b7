import { expect, it } from 'vitest';
import { ANA, startChat } from './kit.ts';

it('no longer tells of a grant once its tap is known to have lost to the keyboard', async () => {
  const { bot, ask, idle, service } = await startChat();
  const id = await ask({ keyboard: true });
  await bot.tap(ANA, bot.cards[0], 'Always allow');
  await idle();
  expect(bot.messages[0].text).toContain('🔓');
  await service.gate({ agent: 'default', tenant: 'default' }).answeredAtTerminal(id, 'succeeded');
  await idle();
  expect(bot.messages[0].text).toContain('had no effect');
  expect(bot.messages[0].text).not.toContain('🔓');
});

it('says that a Deny beside a prompt may have come second, until that is known', async () => {
  const { bot, ask, idle, service } = await startChat();
  const id = await ask({ keyboard: 'beside' });
  await bot.tap(ANA, bot.cards[0], 'Deny');
  await idle();
  expect(bot.messages[0].text).toContain('the call runs anyway');
  await service.gate({ agent: 'default', tenant: 'default' }).answeredAtTerminal(id, 'succeeded');
  await idle();
  expect(bot.messages[0].text).toContain('had no effect');
  expect(bot.messages[0].text).not.toContain('runs anyway');
});

it.each([
  ['shows only in place of the card', true, {}],
  ['may not answer', 'beside', { rules: [{ tool: '*', action: 'ask', quorum: 2 }] }],
])('casts no doubt on a Deny if the prompt %s', async (_, keyboard, settings) => {
  const { bot, ask, idle } = await startChat({ settings: { owners: ['telegram:1001', 'telegram:1002'], ...settings } });
  await ask({ keyboard });
  await bot.tap(ANA, bot.cards[0], 'Deny');
  await idle();
  expect(bot.messages[0].text).toContain('Denied');
  expect(bot.messages[0].text).not.toContain('runs anyway');
});
