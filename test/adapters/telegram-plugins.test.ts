import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { autoRetry } from '@grammyjs/auto-retry';
import { type ConversationFlavor, conversations, createConversation } from '@grammyjs/conversations';
import { run, sequentialize } from '@grammyjs/runner';
import { Bot, type Context, type SessionFlavor, session, webhookCallback } from 'grammy';
import type { Update } from 'grammy/types';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { telegram } from '../../src/adapters/telegram/index.ts';
import { createCountersign } from '../../src/index.ts';
import { backupSqlite } from '../../src/store/sqlite.ts';
import { peopleOf } from '../e2e/kit.ts';
import { memoryLog } from '../support/service.ts';
import { tempDir } from '../support/temp.ts';
import { SOON } from '../support/use-fake.ts';
import { setUp } from './telegram-kit.ts';

type Ctx = ConversationFlavor<Context & SessionFlavor<{ said: string[] }>>;

async function hostBot(mode = 'bot.start()', options = {}, dataDir = tempDir(), platform?) {
  const { fake, ana, bo } = platform ?? (await setUp());
  const bot = new Bot<Ctx>(fake.token, { client: { apiRoot: fake.url } });
  const adapter = telegram({ bot, ...options });
  const cs = await createCountersign({
    dataDir,
    owners: [`telegram:${ana}`],
    adapters: [adapter],
    logger: memoryLog(),
  });
  onTestFinished(() => cs.close());
  const guarded = cs.guard('deploy', async (_: object) => 'deployed');

  async function start() {
    if (mode === 'bot.start()') {
      const running = bot.start();
      onTestFinished(() => bot.stop().then(() => running));
    } else if (mode === 'the runner') {
      const runner = run(bot, { runner: { silent: true } });
      onTestFinished(() => runner.stop());
    } else {
      // Telegram sends a chat's next update only once the request of the last one has been answered.
      const webhook = webhookCallback(bot, 'callback');
      void (async () => {
        for (let next = 0; ; next++)
          await webhook((await fake.until(() => fake.unconfirmed()[next])) as Update, () => {});
      })();
      return;
    }
    await fake.until(() => fake.listening());
  }
  const deploy = (ctx: Context) => guarded({}, adapter.turn(ctx));
  const approve = async () => fake.tap(ana, await peopleOf(fake).card(), 'Approve');
  const said = (text: string) => fake.until(() => fake.messages.find((seen) => seen.text.includes(text)));
  return { fake, ana, bo, bot, cs, dataDir, start, deploy, approve, said, dm: { userId: ana } };
}

/** Like a file or a database, and unlike grammY's default, it hands out copies. */
function serialisingStore() {
  const rows = new Map<string, string>();
  return {
    read: async (key: string) => JSON.parse(rows.get(key) ?? 'null') ?? undefined,
    write: async (key: string, value: object) => void rows.set(key, JSON.stringify(value)),
    delete: async (key: string) => void rows.delete(key),
  };
}

/** Its handler awaits an approval, with a session on its context. */
async function botThatWaits() {
  const host = await hostBot();
  const heard: string[] = [];
  host.bot.use(session({ initial: () => ({ said: [] }) }));
  host.bot.hears('ping', (ctx) => ctx.reply('pong'));
  host.bot.hears('deploy', (ctx) => host.deploy(ctx).catch((error) => heard.push(error.source)));
  host.bot.on('message:text', (ctx) => heard.push(ctx.message.text));
  await host.start();
  await host.fake.say(host.ana, host.dm, 'deploy');
  await host.said('deploy');
  return { ...host, heard };
}

describe('while a handler with a session awaits an approval', () => {
  it('a bare /pause does not wait behind it', async () => {
    const { fake, ana, dm, heard } = await botThatWaits();
    await fake.say(ana, dm, '/pause');
    await vi.waitFor(() => expect(heard).toEqual(['paused', '/pause']), SOON);
  });

  it('another process leaves its waiting updates alone', async () => {
    const first = await botThatWaits();
    await first.fake.say(first.ana, first.dm, 'later');
    await first.fake.say(first.bo, { userId: first.bo }, 'ping');
    await first.said('pong');
    const { bot } = await hostBot('by hand', {}, first.dataDir, first);
    bot.on('message:text', () => first.heard.push('twice'));
    await bot.init();
    await bot.handleUpdate({ update_id: 1 });
    await first.approve();
    await vi.waitFor(() => expect(first.heard).toEqual(['later']), SOON);
  });
});

