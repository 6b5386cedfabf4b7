import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { discord } from '../../src/adapters/discord/index.ts';
import type { Adapter, Message } from '../../src/chat-surface/adapter.ts';
import { type FakeDiscord, startFakeDiscord } from '../support/fake-discord/index.ts';
import type { Seen } from '../support/platform.ts';
import { SOON } from '../support/use-fake.ts';
import { card, failureOf, listenTo, PROMPT, plain } from './kit.ts';

let fake: FakeDiscord;
let adapter: Adapter;
let ana: string;

async function post(message = card()) {
  await adapter.send(fake.group, message, `key-${fake.messages.length}`);
  return fake.messages.at(-1) as Seen;
}

beforeEach(async () => {
  fake = await startFakeDiscord();
  onTestFinished(fake.close);
  adapter = fake.adapter();
  [ana] = fake.users;
});

afterEach(() => {
  vi.unstubAllEnvs();
  expect(fake.violations).toEqual([]);
});

describe('a Discord account', () => {
  it('is invited with four permissions and no more', async () => {
    const query = new URL((await adapter.identify()).link ?? '').searchParams;
    expect(Object.fromEntries(query)).toEqual({
      client_id: fake.applicationId,
      scope: 'bot applications.commands',
      permissions: String(2 ** 10 + 2 ** 11 + 2 ** 15 + 2 ** 38),
    });
  });

  it('takes its server from the environment, and a token as it was pasted', async () => {
    vi.stubEnv('DISCORD_API_URL', `${fake.apiUrl}/`);
    expect((await discord({ token: ` Bot ${fake.token}\n` }).identify()).selfId).toBe(fake.selfId);
  });

  it.each(['', 'two words', 'tökén'])('refuses the token %j at once', (token) => {
    expect(() => discord({ token, apiUrl: fake.apiUrl })).toThrow('empty or malformed');
  });

  it('finds an endpoint URL, a bot in no server, and logins running out', async () => {
    Object.assign(fake.account, { interactionsUrl: 'https://example.com/', inGuild: false, loginsLeft: 40 });
    expect((await adapter.diagnose()).map(({ problem }) => problem)).toEqual(
      ['Endpoint URL', 'in no server', '40 of'].map((part) => expect.stringContaining(part)),
    );
  });

  it('names the permissions that a channel or its thread lacks', async () => {
    fake.deny(fake.group, 'sendInThreads');
    await adapter.reach(fake.group);
    expect((await failureOf(fake, adapter.reach(fake.thread))).message).toContain('lacks Send Messages in Threads');
    fake.deny(fake.group, 'attach');
    expect((await failureOf(fake, adapter.reach(fake.group))).message).toContain('lacks Attach Files in');
  });

  it('cannot reach a category, an unknown channel, or a name in place of an id', async () => {
    for (const [to, part] of [
      [fake.category, 'category'],
      [{ chatId: '700000000000000099' }, 'no such channel'],
      [{ chatId: '#deploys' }, 'all digits'],
      [{ userId: 'ana' }, 'all digits'],
    ] as const) {
      const error = await failureOf(fake, adapter.reach(to));
      expect(error).toMatchObject({ kind: 'lasting', message: expect.stringContaining(part) });
    }
  });

  it('paces sends and edits apart', () => {
    expect(adapter.pace('send', fake.group)[0]?.key).not.toBe(adapter.pace('edit', fake.group)[0]?.key);
  });
});

describe('Discord messages', () => {
  it('are posted once when a send is repeated after its answer was lost', async () => {
    fake.failNext('send', 'reset-after');
    await failureOf(fake, adapter.send(fake.group, card(), 'key'));
    const posted = await adapter.send(fake.group, card(), 'key');
    await adapter.edit(posted, card('make clean'));
    expect(fake.messages).toMatchObject([{ edits: 1 }]);
  });

  it('are kept apart by chat and from their file, even under one key', async () => {
    await adapter.sendFile(fake.group, { name: 'a.txt', content: 'a' }, 'key');
    await adapter.send(fake.group, card(), 'key');
    await adapter.send(fake.thread, card(), 'key');
    expect(fake.messages).toHaveLength(3);
  });

  it('are edited in an archived thread, but not in a locked one', async () => {
    const posted = await adapter.send(fake.thread, card(), 'key');
    fake.archiveThread();
    await adapter.edit(posted, { ...card(), buttons: [] });
    expect(fake.messages).toMatchObject([{ buttons: [] }]);
    fake.archiveThread({ locked: true });
    expect((await failureOf(fake, adapter.edit(posted, card()))).message).toContain('locked');
  });

  it('show the whole card where embeds are off', async () => {
    fake.deny(fake.group, 'embed');
    const { payload } = await post();
    expect(payload.embeds).toBeUndefined();
    expect(payload.content).toBe(
      '### Run a command\n```bash\nnpm publish\n```\n**Folder** `/srv/app`\n-# Expires <t:1798880000:R>',
    );
  });

  it.each(['# a', '-# a', '1. a', '> a', 'discord.gg/abc', '[a](https://example.com)', '<@&1> @here', 'a_b_ *c* \\'])(
    'show the summary %j as it is',
    async (summary) => {
      expect(await post({ ...card(), summary, blocks: [] })).toMatchObject({ text: summary, linked: [], pinged: [] });
    },
  );

  it('fit with any summary beside many mentions', async () => {
    const spans = Array.from({ length: 80 }, (_, index) => ({
      kind: 'mention' as const,
      userId: String(10n ** 19n + BigInt(index)),
      label: 'approver',
    }));
    const message: Message = { ...card(), summary: '<'.repeat(9000), blocks: [{ kind: 'line', spans }], ping: true };
    expect(adapter.fits(message)).toBe(true);
    expect((await post(message)).pinged).toHaveLength(80);
  });

  it.each(['', '\n', '```', '`', 'a\n```\n**b**'])(
    'keep the code %j from running into the next block',
    async (text) => {
      const blocks: Message['blocks'] = [text, '**https://example.com**'].map((text) => ({ kind: 'code', text }));
      expect(await post({ ...card(), summary: 'x', blocks })).toMatchObject({
        text: `${text}\n**https://example.com**`,
        linked: [],
      });
    },
  );

  it('keep neighbouring literals apart', async () => {
    const spans = ['a', '`', '*b*', ' ` '].map((text) => ({ kind: 'literal' as const, text }));
    expect((await post({ ...card(), summary: 'x', blocks: [{ kind: 'line', spans }] })).text).toBe('a`*b* ` ');
  });

  it('keep a link of our own whole', async () => {
    const link = 'http://127.0.0.1:8471/console#a_b_c';
    expect((await post({ ...plain(`Open ${link} now`), summary: 'Console' })).linked).toEqual([link]);
  });

  it('count runs of backticks and outer newlines as altered, and a lone backtick not', () => {
    expect(['a``b', '\na', 'a\n', 'echo `date`'].map(adapter.alters)).toEqual([true, true, true, false]);
  });
});

