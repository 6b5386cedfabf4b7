import { describe, expect, it, vi } from 'vitest';
import { slack } from '../../src/adapters/slack/index.ts';
import { readOptions } from '../../src/config/platforms.ts';
import { startFakeDiscord } from '../support/fake-discord/index.ts';
import { SOON, useFake } from '../support/use-fake.ts';
import { listenTo } from './kit.ts';
import { useSlack } from './slack-kit.ts';
import { setUp } from './telegram-kit.ts';

describe('commands', () => {
  it('are heard on Telegram when our clock is six minutes fast, unless they waited while we were down', async () => {
    const { fake, adapter, ana } = await setUp();
    const date = Math.floor(Date.now() / 1000) - 360;
    fake.write(ana, { userId: ana }, '/help', { date });
    const heard = await listenTo(adapter);
    fake.write(ana, { userId: ana }, '/pending', { date });
    await vi.waitUntil(() => fake.messages.length, SOON);
    expect(heard.commands).toMatchObject([{ name: 'pending' }]);
  });

  it.each(['/countersign pair AB12', ' /Countersign pair code: AB12 '])(
    'are heard on Discord as the plain text %j in a DM',
    async (text) => {
      const fake = await useFake(startFakeDiscord);
      const [ana] = fake.users;
      const heard = await listenTo(fake.adapter());
      await fake.say(ana, fake.group, text);
      await fake.say(ana, { userId: ana }, text);
      expect(await fake.until(() => fake.messages[0])).toMatchObject({ where: { userId: ana }, text: 'Ran pair' });
      expect(heard.commands).toMatchObject([{ name: 'pair', argument: 'AB12', direct: true }]);
    },
  );

  it('have the name that SLACK_COMMAND gives a second Slack app', async () => {
    const { fake, ana } = await useSlack();
    const variables = new Map(Object.entries({ ...fake.env, SLACK_COMMAND: 'CS-staging' }));
    const adapter = slack(readOptions(variables, 'slack') as Parameters<typeof slack>[0]);
    await listenTo(adapter);
    expect(await fake.slash(ana, fake.group, '/cs-staging', 'pending')).toBe('Ran pending');
    expect(adapter.spell('pair')).toBe('/cs-staging pair');
    expect(() => slack({ botToken: 'xoxb-1', appToken: 'xapp-1', command: 'two words' })).toThrow('must be one word');
  });
});
