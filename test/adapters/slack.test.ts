import { afterEach, describe, expect, it, vi } from 'vitest';
import { slack } from '../../src/adapters/slack/index.ts';
import type { Message, Span } from '../../src/chat-surface/adapter.ts';
import { serve } from '../support/loopback.ts';
import { SOON } from '../support/use-fake.ts';
import { card, failureOf, listenTo, PROMPT, plain } from './kit.ts';
import { useSlack } from './slack-kit.ts';

const FILE = { name: 'facts.txt', content: '/etc/hostname' };
const withSmall = (...spans: Span[]): Message => ({
  ...card(),
  blocks: [...plain('Title').blocks, { kind: 'small', spans }],
  buttons: [],
});

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

describe('Slack cards', () => {
  it("draws rich text, small print with the time in the reader's zone, and coloured buttons", async () => {
    const { post } = await useSlack();
    expect((await post()).payload).toMatchObject({
      text: 'Run npm publish',
      unfurl_links: 'false',
      unfurl_media: 'false',
      blocks: [
        {
          type: 'rich_text',
          elements: [
            { elements: [{ text: 'Run a command', style: { bold: true } }] },
            { type: 'rich_text_preformatted', language: 'bash', elements: [{ text: 'npm publish' }] },
            { elements: [{ text: 'Folder ' }, { text: '/srv/app', style: { code: true } }] },
          ],
        },
        { type: 'context', elements: [{ text: 'Expires <!date^1798880000^{date_short_pretty} {time}|in 5 minutes>' }] },
        { type: 'actions', elements: [{ style: 'primary' }, { style: 'danger' }] },
        { type: 'actions', elements: [{ text: { text: 'Deny with reason' } }] },
      ],
    });
  });

  it.each(['a *b* _c_ ~d~ `e`', ':smile:', '<!here> & example.com'])('shows small print %j as it is', async (text) => {
    const { post } = await useSlack();
    expect(await post(withSmall({ kind: 'text', text }))).toMatchObject({
      text: `Title\n${text}`,
      pinged: [],
      linked: [],
    });
  });

  it('accepts empty blocks, and an edit down to small print alone', async () => {
    const { adapter, fake } = await useSlack();
    const blocks: Message['blocks'] = [
      { kind: 'line', spans: [{ kind: 'text', text: '' }] },
      { kind: 'code', text: '' },
      { kind: 'small', spans: [] },
    ];
    const posted = await adapter.send(fake.group, { ...card(), blocks }, 'key');
    await adapter.edit(posted, { ...card(), blocks: withSmall({ kind: 'text', text: 'Expired' }).blocks.slice(1) });
    expect(fake.messages[0]?.text).toBe('Expired');
  });

  it('shortens a long notification line between characters', async () => {
    const { post } = await useSlack();
    const { payload } = await post({ ...card(), summary: `&${'😀'.repeat(5000)}` });
    expect(payload).toMatchObject({ text: `&amp;${'😀'.repeat(149)}…` });
  });

  it('does not fit more blocks, or a longer label, than Slack takes', async () => {
    const { adapter } = await useSlack();
    const rows = (count: number) => Array.from({ length: count }, (_, row) => [{ label: 'x', data: `${row}` }]);
    expect(adapter.fits({ ...plain('x'), buttons: rows(49) })).toBe(true);
    expect(adapter.fits({ ...plain('x'), buttons: rows(50) })).toBe(false);
    expect(adapter.fits({ ...plain('x'), buttons: [[{ label: 'x'.repeat(76), data: 'x' }]] })).toBe(false);
  });

  it('paces a thread with its channel, and edits apart from sends', async () => {
    const { adapter, fake } = await useSlack();
    expect(adapter.pace('send', fake.thread)).toEqual(adapter.pace('send', fake.group));
    const keys = [...adapter.pace('send', fake.group), ...adapter.pace('edit', fake.group)].map(({ key }) => key);
    expect(new Set(keys).size).toBe(keys.length);
  });
});