describe.each(['bot.start()', 'the runner', 'a webhook'])("grammY's plugins under %s", (mode) => {
  const byChat = (ctx: Context) => ctx.chat?.id.toString();
  const orderings = mode === 'the runner' ? ['sequentialize'] : ['sequentialize', 'nothing else'];

  it.each(orderings)(
    'keeps what arrives during a wait in a session, with %s, and serves other chats',
    async (ordering) => {
      const { fake, ana, bo, bot, start, deploy, approve, said, dm } = await hostBot(mode);
      const storage = serialisingStore();
      bot.api.config.use(autoRetry());
      if (ordering === 'sequentialize') bot.use(sequentialize(byChat));
      bot.use(session({ initial: () => ({ said: [] }), storage }));
      bot.on('message:text', async (ctx) => {
        ctx.session.said.push(ctx.message.text);
        if (ctx.message.text === 'deploy') ctx.session.said.push(await deploy(ctx));
        if (ctx.message.text === 'ping') await ctx.reply('pong');
      });
      await start();

      await fake.say(ana, dm, 'deploy');
      await said('deploy');
      for (const text of ['a', 'b', 'c']) await fake.say(ana, dm, text);
      await fake.say(bo, { userId: bo }, 'ping');
      await said('pong');
      await approve();
      await vi.waitFor(
        async () => expect(await storage.read(ana)).toEqual({ said: ['deploy', 'deployed', 'a', 'b', 'c'] }),
        SOON,
      );
    },
  );

  it('gives the next start what waited at a crash, once and in order, and stores it sealed', async () => {
    const first = await botThatWaits();
    const { fake, ana, bo, dm } = first;
    for (const text of ['first words', 'second words']) await fake.say(ana, dm, text);
    await fake.say(bo, { userId: bo }, 'ping');
    await first.said('pong');
    await first.bot.stop();
    const dataDir = tempDir();
    backupSqlite(first.dataDir, join(dataDir, 'countersign.db'));
    expect(readFileSync(join(dataDir, 'countersign.db')).includes('first words')).toBe(false);

    const heard: string[] = [];
    async function restart(how: string) {
      const next = await hostBot(how, {}, dataDir, first);
      next.bot.on('message:text', (ctx) => heard.push(ctx.message.text));
      return next;
    }
    const second = await restart(mode);
    await second.start();
    if (mode === 'bot.start()') await vi.waitFor(() => expect(heard).toHaveLength(2), SOON);
    await fake.say(ana, dm, 'after');
    await vi.waitFor(() => expect(heard).toEqual(['first words', 'second words', 'after']), SOON);
    await second.cs.close();

    const { bot } = await restart('by hand');
    await bot.init();
    await bot.handleUpdate({ update_id: 1 });
    expect(heard).toHaveLength(3);
  });

  it('hears the tap behind updates that sequentialize holds back', async () => {
    const { fake, ana, bo, bot, start, deploy, approve, dm } = await hostBot(mode);
    const order: string[] = [];
    bot.use(sequentialize(() => 'everything'));
    bot.on('message:text', async (ctx) =>
      order.push(ctx.message.text === 'deploy' ? await deploy(ctx) : ctx.message.text),
    );
    await start();
    await fake.say(ana, dm, 'deploy');
    await fake.say(bo, { userId: bo }, 'a');
    await fake.say(bo, { userId: bo }, 'b');
    await approve();
    await vi.waitFor(() => expect(order).toEqual(['deployed', 'a', 'b']), SOON);
  });

  it('runs a call once inside a conversation, which then gets the message that came meanwhile', async () => {
    const { fake, ana, bot, start, deploy, approve, said, dm } = await hostBot(mode);
    bot.use(conversations());
    bot.use(
      createConversation<Ctx, Context>(async (conversation, ctx) => {
        const result = await conversation.external((outer) => deploy(outer));
        const { message } = await conversation.waitFor('message:text');
        await ctx.reply(`${result}, then ${message.text}`);
      }, 'release'),
    );
    bot.command('release', (ctx) => ctx.conversation.enter('release'));
    await start();
    await fake.say(ana, dm, '/release');
    await said('deploy');
    await fake.say(ana, dm, 'thanks');
    await approve();
    await said('deployed, then thanks');
    expect(fake.messages).toHaveLength(2);
  });
});

describe('a command that the host bot has too', () => {
  it.each(['pause', 'back', 'history'])('/%s runs theirs alone, and ours follows /countersign', async (name) => {
    const { fake, ana, bot, start, dm } = await hostBot();
    bot.command(name, (ctx) => ctx.reply('Theirs.'));
    await start();
    expect(await fake.command(ana, dm, name)).toBe('Theirs.');
    expect(await fake.command(ana, dm, 'countersign', name)).toMatch(
      /Paused.*\/countersign resume|Welcome back|No requests/,
    );
    expect(fake.messages).toHaveLength(2);
  });

  it('runs ours where they have none, even behind a handler of every message', async () => {
    const { fake, ana, bot, start, dm } = await hostBot();
    bot.on('message', () => {});
    await start();
    expect(await fake.command(ana, dm, 'pause')).toContain('Paused');
  });

  it('leaves even /pending to them without short commands', async () => {
    const { fake, ana, bot, start, dm } = await hostBot('bot.start()', { shortCommands: false });
    bot.command('pending', (ctx) => ctx.reply('Theirs.'));
    await start();
    expect(await fake.command(ana, dm, 'pending')).toBe('Theirs.');
    expect(await fake.command(ana, dm, 'countersign', 'pending')).toContain('Nothing is waiting');
  });
});
