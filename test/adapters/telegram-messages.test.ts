import { afterEach, describe, expect, it, vi } from 'vitest';
import { telegram } from '../../src/adapters/telegram/index.ts';
import type { Block } from '../../src/chat-surface/adapter.ts';
import { SOON } from '../support/use-fake.ts';
import { card, failureOf, listenTo, PROMPT } from './kit.ts';
import { post, setUp } from './telegram-kit.ts';

afterEach(() => void vi.unstubAllEnvs());

describe('Telegram set-up', () => {
  it('takes its server from TELEGRAM_API_URL, with or without a last slash', async () => {
    const { fake } = await setUp();
    vi.stubEnv('TELEGRAM_API_URL', `${fake.url}/`);
    expect(await telegram({ token: fake.token }).identify()).toEqual({
      selfId: fake.selfId,
      name: `@${fake.username}`,
      link: `https://t.me/${fake.username}`,
    });
  });

  it('refuses a missing token, a malformed one and a server that is no URL', async () => {
    const { fake } = await setUp();
    expect(() => telegram({ token: '', apiUrl: fake.url })).toThrow('needs a token');
    expect(() => telegram({ token: fake.token, apiUrl: '127.0.0.1' })).toThrow('must be a web address');
    const error = await failureOf(fake, telegram({ token: `"${fake.token} x"`, apiUrl: fake.url }).identify());
    expect(error.kind).toBe('credentials');
  });

  it('paces by call and chat, with a DM more generous than a group', async () => {
    const { fake, adapter, ana } = await setUp();
    const [, group] = adapter.pace('send', fake.group);
    expect(adapter.pace('send', fake.thread)[1]).toEqual(group);
    expect(adapter.pace('edit', fake.group)[1]?.key).not.toBe(group?.key);
    expect(adapter.pace('send', { userId: ana })).toEqual(adapter.pace('send', fake.directChat(ana)));
    expect([adapter.pace('send', { userId: ana })[1]?.everyMs, group?.everyMs]).toEqual([1000, 3000]);
  });
});

describe('Telegram cards', () => {
  it('uses native entities and coloured buttons, with previews off', async () => {
    const { fake, adapter } = await setUp();
    expect((await post(fake, adapter, fake.group)).seen.payload).toMatchObject({
      text: 'Run a command\nnpm publish\nFolder /srv/app\nExpires in 5 minutes',
      entities: [
        { type: 'bold', offset: 0, length: 13 },
        { type: 'pre', language: 'bash', offset: 14, length: 11 },
        { type: 'bold' },
        { type: 'code' },
        { type: 'date_time', unix_time: 1_798_880_000, date_time_format: 'r' },
      ],
      link_preview_options: { is_disabled: true },
      reply_markup: { inline_keyboard: [[{ style: 'success' }, { style: 'danger' }], [{}]] },
    });
  });

  it('keeps whitespace at the ends of a message', async () => {
    const { fake, adapter } = await setUp();
    const blocks: Block[] = [{ kind: 'code', text: '  indented \n' }];
    expect((await post(fake, adapter, fake.group, { ...card(), blocks })).seen.text).toContain('  indented \n');
  });

  it.each(['a\tb', 'a\u030a', 'a\u0333', 'a\u033f', 'a\rb'])('knows that %j would be altered', async (text) => {
    expect((await setUp()).adapter.alters(text)).toBe(true);
  });

  it('gives up bold before it gives up on fitting', async () => {
    const { adapter } = await setUp();
    const fields = (count: number) => ({ ...card(), blocks: Array(count).fill(card().blocks[2]) });
    expect([adapter.fits(fields(90)), adapter.fits(fields(91))]).toEqual([true, false]);
  });

  it('posts in the General topic without naming it', async () => {
    const { fake, adapter } = await setUp();
    expect((await post(fake, adapter, { ...fake.group, threadId: '1' })).seen.where).toEqual(fake.group);
  });

  it('says for good that a deleted card cannot be edited', async () => {
    const { fake, adapter } = await setUp();
    const { posted, seen } = await post(fake, adapter, fake.group);
    fake.deleteMessage(seen);
    expect((await failureOf(fake, adapter.edit(posted, card('ls')))).kind).toBe('lasting');
  });

  it('finds out without posting that it is blocked, and names the fix', async () => {
    const { fake, adapter, ana } = await setUp();
    fake.block({ userId: ana });
    expect((await failureOf(fake, adapter.reach({ userId: ana }))).message).toContain('must unblock the bot');
  });

  it('learns of a group that moved from the service message and from a failed send', async () => {
    const { fake, adapter } = await setUp();
    const heard = await listenTo(adapter);
    const moved = fake.migrate(fake.basicGroup);
    expect((await failureOf(fake, adapter.send(fake.basicGroup, card(), 'key'))).movedTo).toBe(moved.chatId);
    await vi.waitUntil(() => heard.moves.length, SOON);
    expect(heard.moves).toEqual([[fake.basicGroup.chatId, moved.chatId]]);
  });
});

