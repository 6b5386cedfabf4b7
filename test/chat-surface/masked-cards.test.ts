import { describe, expect, it } from 'vitest';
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

describe('an edit that was measured against its file', () => {
  const display = { kind: 'diff', path: 'path', removed: 'old', added: 'new' } as const;
  const edit = { display, args: { path: '/srv/a', old: 'hunter2', new: 'hunter3' } };
  const write = {
    display: { kind: 'diff', path: 'path', added: 'new' },
    args: { path: '/srv/a', new: 'PASSWORD="hunter3"' },
  };
  const file = { kind: 'file', path: '/srv/a', change: 'edited', lines: { added: 1, removed: 1 } };

  it.each([
    [write, { change: 'replaced', patch: '-PASSWORD=hunter2\n+PASSWORD="hunter3"' }, 'The two differ.'],
    [write, { change: 'replaced', altered: ['PASSWORD'] }, 'values of PASSWORD differ'],
    [edit, { patch: ' - name: DB_PASSWORD\n-  value: hunter2\n+  value: hunter3' }, 'The two differ.'],
    [
      { display, args: { path: '/srv/a', old: 'value: hunter2', new: 'value: hunter3' } },
      { patch: ' - name: DB_PASSWORD\n-  value: hunter2\n+  value: hunter3' },
      'The two differ.',
    ],
    [edit, { altered: ['DB_PASSWORD'] }, 'values of DB_PASSWORD differ'],
  ])('says that a password changes, and keeps neither: %#', async (call, measured, says) => {
    const { bot, ask, read } = await startChat();
    const id = await ask({ ...call, preview: [{ ...file, ...measured }] });
    expect(bot.cards[0].text).toContain(says);
    expect(JSON.stringify([bot.messages, await read(id)])).not.toContain('hunter');
  });

  it('does not say that no line goes if the file could not be read', async () => {
    const { bot, ask } = await startChat();
    await ask({ ...write, preview: [{ kind: 'unmeasured', text: 'Write' }] });
    expect(bot.cards[0].text).toContain('not measured');
    expect(bot.cards[0].text).not.toContain('−0');
  });
});
