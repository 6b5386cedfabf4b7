import { expect, it } from 'vitest';
import { peopleOf, serve } from '../e2e/kit.ts';
import { startFakeTelegram } from '../support/fake-telegram/index.ts';
import { useFake } from '../support/use-fake.ts';

it('prints the reply to a question that was asked before the daemon was killed', async () => {
  const fake = await useFake(startFakeTelegram);
  const { ana, ended } = peopleOf(fake);
  const daemon = await serve([fake]);
  const { exited } = daemon.cli(['ask', 'Which region?', '--option', 'eu', '--option', 'us', '--multiple']);
  const card = await fake.until(() => fake.messages[0]);
  await fake.tap(ana, card, 'us');
  await fake.until(() => card.buttons.includes('🔹 2. us'));
  await daemon.stop('SIGKILL');
  await daemon.startAgain();
  await fake.say(ana, card.where, 'and ap', { replyTo: card });
  expect(await exited).toMatchObject({ code: 0, stdout: 'us\nand ap\n' });
  await ended(card, 'Answered by');
});
