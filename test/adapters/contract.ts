import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Adapter, Destination, Message, Span } from '../../src/chat-surface/adapter.ts';
import type { FakePlatform, Fault, Seen } from '../support/platform.ts';
import { startProxy } from '../support/proxy.ts';
import { SOON } from '../support/use-fake.ts';
import { card, expectNoToken, failureOf, listenTo, MENU, PROMPT, plain } from './kit.ts';

const FILE = { name: 'facts.txt', content: 'échó 你好 😀\n\t<b>&amp;</b>\r\n' };

/** Pieces that one platform or another would take for markup, a mention, a link or a command. */
const TRICKS = [
  ...['`', '``', '```', '`````', '```js', '*', '**b**', '_i_', '__', '~s~', '||x||', '\\', '> q', '# h', '-# s', '- l'],
  ...['<', '>', '&', '&amp;', '&lt;', '"', '<b>', '</code>', '</pre>', '[a](https://example.com)', ':smile:'],
  ...['@everyone', '@here', '@some_name', '<!channel>', '<!here>', '<#C012AB>', '<t:1:R>', '</pending:1>', '/start'],
  ...['https://example.com/a?b=c', '<https://example.com|a>', 'www.example.com', 'run.sh', 'a@example.com', '#tag'],
  ...[' ', '  ', '\n', '\n\n', '\t', 'a', 'é', 'a\u030a', '\u202f', '\u00a0', '你好', '😀', 'שלום'],
];

