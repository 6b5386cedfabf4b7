import { createServer } from 'node:http';
import { App, HTTPReceiver } from '@slack/bolt';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { slack } from '../../src/adapters/slack/index.ts';
import { silentLogger } from '../../src/adapters/slack/transport.ts';
import type { Turn } from '../../src/adapters/turn.ts';
import { listenOnLoopback } from '../support/fake-kit.ts';
import type { FakeSlack } from '../support/fake-slack/index.ts';
import type { Seen } from '../support/platform.ts';
import { SOON } from '../support/use-fake.ts';
import { card, failureOf, listenTo, PROMPT } from './kit.ts';
import { useSlack } from './slack-kit.ts';

const common = (fake: FakeSlack) => ({
  logger: silentLogger,
  clientOptions: { slackApiUrl: fake.env.SLACK_API_URL },
});

async function startApp(fake: FakeSlack, transport: string) {
  const options = { ...common(fake), token: fake.env.SLACK_BOT_TOKEN };
  if (transport === 'a socket') {
    const app = new App({ ...options, appToken: fake.env.SLACK_APP_TOKEN, socketMode: true });
    await app.start();
    onTestFinished(async () => {
      await app.stop();
      await fake.until(() => !fake.listening());
    });
    return app;
  }
  const receiver = new HTTPReceiver({ signingSecret: 'made-up' });
  const server = await listenOnLoopback(createServer(receiver.requestListener));
  onTestFinished(server.close);
  fake.deliverTo(`${server.url}/slack/events`, 'made-up');
  return new App({ ...options, receiver });
}

describe.each(['a socket', 'HTTP'])("Slack on the user's own app, over %s", (transport) => {
  async function attach() {
    const { fake, ana } = await useSlack();
    const app = await startApp(fake, transport);
    const adapter = fake.watch(slack({ app }));
    await adapter.identify();
    return { fake, ana, app, adapter };
  }

  it('takes its taps, notes and commands', async () => {
    const { fake, ana, adapter } = await attach();
    const heard = await listenTo(adapter, {
      tap: async (tap) => void (await (tap.data.startsWith('reason') ? tap.promptText(PROMPT) : tap.answer('Yes.'))),
      note: (note) => note.answer('Noted.').then(() => true),
    });
    await adapter.send(fake.thread, card(), 'key');
    const seen = fake.messages[0] as Seen;
    expect((await fake.tap(ana, seen, 'Approve')).reply).toBe('Yes.');
    expect(await (await fake.tap(ana, seen, 'Deny with reason')).submitNote?.('No')).toBe('Noted.');
    expect(await fake.command(ana, fake.group, 'pending')).toBe('Ran pending');
    expect([adapter.attached, adapter.health(), heard.logs]).toEqual([true, { connected: true }, []]);
  });

  it("leaves the app's own buttons and commands to it, and the app running after it stops", async () => {
    const { fake, ana, app, adapter } = await attach();
    app.command('/theirs', ({ ack }) => ack('Their command'));
    app.action('approve', async ({ ack, respond }) => {
      await ack();
      await respond({ text: 'Their button', replace_original: false });
    });
    const heard = await listenTo(adapter);
    const button = { type: 'button', action_id: 'approve', text: { type: 'plain_text', text: 'Approve' } };
    const blocks = [{ type: 'actions', elements: [button] }];
    await app.client.chat.postMessage({ channel: fake.group.chatId, text: 'Theirs', blocks });
    expect((await fake.tap(ana, fake.messages[0] as Seen, 'Approve')).reply).toBe('Their button');
    expect(await fake.slash(ana, fake.group, '/theirs', 'pending')).toBe('Their command');
    await adapter.stop();
    await fake.say(ana, fake.group, 'hello');
    expect(await fake.slash(ana, fake.group, '/theirs', '')).toBe('Their command');
    expect([heard.taps, heard.commands, heard.activity]).toEqual([[], [], []]);
  });

  it("takes a slash command as its sender's turn, and hears the tap behind the app's own middleware", async () => {
    const { fake, ana, app, adapter } = await attach();
    const heard = await listenTo(adapter);
    const passed: unknown[] = [];
    app.use(async ({ body, next }) => {
      passed.push('command' in body ? body.command : body.type);
      await next();
    });
    app.command('/deploy', async ({ command, ack, respond }) => {
      await ack();
      await adapter.send(fake.group, card(), 'key');
      await vi.waitUntil(() => heard.taps.length, SOON);
      await respond(JSON.stringify(adapter.turn(command)));
    });
    const answer = fake.slash(ana, fake.group, '/deploy', '');
    await fake.tap(ana, await fake.until(() => fake.messages[0]), 'Approve');
    expect(JSON.parse(await answer)).toEqual({
      origin: { kind: 'hand', participants: [{ platform: 'slack', userId: ana, name: ana.toLowerCase() }] },
      chat: { platform: 'slack', selfId: fake.selfId, ...fake.group },
    });
    expect(passed).toEqual(['/deploy', 'block_actions']);
  });

  it('hears a tap once, while a message handler waits for it, after listening a second time', async () => {
    const { fake, ana, app, adapter } = await attach();
    await listenTo(adapter);
    await adapter.stop();
    const heard = await listenTo(adapter);
    let turn: Turn | undefined;
    app.message(async ({ message }) => {
      await adapter.send(fake.thread, card(), 'key');
      await fake.until(() => heard.taps.length);
      turn = adapter.turn(message);
    });
    await fake.say(ana, fake.thread, 'deploy');
    await fake.tap(ana, await fake.until(() => fake.messages[0]), 'Approve');
    expect(await vi.waitUntil(() => turn, SOON)).toEqual({
      origin: { kind: 'hand', participants: [{ platform: 'slack', userId: ana }] },
      chat: { platform: 'slack', selfId: fake.selfId, ...fake.thread },
    });
    expect([heard.taps.length, heard.activity.length]).toEqual([1, 1]);
  });
});

describe("Slack on the user's own app", () => {
  it("sends once, whatever the app's own client would do", async () => {
    const { fake } = await useSlack();
    const adapter = slack({ app: await startApp(fake, 'HTTP') });
    fake.failNext('send', 'reset-after');
    expect((await failureOf(fake, adapter.send(fake.group, card(), 'key'))).kind).toBe('unknown');
    expect(fake.messages).toHaveLength(1);
  });

  it("is unhealthy while the app's socket is down", async () => {
    const { fake } = await useSlack();
    const adapter = slack({ app: await startApp(fake, 'a socket') });
    await listenTo(adapter);
    fake.dropConnection('close');
    expect(await vi.waitUntil(() => adapter.health().problem, SOON)).toContain('socket is not open');
  });

  it('needs a token for an app that serves many workspaces', async () => {
    const { fake } = await useSlack();
    const app = new App({ ...common(fake), signingSecret: 'made-up', authorize: async () => ({}) });
    expect(() => slack({ app })).toThrow('botToken');
    expect((await slack({ app, botToken: fake.env.SLACK_BOT_TOKEN }).identify()).selfId).toBe(fake.selfId);
  });

  it("calls a bot's message an autonomous turn, and asks to be started first", async () => {
    const { fake, ana } = await useSlack();
    const adapter = slack({ app: await startApp(fake, 'HTTP') });
    const message = { channel: fake.group.chatId, user: ana, bot_id: 'B0OTHER' };
    expect(() => adapter.turn(message)).toThrow('createCountersign');
    await adapter.identify();
    expect(adapter.turn(message).origin).toEqual({ kind: 'autonomous', participants: [] });
  });
});