describe('Slack files', () => {
  it('resolves only once Slack shows the file in the chat', async () => {
    const { adapter, fake } = await useSlack();
    const release = fake.holdFiles();
    const sent = adapter.sendFile(fake.thread, FILE, 'key').then(() => fake.messages.map(({ file }) => file));
    await fake.until(() => fake.calls.filter((call) => call === 'files.info').length === 2);
    release();
    expect(await sent).toEqual([FILE]);
  });

  it('does not claim a file that never shows up', async () => {
    const { adapter, fake } = await useSlack();
    fake.holdFiles();
    const failure = failureOf(fake, adapter.sendFile(fake.group, FILE, 'key'));
    await fake.until(() => fake.calls.includes('files.info'));
    vi.setSystemTime(Date.now() + 60_000);
    expect((await failure).kind).toBe('unknown');
  });

  it("takes Slack's word for the upload when it may not look", async () => {
    const { adapter, fake } = await useSlack();
    fake.scopes.delete('files:read');
    await adapter.sendFile(fake.group, FILE, 'key');
    expect(fake.messages).toMatchObject([{ file: FILE }]);
    expect(fake.calls).not.toContain('files.info');
    expect(await adapter.diagnose()).toEqual([]);
  });

  it.each([
    { body: { ok: false, error: 'unknown_method' } },
    { body: { ok: false, error: 'missing_scope' } },
    { body: { ok: true } },
    { status: 404 },
  ])('does without look-ups that answer %j', async (reply) => {
    const { adapter, fake } = await useSlack();
    fake.override(/\.info$/, reply);
    await adapter.reach(fake.group);
    await adapter.sendFile(fake.group, FILE, 'key');
    expect(fake.messages).toMatchObject([{ file: FILE }]);
  });
});

describe('Slack taps and commands', () => {
  it('acknowledges a tap while its handler has yet to say anything', async () => {
    const { adapter, fake, post, ana } = await useSlack();
    const heard = await listenTo(adapter, { tap: () => new Promise(() => {}) });
    const tapped = fake.tap(ana, await post(), 'Approve');
    await fake.until(() => fake.acknowledged() === 1);
    await heard.taps[0]?.answer('<late> & sure');
    expect((await tapped).reply).toBe('<late> & sure');
  });

  it('takes a tap without a container, a trigger or a response URL, and answers it privately', async () => {
    const { adapter, fake, post, ana } = await useSlack();
    const heard = await listenTo(adapter, { tap: (tap) => tap.answer('No.') });
    const fields = { container: undefined, trigger_id: undefined, response_url: null };
    await fake.tap(ana, await post(card(), fake.thread), 'Approve', { fields });
    expect(heard.taps).toMatchObject([{ chat: fake.thread, message: { chatId: fake.thread.chatId } }]);
    expect(fake.whispers).toEqual([{ userId: ana, where: fake.thread, text: 'No.' }]);
  });

  it('reports a modal that comes too late for its tap', async () => {
    const { adapter, fake, post, ana } = await useSlack();
    const heard = await listenTo(adapter);
    await fake.tap(ana, await post(), 'Deny with reason');
    vi.setSystemTime(Date.now() + 3001);
    expect(await failureOf(fake, Promise.resolve(heard.taps[0]?.promptText(PROMPT)))).toMatchObject({
      kind: 'lasting',
      message: expect.stringContaining('expired_trigger_id'),
    });
  });

  it("answers a note in the card's thread, even from a later process", async () => {
    const { adapter, fake, post, ana } = await useSlack();
    await listenTo(adapter, { tap: async (tap) => void (await tap.promptText(PROMPT)) });
    const tapped = await fake.tap(ana, await post(card(), fake.thread), 'Deny with reason');
    await adapter.stop();
    const heard = await listenTo(fake.adapter(), { note: (note) => note.answer('Noted.').then(() => true) });
    await tapped.submitNote?.('Not today');
    expect(heard.notes).toMatchObject([{ ref: PROMPT.id, text: 'Not today' }]);
    expect(fake.whispers).toEqual([{ userId: ana, where: fake.thread, text: 'Noted.' }]);
  });

  it.each([
    ['', 'help', ''],
    ['approve it', 'help', ''],
    ['  PENDING ', 'pending', ''],
    ['pair\u00a0 a<b> &amp; c', 'pair', 'a<b> &amp; c'],
  ])('reads /countersign %j as %s %j', async (text, name, argument) => {
    const { adapter, fake, ana } = await useSlack();
    const heard = await listenTo(adapter);
    await fake.slash(ana, fake.group, '/countersign', text);
    expect(heard.commands).toMatchObject([{ name, argument }]);
  });

  it('does not take a DM between two people for a DM with the bot', async () => {
    const { adapter, fake, ana } = await useSlack();
    const heard = await listenTo(adapter);
    await fake.command(ana, { chatId: 'D0FRIENDS' }, 'pending');
    expect(heard.commands).toMatchObject([{ direct: false }]);
  });

  it('hears no bot, edit or notice as activity', async () => {
    const { adapter, fake, ana, bo } = await useSlack();
    const heard = await listenTo(adapter);
    const message = { type: 'message', channel: fake.group.chatId, ts: '1.1', user: ana };
    for (const change of [
      { bot_id: 'B0OTHER' },
      { subtype: 'message_changed' },
      { subtype: 'channel_join' },
      { user: 'USLACKBOT' },
      { type: 'reaction_added' },
      { user: bo, thread_ts: '1.1' },
    ]) {
      await fake.emit({ ...message, ...change });
    }
    expect(heard.activity).toEqual([{ user: { userId: bo }, chat: fake.group, direct: false }]);
  });
});