/** What every adapter must do, on its real SDK against its platform's fake. */
export function adapterContract(name: string, startFake: () => Promise<FakePlatform>) {
  describe(`${name} adapter contract`, () => {
    let fake: FakePlatform;
    let adapter: Adapter;
    let ana: string;
    let bo: string;
    let keys = 0;

    const key = () => `key-${++keys}`;
    const place = (kind: string): Destination =>
      kind === 'DM' ? { userId: ana } : kind === 'group' ? fake.group : fake.thread;
    const chatOf = (where: Destination) => ('userId' in where ? fake.directChat(where.userId) : where);
    async function post(where: Destination, message = card()) {
      const posted = await adapter.send(where, message, key());
      return { posted, seen: fake.messages.at(-1) as Seen };
    }

    beforeEach(async () => {
      const started = await startFake();
      // These hooks run last to first, so the fake outlives the adapter.
      onTestFinished(() => started.close());
      fake = started;
      adapter = fake.adapter();
      onTestFinished(() => adapter.stop());
      [ana, bo] = fake.users;
    });

    afterEach(() => {
      vi.unstubAllEnvs();
      expect(fake.violations).toEqual([]);
    });

    describe('account', () => {
      it('identifies its bot without listening', async () => {
        expect(await adapter.identify()).toMatchObject({ selfId: fake.selfId, name: expect.stringMatching(/./) });
        expect(adapter).toMatchObject({ platform: fake.platform, attached: false });
        expect(adapter.health().connected).toBe(false);
        expect(fake.listening()).toBe(false);
      });

      it('finds nothing wrong with a sound set-up', async () => {
        expect(await adapter.diagnose()).toEqual([]);
      });

      it('reports a refused token as a matter of credentials', async () => {
        fake.revokeToken();
        expect((await failureOf(fake, adapter.identify())).kind).toBe('credentials');
        expect((await failureOf(fake, fake.adapter().send(fake.group, card(), key()))).kind).toBe('credentials');
        expect((await failureOf(fake, listenTo(fake.adapter()))).kind).toBe('credentials');
      });

      it('paces each chat on its own', () => {
        const keysOf = (to: Destination) => adapter.pace('send', to).map((pace) => pace.key);
        expect(keysOf(fake.group)).not.toEqual(keysOf(fake.otherGroup));
        for (const pace of [...adapter.pace('send', { userId: ana }), ...adapter.pace('edit', fake.group)]) {
          expect(pace.burst).toBeGreaterThanOrEqual(1);
          expect(pace.everyMs).toBeGreaterThan(0);
        }
      });
    });

    describe.each(['DM', 'group', 'thread'])('in a %s', (kind) => {
      it('posts a card there and nowhere else', async () => {
        const { seen } = await post(place(kind));
        expect(fake.messages).toHaveLength(1);
        expect(seen.where).toEqual(place(kind));
        expect(seen).toMatchObject({ buttons: ['Approve', 'Deny', 'Deny with reason'], pinged: [], linked: [] });
        for (const part of ['Run a command', 'npm publish', 'Folder', '/srv/app', 'Expires']) {
          expect(seen.text).toContain(part);
        }
      });

      it('uploads a file unchanged', async () => {
        await adapter.sendFile(place(kind), FILE, key());
        expect(fake.messages.map(({ where, file }) => ({ where, file }))).toEqual([{ where: place(kind), file: FILE }]);
      });

      it('edits a card in place and takes its buttons away', async () => {
        const { posted, seen } = await post(place(kind));
        await adapter.edit(posted, { ...card('make clean'), tone: 'approved', buttons: [] });
        expect(fake.messages).toHaveLength(1);
        expect(seen.buttons).toEqual([]);
        expect(seen.text).toContain('make clean');
        expect(seen.text).not.toContain('npm publish');
      });

      it('passes on a tap with who, where and which message, and answers it privately', async () => {
        const heard = await listenTo(adapter, { tap: (tap) => tap.answer('Not yours to answer.') });
        const { posted, seen } = await post(place(kind));
        expect((await fake.tap(ana, seen, 'Deny', { name: 'ana' })).reply).toBe('Not yours to answer.');
        expect(heard.taps).toMatchObject([{ data: 'deny:t0ken', user: { userId: ana, name: 'ana' } }]);
        expect(heard.taps[0]).toMatchObject({ direct: kind === 'DM', message: posted, vouched: true });
        expect(heard.taps[0]?.chat).toEqual(chatOf(place(kind)));
        expect(fake.messages).toMatchObject([{ edits: 0, buttons: { length: 3 } }]);
      });

      it('asks the tapper for a note and passes it on whole', async () => {
        const refs: string[] = [];
        const heard = await listenTo(adapter, {
          tap: async (tap) => void refs.push(await tap.promptText(PROMPT)),
          note: (note) => note.answer('Passed on.').then(() => true),
        });
        const { seen } = await post(place(kind));
        const tapped = await fake.tap(ana, seen, 'Deny with reason');
        await vi.waitUntil(() => refs.length, SOON);
        const text = '/tmp is full, so use <staging> & *wait*\n你好';
        expect(await tapped.submitNote?.(text)).toContain('Passed on.');
        expect(heard.notes).toMatchObject([{ ref: refs[0], text, user: { userId: ana } }]);
      });

      it('takes a changed text from a prompt that starts with one', async () => {
        const heard = await listenTo(adapter, {
          tap: async (tap) => void (await tap.promptText({ ...PROMPT, initial: 'Dear <team>, `*`' })),
          note: (note) => note.answer('Passed on.').then(() => true),
        });
        const { seen } = await post(place(kind));
        await (await fake.tap(ana, seen, 'Deny with reason')).submitNote?.('Dear all');
        expect(heard.notes).toMatchObject([{ text: 'Dear all' }]);
        expect(fake.violations).toEqual([]);
      });

      it('takes a typed yes as activity and nothing more', async () => {
        const heard = await listenTo(adapter);
        const { seen } = await post(place(kind));
        await fake.say(ana, place(kind), 'yes', { replyTo: seen });
        await vi.waitUntil(() => heard.activity.length, SOON);
        expect(heard.activity).toMatchObject([
          { user: { userId: ana }, chat: chatOf(place(kind)), direct: kind === 'DM' },
        ]);
        expect([...heard.taps, ...heard.commands]).toEqual([]);
      });

      it('can reach it without posting', async () => {
        await adapter.reach(place(kind));
        expect(fake.messages).toEqual([]);
      });

      it('reports a lasting fault once it is shut out', async () => {
        fake.block(place(kind));
        expect((await failureOf(fake, adapter.send(place(kind), card(), key()))).kind).toBe('lasting');
        expect((await failureOf(fake, adapter.sendFile(place(kind), FILE, key()))).kind).toBe('lasting');
        expect(fake.messages).toEqual([]);
      });
    });

    describe('messages', () => {
      it('sends to a DM by its chat id too', async () => {
        const { seen } = await post(fake.directChat(ana));
        expect(seen.where).toEqual({ userId: ana });
      });

      it('accepts an edit that changes nothing', async () => {
        const { posted, seen } = await post(fake.group);
        await adapter.edit(posted, card());
        expect(seen.buttons).toHaveLength(3);
      });

      it('edits a card that an earlier process sent', async () => {
        const { posted, seen } = await post(fake.thread);
        await fake.adapter().edit(posted, { ...card(), buttons: [] });
        expect(seen.buttons).toEqual([]);
      });

      it('alerts the people it mentions only when asked to, and never by an edit', async () => {
        const mentioning = (userId: string, ping: boolean): Message => ({
          ...card(),
          blocks: [...card().blocks, { kind: 'line', spans: [{ kind: 'mention', userId, label: 'approver' }] }],
          ping,
        });
        expect((await post(fake.group, mentioning(ana, false))).seen.pinged).toEqual([]);
        const { posted, seen } = await post(fake.group, mentioning(ana, true));
        expect(seen.pinged).toEqual([ana]);
        await adapter.edit(posted, mentioning(bo, true));
        expect(seen.pinged).toEqual([ana]);
      });

      it('keeps any foreign text inert and in sight, before and after an edit', async () => {
        const piece = fc.oneof(
          { weight: 5, arbitrary: fc.constantFrom(...TRICKS, `<@${bo}>`) },
          fc.string({ unit: 'grapheme', maxLength: 4 }),
        );
        // Sanitised text holds no control or format character but the newline and the tab.
        const foreign = fc
          .array(piece, { minLength: 1, maxLength: 10 })
          .map((pieces) => pieces.join('').replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, '') || 'x');
        const line = foreign.map((text) => text.replaceAll('\n', ' '));
        const { posted, seen: edited } = await post(fake.otherGroup);

        const holds = fc.asyncProperty(foreign, line, line, fc.boolean(), async (code, title, value, ping) => {
          const spans = (text: string): Span[] => [
            { kind: 'text', text: 'From ' },
            { kind: 'literal', text },
          ];
          const blocks: Message['blocks'] = [
            { kind: 'heading', spans: spans(title) },
            { kind: 'code', text: code },
            { kind: 'line', spans: spans(value) },
            { kind: 'small', spans: spans(title) },
          ];
          const message: Message = { ...card(), summary: title, blocks, ping };
          expect(adapter.fits(message)).toBe(true);
          const { seen: sent } = await post(fake.group, message);
          await adapter.edit(posted, { ...message, buttons: [] });
          for (const seen of [sent, edited]) {
            expect(seen).toMatchObject({ pinged: [], linked: [] });
            for (const text of [code, title, value]) if (!adapter.alters(text)) expect(seen.text).toContain(text);
          }
        });
        await fc.assert(holds, { seed: 8471, numRuns: 60 });
      });

      it('does not call everyday text altered', () => {
        for (const text of ['old_name *.log [a <b> && c', 'one\n  two', '你好 😀']) {
          expect(adapter.alters(text)).toBe(false);
        }
      });

      const field = (index: number): Message['blocks'][number] => ({
        kind: 'line',
        spans: [
          { kind: 'text', text: 'Key ', bold: true },
          { kind: 'literal', text: `@name${index}.sh` },
        ],
      });
      const code = (unit: string) => (size: number) => [{ kind: 'code' as const, text: `${unit.repeat(size)}end` }];
      it.each([
        ['letters', code('a')],
        ['characters that need escaping', code('&<`')],
        ['emoji', code('😀')],
        ['lines', code('a\n')],
        ['fields', (size: number) => Array.from({ length: size }, (_, index) => field(index))],
      ])('has the largest message of %s that fits accepted whole', async (_, blocksOf) => {
        const sized = (size: number): Message => ({ ...card(), blocks: blocksOf(size) });
        let [fitting, tooLarge] = [1, 50_000];
        expect([adapter.fits(sized(fitting)), adapter.fits(sized(tooLarge))]).toEqual([true, false]);
        while (tooLarge - fitting > 1) {
          const size = (fitting + tooLarge) >> 1;
          if (adapter.fits(sized(size))) fitting = size;
          else tooLarge = size;
        }
        const { seen } = await post(fake.group, sized(fitting));
        expect(seen).toMatchObject({ pinged: [], linked: [] });
        const last = blocksOf(fitting).at(-1);
        const text = last?.kind === 'code' ? last.text : `@name${fitting - 1}.sh`;
        expect(seen.text).toContain(adapter.alters(text) ? 'end' : text);
      });
    });

    describe('taps and commands', () => {
      it('acknowledges a tap without a word', async () => {
        await listenTo(adapter);
        expect((await fake.tap(ana, (await post(fake.group)).seen, 'Approve')).reply).toBeUndefined();
      });

      it('answers a tap after deferring it', async () => {
        await listenTo(adapter, { tap: (tap) => tap.defer().then(() => tap.answer('Approved.')) });
        const { seen } = await post(fake.group);
        expect((await fake.tap(ana, seen, 'Approve')).reply).toBe('Approved.');
        expect(fake.messages).toMatchObject([{ edits: 0 }]);
      });

      it('answers a tap while the handler of an earlier one is still busy', async () => {
        let finish = () => {};
        const busy = new Promise<void>((resolve) => {
          finish = resolve;
        });
        const heard = await listenTo(adapter, {
          async tap(tap) {
            if (tap.user.userId === ana) await tap.defer().then(() => busy);
            await tap.answer('Done.');
          },
        });
        const { seen } = await post(fake.group);
        const slow = fake.tap(ana, seen, 'Approve');
        await vi.waitUntil(() => heard.taps.length, SOON);
        expect((await fake.tap(bo, seen, 'Deny')).reply).toBe('Done.');
        finish();
        await slow;
        expect(heard.taps.map((tap) => tap.user.userId)).toEqual([ana, bo]);
      });

      it('registers its commands in the menu, and spells them as people type them', async () => {
        await listenTo(adapter);
        // Slack's menu comes from the app's manifest, and may hold more.
        await fake.until(() => fake.menu().length);
        await vi.waitFor(() => expect(fake.menu()).toEqual(expect.arrayContaining(MENU.map(({ name }) => name))), SOON);
        expect(adapter.spell('pending')).toMatch(/^\/(countersign )?pending$/);
      });

      it.each(['DM', 'group'])('passes on a command from a %s and replies', async (kind) => {
        const heard = await listenTo(adapter);
        expect(await fake.command(ana, place(kind), 'pending')).toContain('Ran pending');
        expect(heard.commands).toMatchObject([
          { name: 'pending', argument: '', user: { userId: ana }, chat: chatOf(place(kind)), direct: kind === 'DM' },
        ]);
      });

      it('passes on an argument as typed, and replies after deferring', async () => {
        const heard = await listenTo(adapter, {
          command: (command) => command.defer().then(() => command.reply(plain('Paired.'))),
        });
        expect(await fake.command(ana, { userId: ana }, 'pair', 'AbC-123')).toContain('Paired.');
        expect(heard.commands).toMatchObject([{ name: 'pair', argument: 'AbC-123' }]);
      });
    });

    describe.each(['send', 'file', 'edit'] as const)('a fault in a %s', (call) => {
      const retriable = ['passing', 'unknown'];
      it.each<[Fault, string[]]>([
        ['rate-limit', ['passing']],
        ['server-error', call === 'send' ? ['unknown'] : retriable],
        ['reset-before', retriable],
        ['reset-after', call === 'edit' ? retriable : ['unknown']],
        ['refuse', ['lasting']],
      ])('%s is one of %j, after a single attempt', async (fault, kinds) => {
        const { posted, seen } = await post(fake.group);
        const attempt = {
          send: () => adapter.send(fake.group, card(), key()),
          file: () => adapter.sendFile(fake.group, FILE, key()),
          edit: () => adapter.edit(posted, card('make clean')),
        }[call];
        fake.failNext(call, fault);
        const error = await failureOf(fake, attempt());
        expect(kinds).toContain(error.kind);
        if (fault === 'rate-limit') expect(error.retryAfterMs).toBeGreaterThanOrEqual(900);
        expect(fake.messages.length - 1 + seen.edits).toBe(fault === 'reset-after' ? 1 : 0);
        if (fault !== 'rate-limit') await attempt();
      });
    });

    it('shows an answer that the card repeats only as a toast', async () => {
      await listenTo(adapter, { tap: (tap) => tap.answer('Approved.', { toastOnly: true }) });
      const { reply } = await fake.tap(ana, (await post(fake.group)).seen, 'Approve');
      expect(reply).toBe(fake.platform === 'telegram' ? 'Approved.' : undefined);
    });

    describe('connection', () => {
      it('gives up on a send that hangs, and serves other chats meanwhile', async () => {
        await post(fake.group);
        fake.failNext('send', 'hang');
        const outcomes = await Promise.allSettled([post(fake.group), post(fake.otherGroup)]);
        const failures = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason] : []));
        expect(failures).toMatchObject([{ name: 'PlatformError', kind: 'unknown' }]);
        expectNoToken(fake, failures);
        expect(fake.messages).toHaveLength(2);
      });

      it('starts although the platform is out of reach, and says that it is', async () => {
        await fake.close();
        expect((await failureOf(fake, adapter.send(fake.group, card(), key()))).kind).toBe('passing');
        const heard = await listenTo(adapter);
        expect(adapter.health()).toEqual({ connected: false, problem: expect.stringMatching(/./) });
        expectNoToken(fake, [heard.logs, adapter.health()]);
      });

      it('reconnects after a dropped connection, and is unhealthy until then', async () => {
        const heard = await listenTo(adapter);
        const { seen } = await post(fake.group);
        await fake.until(() => fake.listening());
        expect(adapter.health().connected).toBe(true);
        fake.dropConnection('close');
        // Checked at each request, so that the quickest reconnect cannot slip by.
        await fake.until(() => !adapter.health().connected);
        await vi.waitUntil(() => adapter.health().connected && fake.listening(), SOON);
        await fake.tap(ana, seen, 'Approve');
        expect(heard.taps).toHaveLength(1);
        expectNoToken(fake, heard.logs);
      });

      it('is unhealthy once its token is refused', async () => {
        await listenTo(adapter);
        fake.revokeToken();
        await failureOf(fake, adapter.send(fake.group, card(), key()));
        await expect
          .poll(() => adapter.health(), SOON)
          .toEqual({ connected: false, problem: expect.stringMatching(/token/) });
      });

      it('lets go when stopped, still sends, and can listen again', async () => {
        const first = await listenTo(adapter);
        await adapter.stop();
        await vi.waitUntil(() => !fake.listening(), SOON);
        expect(adapter.health().connected).toBe(false);
        const { seen } = await post(fake.group);
        const second = await listenTo(adapter);
        await fake.tap(ana, seen, 'Approve');
        expect([first.taps.length, second.taps.length, adapter.health().connected]).toEqual([0, 1, true]);
      });

      it('calls and listens through the proxy that the environment names', async () => {
        const proxy = await startProxy();
        onTestFinished(proxy.close);
        for (const [variable, value] of Object.entries(proxy.env)) vi.stubEnv(variable, value);
        adapter = fake.adapter();
        await listenTo(adapter, { tap: (tap) => tap.answer('Approved.') });
        const { seen } = await post(fake.group);
        await adapter.sendFile(fake.group, FILE, key());
        expect((await fake.tap(ana, seen, 'Approve')).reply).toBe('Approved.');
        expect(fake.messages.at(-1)?.file).toEqual(FILE);
        expect(proxy.refused).toEqual([]);

        // Without the proxy neither calls nor taps have a way through.
        await fake.until(() => fake.listening());
        await proxy.close();
        await vi.waitUntil(() => !fake.listening() && !adapter.health().connected, SOON);
        await failureOf(fake, adapter.send(fake.group, card(), key()));
      });
    });
  });
}
