import { expect, it } from 'vitest';
import { startChat } from './kit.ts';

it('says that a changed password differs, and keeps neither', async () => {
  const { bot, ask, read } = await startChat();
  const display = { kind: 'diff', path: 'path', removed: 'old', added: 'new' } as const;
  const id = await ask({ display, args: { path: '/srv/a.ini', old: 'PASSWORD=hunter2', new: 'PASSWORD=hunter3' } });
  expect(bot.cards[0].text).toContain('The two differ.');
  expect(JSON.stringify([bot.messages, await read(id)])).not.toContain('hunter');
});

it('shows which secret a tool deletes', async () => {
  const { bot, ask } = await startChat();
  await ask({ tool: 'delete_secret', args: { secret: 'production' } });
  expect(bot.cards[0].text).toContain('production');
});

it('does not point out a secret that only the rest of the line gives away', async () => {
  const rules = [
    { does: 'read', action: 'ask' },
    { does: 'build', action: 'allow' },
  ];
  const { bot, ask } = await startChat({ settings: { rules } });
  const command = 'echo hunter2 | npm test -- --reporter verbose --password-stdin';
  await ask({ display: { kind: 'command', command: 'command' }, args: { command } });
  expect(bot.cards[0].text).toContain('This part asks: echo …');
  expect(JSON.stringify(bot.messages)).not.toContain('hunter2');
});
