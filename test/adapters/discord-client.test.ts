import { once } from 'node:events';
import { Client, GatewayIntentBits, type TextChannel } from 'discord.js';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { discord } from '../../src/adapters/discord/index.ts';
import { startFakeDiscord } from '../support/fake-discord/index.ts';
import type { Seen } from '../support/platform.ts';
import { SOON } from '../support/use-fake.ts';
import { card, failureOf, listenTo } from './kit.ts';

async function start({ login = true } = {}) {
  const fake = await startFakeDiscord({ heartbeatMs: 41_250 });
  onTestFinished(fake.close);
  const intents = [GatewayIntentBits.Guilds, GatewayIntentBits.GuildMessages];
  const client = new Client({ intents, rest: { api: fake.apiUrl } });
  onTestFinished(() => client.destroy());
  if (login) await Promise.all([once(client, 'clientReady'), client.login(fake.token)]);
  return { fake, client, adapter: discord({ client }), ana: fake.users[0] };
}

describe("the Discord adapter on a user's own client", () => {
  it('sends cards and files, and answers their taps, over the one login', async () => {
    const { fake, adapter, ana } = await start();
    await listenTo(adapter, { tap: (tap) => tap.answer('Approved.') });
    await adapter.sendFile(fake.thread, { name: 'a.txt', content: 'a' }, 'key');
    await adapter.send(fake.thread, card(), 'key');
    expect((await fake.tap(ana, fake.messages[1] as Seen, 'Approve')).reply).toBe('Approved.');
    expect(adapter).toMatchObject({ attached: true });
    expect([fake.counts.logins, fake.violations]).toEqual([1, []]);
  });

  it("shares a channel with the bot's own collectors", async () => {
    const { fake, client, adapter, ana } = await start();
    const heard = await listenTo(adapter, { tap: (tap) => tap.answer('Approved.') });
    const channel = (await client.channels.fetch(fake.group.chatId)) as TextChannel;
    const typed = channel.awaitMessages({ max: 1, filter: ({ author }) => !author.bot });
    const clicked = channel.awaitMessageComponent({ filter: ({ customId }) => customId === 'theirs' });
    await adapter.send(fake.group, card(), 'key');
    await channel.send({
      components: [{ type: 1, components: [{ type: 2, style: 1, label: 'Go', custom_id: 'theirs' }] }],
    });

    expect((await fake.tap(ana, fake.messages[0] as Seen, 'Approve')).reply).toBe('Approved.');
    void clicked.then((interaction) => interaction.reply({ content: 'Theirs.', flags: 'Ephemeral' }));
    expect((await fake.tap(ana, fake.messages[1] as Seen, 'Go')).reply).toBe('Theirs.');
    await fake.say(ana, fake.group, 'hello');
    expect([(await typed).first()?.author.id, heard.taps.length, fake.violations]).toEqual([ana, 1, []]);
  });

  it("leaves the bot's own commands and buttons to the bot", async () => {
    const { fake, client, adapter, ana } = await start();
    await client.application?.commands.create({ name: 'ping', description: 'Pong' });
    const heard = await listenTo(adapter);
    client.on('interactionCreate', (interaction) => {
      if (interaction.isRepliable()) interaction.reply({ content: 'Theirs.', flags: 'Ephemeral' });
    });
    const theirs = { type: 2, style: 1, label: 'Approve', custom_id: 'approve:t0ken' };
    await client.rest.post(`/channels/${fake.group.chatId}/messages`, {
      body: { components: [{ type: 1, components: [theirs] }] },
    });
    expect(await fake.command(ana, fake.group, '/ping')).toBe('Theirs.');
    expect((await fake.tap(ana, fake.messages[0] as Seen, 'Approve')).reply).toBe('Theirs.');
    expect([...heard.taps, ...heard.commands]).toEqual([]);
    expect([...fake.commands.keys()]).toEqual(['ping', 'countersign']);
  });

  it('never logs the client in, and is ready once its owner has', async () => {
    const { fake, client, adapter } = await start({ login: false });
    await listenTo(adapter);
    expect(adapter.health().connected).toBe(false);
    expect((await failureOf(fake, adapter.identify())).message).toContain('client.login()');
    await client.login(fake.token);
    await fake.until(() => fake.menu().length);
    expect(adapter.health().connected).toBe(true);
  });

  it("follows the client's connection in its health", async () => {
    const { fake, client, adapter } = await start();
    await listenTo(adapter);
    fake.dropConnection('close');
    await once(client, 'shardReconnecting');
    expect(adapter.health().connected).toBe(false);
    await vi.waitUntil(() => adapter.health().connected, SOON);
  });

  it('leaves the client running, and without listeners of ours, when stopped', async () => {
    const { fake, client, adapter } = await start();
    const before = client.eventNames();
    await listenTo(adapter);
    await adapter.stop();
    expect([client.isReady(), fake.listening(), client.eventNames()]).toEqual([true, true, before]);
  });

  it('turns a message or an interaction into its origin and chat', async () => {
    const { fake, client, adapter, ana } = await start();
    const hand = { kind: 'hand', participants: [{ platform: 'discord', userId: ana, name: 'user01' }] };
    const bot = { platform: 'discord', selfId: fake.selfId, name: expect.stringMatching(/^#./) };
    async function turnAfter(saying: Promise<void>) {
      const [[message]] = await Promise.all([once(client, 'messageCreate'), saying]);
      return adapter.turn(message);
    }
    expect(await turnAfter(fake.say(ana, fake.group, 'go'))).toEqual({ origin: hand, chat: { ...bot, ...fake.group } });
    expect((await turnAfter(fake.say(ana, fake.thread, 'go'))).chat).toEqual({ ...bot, ...fake.thread });
    const fromWebhook = await turnAfter(fake.say(ana, fake.group, 'go', { fields: { webhook_id: ana } }));
    expect(fromWebhook.origin).toEqual({ kind: 'autonomous', participants: [] });

    const answered = fake.command(ana, fake.thread, '/deploy');
    const [interaction] = await once(client, 'interactionCreate');
    expect(adapter.turn(interaction)).toEqual({ origin: hand, chat: { ...bot, ...fake.thread } });
    await Promise.all([answered, interaction.reply({ content: 'Asked.', flags: 'Ephemeral' })]);
  });
});