describe('Discord events', () => {
  it('offer the note behind a button once the tap was deferred', async () => {
    const heard = await listenTo(adapter, {
      tap: (tap) => tap.defer().then(async () => void (await tap.promptText(PROMPT))),
      note: (note) => note.answer('Passed on.').then(() => true),
    });
    const tapped = await fake.tap(ana, await post(), 'Deny with reason');
    expect(await tapped.submitNote?.('Use staging')).toBe('Passed on.');
    expect(heard.notes).toMatchObject([{ ref: PROMPT.id, text: 'Use staging' }]);
    expect(heard.taps).toHaveLength(1);
  });

  it('acknowledge a note in time although its handler is slow', async () => {
    await listenTo(adapter, {
      tap: async (tap) => void (await tap.promptText(PROMPT)),
      note: () => new Promise(() => {}),
    });
    const tapped = await fake.tap(ana, await post(), 'Deny with reason');
    expect(await tapped.submitNote?.('Use staging')).toBe('');
  });

  it('take a second answer to a redelivered tap as done', async () => {
    const answered: string[] = [];
    const heard = await listenTo(adapter, {
      tap: (tap) => tap.answer('Done.').then(() => void answered.push(tap.data)),
    });
    expect((await fake.tap(ana, await post(), 'Approve', { redeliver: true })).reply).toBe('Done.');
    await vi.waitUntil(() => answered.length === 2, SOON);
    expect(heard.logs).toEqual([]);
  });

  it('take a tap that names its channel by id alone, in a server and in a DM', async () => {
    const heard = await listenTo(adapter);
    await post();
    await adapter.send({ userId: ana }, card(), 'key');
    const fields = { channel: undefined, message: undefined };
    for (const seen of fake.messages) await fake.tap(ana, seen, 'Approve', { fields });
    expect(heard.taps).toMatchObject([
      { chat: fake.group, direct: false },
      { chat: fake.directChat(ana), direct: true },
    ]);
  });

  it('arrive although every optional look-up and the menu are refused', async () => {
    const refused = { status: 404, body: { code: 0, message: '404: Not Found' } };
    fake.override(/applications|guilds/, refused);
    expect([(await adapter.identify()).selfId, await adapter.diagnose()]).toEqual([fake.selfId, []]);
    await adapter.reach(fake.group);
    fake.override(/channels\/\d+$/, refused);
    const heard = await listenTo(adapter);
    await fake.tap(ana, await post(), 'Approve');
    await fake.say(ana, fake.group, 'hello');
    await vi.waitUntil(() => heard.activity.length, SOON);
    expect(heard).toMatchObject({ taps: [{ chat: fake.group }], activity: [{ chat: fake.group }] });
  });

  it('pass on a subcommand that is no longer in the menu as help', async () => {
    await listenTo(adapter);
    expect(await fake.command(ana, fake.group, 'retired')).toBe('Ran help');
  });

  it('leave out bots, webhooks and notices', async () => {
    const heard = await listenTo(adapter);
    await post();
    for (const fields of [{ author: { id: ana, bot: true } }, { webhook_id: ana }, { type: 7 }]) {
      await fake.say(ana, fake.group, 'hello', { fields });
    }
    await fake.say(fake.users[1], fake.group, 'hello');
    await vi.waitUntil(() => heard.activity.length, SOON);
    expect(heard.activity.map(({ user }) => user.userId)).toEqual([fake.users[1]]);
  });
});
