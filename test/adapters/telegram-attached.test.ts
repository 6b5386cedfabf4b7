import { Bot, type BotError, webhookCallback } from 'grammy';
import type { Update } from 'grammy/types';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { type Turn, telegram } from '../../src/adapters/telegram/index.ts';
import type { FakeTelegram } from '../support/fake-telegram/index.ts';
import { SOON } from '../support/use-fake.ts';
import { card, listenTo, PROMPT } from './kit.ts';
import { gate, post, setUp } from './telegram-kit.ts';

async function ownBot() {
  const { fake, ana, bo } = await setUp();
  const bot = new Bot(fake.token, { client: { apiRoot: fake.url } });
  const errors: BotError[] = [];
  bot.catch((error) => void errors.push(error));
  async function start(options?: Parameters<Bot['start']>[0]) {
    const running = bot.start(options);
    onTestFinished(() => bot.stop().then(() => running));
    await fake.until(() => fake.listening());
  }
  return { fake, ana, bo, bot, errors, start };
}

const lastUpdate = (fake: FakeTelegram) => fake.unconfirmed().at(-1) as Update;

describe("Telegram on a user's own bot", () => {
  it.each(['before', 'after'])('takes only what is ours when attached %s the start', async (when) => {
    const { fake, ana, bot, start } = await ownBot();
    const theirs: unknown[] = [];
    bot.use((ctx) => void theirs.push(ctx.callbackQuery?.data ?? ctx.message?.text));
    if (when === 'after') await start();
    const adapter = telegram({ bot });
    const heard = await listenTo(adapter, {
      tap: (tap) => tap.promptText(PROMPT).then(() => {}),
      note: async (note) => note.text === 'because' && note.answer('Noted.').then(() => true),
    });
    if (when === 'before') await start();

    const dm = { userId: ana };
    const { seen } = await post(fake, adapter, dm);
    expect(await (await fake.tap(ana, seen, 'Deny with reason')).submitNote?.('because')).toBe('Noted.');
    expect(await fake.command(ana, dm, 'pending')).toBe('Ran pending');
    for (const text of ['/start', '/help', '/weather', 'hello']) await fake.say(ana, dm, text);
    await fake.say(ana, dm, 'a reply', { replyTo: seen });
    fake.push({ callback_query: { id: '1', from: { id: Number(ana) }, data: 'approve:t0ken' } });
    await vi.waitUntil(() => theirs.length === 6, SOON);

    expect(theirs).toEqual(['/start', '/help', '/weather', 'hello', 'a reply', 'approve:t0ken']);
    expect([heard.taps.length, heard.commands.length, heard.activity.length]).toEqual([1, 1, 5]);
    expect(fake.calls).not.toContain('setMyCommands');
    expect(adapter).toMatchObject({ attached: true });
  });

  it('hears the tap that a message handler awaits, and keeps their other updates in order', async () => {
    const { fake, ana, bot, start } = await ownBot();
    const adapter = telegram({ bot });
    const approved = gate();
    const order: string[] = [];
    bot.on('message:text', async (ctx) => {
      order.push(`begin ${ctx.message.text}`);
      await ctx.api.getMe();
      if (ctx.message.text === 'deploy') {
        adapter.awaiting?.();
        await adapter.send(adapter.turn(ctx).chat, card(), 'key');
        await approved.opened;
      }
      order.push(`end ${ctx.message.text}`);
    });
    await listenTo(adapter, { tap: (tap) => tap.answer().then(approved.open) });
    await start();

    for (const text of ['deploy', 'a', 'b']) await fake.say(ana, fake.thread, text);
    await fake.tap(ana, await fake.until(() => fake.messages[0]), 'Approve');
    await vi.waitUntil(() => order.length === 6, SOON);
    expect(order).toEqual(['begin deploy', 'begin a', 'end a', 'begin b', 'end b', 'end deploy']);
  });

  it('takes an error to bot.catch once, whether or not the handler awaited an approval', async () => {
    const { fake, ana, bot, errors, start } = await ownBot();
    const adapter = telegram({ bot });
    bot.on('message:text', async (ctx) => {
      if (ctx.message.text === 'late') adapter.awaiting?.();
      await ctx.api.getMe();
      throw new Error(ctx.message.text);
    });
    await start();
    for (const text of ['early', 'late']) await fake.say(ana, fake.group, text);
    await vi.waitUntil(() => errors.length === 2, SOON);
    expect(errors).toMatchObject([{ error: { message: 'early' } }, { error: { message: 'late' } }]);
    expect(bot.isRunning()).toBe(true);
  });

  it('does not let a slow tap of ours hold up the next', async () => {
    const { fake, ana, bo, bot, start } = await ownBot();
    const adapter = telegram({ bot });
    await listenTo(adapter, { tap: (tap) => (tap.user.userId === ana ? gate().opened : tap.answer('Done.')) });
    await start();
    const { seen } = await post(fake, adapter, fake.group);
    void fake.tap(ana, seen, 'Approve');
    expect((await fake.tap(bo, seen, 'Deny')).reply).toBe('Done.');
  });

  it('answers a webhook request while its handler awaits, and sends later calls on their own', async () => {
    const { fake, ana } = await setUp();
    const bot = new Bot(fake.token, { client: { apiRoot: fake.url, canUseWebhookReply: () => true } });
    const adapter = telegram({ bot });
    const approved = gate();
    bot.on('message', async (ctx) => {
      adapter.awaiting?.();
      await approved.opened;
      await ctx.reply('Deployed.');
    });
    await listenTo(adapter, { tap: (tap) => tap.answer().then(approved.open) });
    const webhook = webhookCallback(bot, 'callback');
    const respond = vi.fn();

    await fake.say(ana, fake.group, 'deploy');
    await webhook(lastUpdate(fake), respond);
    const tapped = fake.tap(ana, (await post(fake, adapter, fake.group)).seen, 'Approve');
    await Promise.all([tapped, webhook(lastUpdate(fake), respond)]);
    expect((await fake.until(() => fake.messages[1])).text).toBe('Deployed.');
    expect(respond).not.toHaveBeenCalled();
  });

  it('keeps their API plugins away from our cards', async () => {
    const { fake, bot } = await ownBot();
    bot.api.config.use((next, method, payload) => next(method, { ...payload, parse_mode: 'HTML' }));
    const { seen } = await post(fake, telegram({ bot }), fake.group, card('echo <b>'));
    expect(seen.payload).not.toHaveProperty('parse_mode');
  });

  it('leaves the bot running when stopped, and hands it everything', async () => {
    const { fake, ana, bot, start } = await ownBot();
    bot.command('pending', (ctx) => ctx.reply('Theirs.'));
    const adapter = telegram({ bot });
    await listenTo(adapter);
    await start();
    expect(adapter.health().connected).toBe(true);
    await adapter.stop();
    expect(await fake.command(ana, { userId: ana }, 'pending')).toBe('Theirs.');
    expect(adapter.health().connected).toBe(false);
  });

  it('finds that their allowed_updates leave out taps', async () => {
    const { bot, start } = await ownBot();
    await start({ allowed_updates: ['message'] });
    expect(await telegram({ bot }).diagnose()).toMatchObject([{ problem: expect.stringContaining('callback_query') }]);
  });

  it('turns an update into origin and chat', async () => {
    const { fake, ana, bo, bot, start } = await ownBot();
    const adapter = telegram({ bot });
    const turns: Turn[] = [];
    bot.use((ctx) => void turns.push(adapter.turn(ctx)));
    await start();
    const { seen } = await post(fake, adapter, fake.group);
    await fake.say(ana, fake.thread, 'in a topic');
    await fake.say(ana, fake.group, 'in a reply chain', { replyTo: seen });
    await fake.say(fake.anonymousAdmin, fake.group, 'from nobody');
    void fake.tap(bo, seen, 'Approve');
    await vi.waitUntil(() => turns.length === 4, SOON);

    const by = (userId: string) => ({ kind: 'hand', participants: [{ platform: 'telegram', userId, name: 'Person' }] });
    const chat = { platform: 'telegram', selfId: fake.selfId, name: 'Group', ...fake.group };
    expect(turns).toEqual([
      { origin: by(ana), chat: { ...chat, threadId: fake.thread.threadId } },
      { origin: by(ana), chat },
      { origin: { kind: 'autonomous', participants: [] }, chat },
      { origin: by(bo), chat },
    ]);
  });
});
