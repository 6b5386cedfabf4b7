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