describe('a Bot API server that lacks something', () => {
  const refusal = (status: number, description: string) => ({
    status,
    body: { ok: false, error_code: status, description },
  });

  it('gets times as plain text, in sends and edits, with the other entities kept', async () => {
    const { fake, adapter } = await setUp();
    fake.override(
      /Message/,
      refusal(400, "Bad Request: can't parse MessageEntity: Unsupported type specified"),
      /date_time/,
    );
    const { posted, seen } = await post(fake, adapter, fake.group, card('curl example.com'));
    expect(seen).toMatchObject({ text: expect.stringContaining('Expires in 5 minutes'), linked: [] });
    await fake.adapter().edit(posted, card('ls'));
    expect(fake.messages).toMatchObject([{ edits: 1 }]);
  });

  it('still delivers cards and taps without the optional methods', async () => {
    const { fake, adapter, ana } = await setUp();
    fake.override(/setMyCommands|getWebhookInfo|sendChatAction/, refusal(404, 'Not Found: method not found'));
    const heard = await listenTo(adapter);
    await adapter.reach(fake.group);
    await fake.tap(ana, (await post(fake, adapter, fake.group)).seen, 'Approve');
    expect([heard.taps.length, adapter.health(), await adapter.diagnose()]).toEqual([1, { connected: true }, []]);
  });
});

describe('Telegram taps', () => {
  it('are not vouched for with data that is on no button, or with a stub for a message', async () => {
    const { fake, adapter, ana } = await setUp();
    const heard = await listenTo(adapter);
    const { posted, seen } = await post(fake, adapter, fake.group);
    const stub = { chat: { id: Number(posted.chatId) }, message_id: Number(posted.messageId), date: 0 };
    await fake.tap(ana, seen, 'Approve', { fields: { data: 'countersign:approve:other' } });
    await fake.tap(ana, seen, 'Approve', { fields: { message: stub } });
    expect(heard.taps).toMatchObject(Array(2).fill({ message: posted, vouched: false }));
  });
});

describe('what people type in Telegram', () => {
  it('keeps DM-only commands out of the menu of groups', async () => {
    const { fake, adapter } = await setUp();
    await listenTo(adapter);
    expect([fake.menu(), fake.groupMenu()]).toEqual([
      ['pending', 'help', 'pair'],
      ['pending', 'help'],
    ]);
  });

  it.each([
    ['DM', '/start hello', { name: 'start', argument: 'hello' }],
    ['DM', '/PAIR\n AbC ', { name: 'pair', argument: 'AbC' }],
    ['DM', '/nonsense', { name: 'help' }],
    ['DM', '/srv/app is full', undefined],
    ['DM', 'see /pending', undefined],
    ['group', '/pending', { name: 'pending' }],
    ['group', '/pending@Countersign_Test_Bot', { name: 'pending', argument: '' }],
    ['group', '/nonsense@countersign_test_bot', { name: 'help' }],
    ['group', '/nonsense', undefined],
    ['group', '/pending@another_bot', undefined],
  ])('in a %s, %j is the command %j', async (place, text, command) => {
    const { fake, adapter, ana } = await setUp();
    const heard = await listenTo(adapter);
    await fake.say(ana, place === 'DM' ? { userId: ana } : fake.group, text);
    await vi.waitUntil(() => heard.commands.length + heard.activity.length, SOON);
    expect(heard.commands).toMatchObject(command ? [command] : []);
  });

  it('hears no anonymous admin, bot, linked channel, stale message or forwarded command', async () => {
    const { fake, adapter, ana, bo } = await setUp();
    const heard = await listenTo(adapter);
    const { seen } = await post(fake, adapter, fake.group);
    await fake.tap(fake.anonymousAdmin, seen, 'Approve');
    await fake.say(fake.anonymousAdmin, fake.group, '/pending', { replyTo: seen });
    fake.write(bo, fake.group, '/pending', { from: { id: 99, is_bot: true, first_name: 'Bot' } });
    fake.write(bo, fake.group, '/pending', { sender_chat: { id: -1003, type: 'channel' } });
    fake.write('777000', fake.group, '/pending');
    fake.write(bo, fake.group, '/pending', { date: Math.floor(Date.now() / 1000) - 3600 });
    fake.write(ana, fake.group, '/pending', { forward_origin: { type: 'hidden_user' } });
    await vi.waitUntil(() => heard.activity.length, SOON);
    expect(heard).toMatchObject({ taps: [], commands: [], notes: [], activity: [{ user: { userId: ana } }] });
  });

  it('aims a prompt at the tapper, and says who replied to it', async () => {
    const { fake, adapter, ana, bo } = await setUp();
    const refs: string[] = [];
    const heard = await listenTo(adapter, {
      tap: async (tap) => void refs.push(await tap.promptText(PROMPT)),
      note: async () => true,
    });
    await fake.tap(ana, (await post(fake, adapter, fake.thread)).seen, 'Deny with reason');
    const prompt = fake.messages.at(-1);
    expect(prompt).toMatchObject({ where: fake.thread, pinged: [ana], text: expect.stringContaining(PROMPT.label) });
    await fake.say(bo, fake.thread, '/pending', { replyTo: prompt });
    await vi.waitUntil(() => heard.notes.length, SOON);
    expect(heard).toMatchObject({ notes: [{ ref: refs[0], user: { userId: bo } }], commands: [] });
    expect(refs[0]).toContain(fake.thread.chatId);
  });
});