describe('Slack set-up', () => {
  it('names each missing scope and its fix, without opening a socket', async () => {
    const { adapter, fake } = await useSlack();
    fake.scopes.delete('commands');
    fake.scopes.delete('files:write');
    expect(await adapter.diagnose()).toEqual([
      { problem: expect.stringContaining('scope commands'), fix: expect.stringContaining('reinstall') },
      { problem: expect.stringContaining('scope files:write'), fix: expect.stringContaining('reinstall') },
    ]);
    expect(fake.sockets().opened).toBe(0);
    expect(await failureOf(fake, adapter.sendFile(fake.group, FILE, 'key'))).toMatchObject({
      kind: 'credentials',
      message: expect.stringContaining('files:write'),
    });
  });

  it('names the app token when the bot token stands in its place', async () => {
    const { fake } = await useSlack();
    const { SLACK_BOT_TOKEN: botToken, SLACK_API_URL: apiUrl } = fake.env;
    const adapter = slack({ botToken, appToken: botToken, apiUrl });
    const named = expect.stringContaining('SLACK_APP_TOKEN');
    expect(await adapter.diagnose()).toMatchObject([{ problem: named }]);
    expect(await failureOf(fake, listenTo(adapter))).toMatchObject({ kind: 'credentials', message: named });
  });

  it('names a token that is missing', async () => {
    const { fake } = await useSlack();
    const options = { botToken: fake.env.SLACK_BOT_TOKEN, appToken: ' ', apiUrl: fake.env.SLACK_API_URL };
    expect(() => slack(options)).toThrow('SLACK_APP_TOKEN');
  });

  it('takes the server from SLACK_API_URL, and links to the DM', async () => {
    const { fake } = await useSlack();
    vi.stubEnv('SLACK_API_URL', fake.env.SLACK_API_URL);
    const adapter = slack({ botToken: fake.env.SLACK_BOT_TOKEN, appToken: fake.env.SLACK_APP_TOKEN });
    expect((await adapter.identify()).link).toBe('https://slack.com/app_redirect?app=A0COUNTER&team=T0EXAMPLE');
    await listenTo(adapter);
    await vi.waitUntil(fake.listening, SOON);
  });

  it('tells a channel that the bot is not in, where its scopes let it look', async () => {
    const { adapter, fake } = await useSlack();
    fake.block(fake.group);
    expect((await failureOf(fake, adapter.reach(fake.group))).message).toMatch(/not_in_channel.*\/invite/);
    expect((await failureOf(fake, adapter.reach({ userId: 'ana' }))).message).toMatch(/user_not_found.*whoami/);
    fake.scopes.delete('channels:read');
    await adapter.reach(fake.group);
  });

  it.each([
    [200, '{"ok":false,"error":"ratelimited"}', 'passing'],
    [200, '{"ok":false,"error":"internal_error"}', 'unknown'],
    [200, '{"ok":false,"error":"ekm_access_denied"}', 'lasting'],
    [200, '{"ok":false,"error":"account_inactive"}', 'credentials'],
    [200, '{"ok":true}', 'unknown'],
    [200, '<html>Blocked: TOKEN</html>', 'unknown'],
    [404, 'Not found: TOKEN', 'lasting'],
  ])('sorts HTTP %i %s as %s', async (status, body, kind) => {
    const { fake } = await useSlack();
    const { SLACK_BOT_TOKEN: botToken, SLACK_APP_TOKEN: appToken } = fake.env;
    const server = await serve((_, response) => response.writeHead(status).end(body.replace('TOKEN', botToken)));
    const adapter = slack({ botToken, appToken, apiUrl: `${server.url}/api/` });
    expect((await failureOf(fake, adapter.send(fake.group, card(), 'key'))).kind).toBe(kind);
  });
});
