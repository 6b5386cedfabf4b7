import { afterEach, describe, expect, it, vi } from 'vitest';
import { SOON } from '../support/use-fake.ts';
import { expectNoToken, listenTo } from './kit.ts';
import { gate, post, setUp } from './telegram-kit.ts';

afterEach(() => void vi.useRealTimers());

describe('Telegram polling', () => {
  it('reads taps that were made while the bot was down, in order', async () => {
    const { fake, adapter, ana, bo } = await setUp();
    const { seen } = await post(fake, adapter, fake.group);
    const taps = [fake.tap(ana, seen, 'Deny'), fake.tap(bo, seen, 'Approve')];
    const heard = await listenTo(adapter);
    await Promise.all(taps);
    expect(heard.taps.map((tap) => tap.data)).toEqual(['deny:t0ken', 'approve:t0ken']);
  });

  it('leaves a tap unconfirmed until its handler has finished, and handles it once', async () => {
    const { fake, adapter, ana, bo } = await setUp();
    const stored = gate();
    const heard = await listenTo(adapter, {
      async tap(tap) {
        await tap.answer();
        if (tap.user.userId === ana) await stored.opened;
      },
    });
    const { seen } = await post(fake, adapter, fake.group);
    await fake.tap(ana, seen, 'Approve');
    await fake.tap(bo, seen, 'Deny');
    expect(fake.unconfirmed()).toHaveLength(2);
    stored.open();
    await fake.until(() => fake.unconfirmed().length === 0);
    expect(heard.taps).toHaveLength(2);
  });

  it('gives the next process a tap whose handler never finished', async () => {
    const { fake, adapter, ana } = await setUp();
    const first = await listenTo(adapter, { tap: () => gate().opened });
    const tapped = fake.tap(ana, (await post(fake, adapter, fake.group)).seen, 'Approve');
    await vi.waitUntil(() => first.taps.length, SOON);
    await adapter.stop();
    await listenTo(fake.adapter(), { tap: (tap) => tap.answer('Approved.') });
    expect((await tapped).reply).toBe('Approved.');
  });

  it('confirms on stop what finished meanwhile', async () => {
    const { fake, adapter, ana } = await setUp();
    const stored = gate();
    await listenTo(adapter, { tap: (tap) => tap.answer().then(() => stored.opened) });
    await fake.tap(ana, (await post(fake, adapter, fake.group)).seen, 'Approve');
    const stopped = adapter.stop();
    stored.open();
    await stopped;
    expect(fake.unconfirmed()).toEqual([]);
  });

  it('gets past a stuck handler once a full batch stands behind it', async () => {
    const { fake, adapter, ana, bo } = await setUp();
    vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
    const heard = await listenTo(adapter, { tap: (tap) => (tap.user.userId === ana ? gate().opened : tap.answer()) });
    const { seen } = await post(fake, adapter, fake.group);
    void fake.tap(ana, seen, 'Approve');
    await vi.waitUntil(() => heard.taps.length, SOON);
    for (let count = 0; count < 150; count++) await fake.say(bo, fake.group, 'chatter');
    vi.setSystemTime(Date.now() + 11_000);
    await fake.tap(bo, seen, 'Deny');
    expect([heard.taps.length, heard.activity.length]).toEqual([2, 150]);
  });

  it('takes the second answer to a tap that came twice as no failure', async () => {
    const { fake, adapter, ana } = await setUp();
    const answers: Promise<void>[] = [];
    await listenTo(adapter, { tap: async (tap) => void answers.push(tap.answer()) });
    await fake.tap(ana, (await post(fake, adapter, fake.group)).seen, 'Approve', { redeliver: true });
    await vi.waitUntil(() => answers.length === 2, SOON);
    expect(await Promise.all(answers)).toEqual([undefined, undefined]);
  });

  it('keeps hearing when update ids start again lower', async () => {
    const { fake, adapter, ana } = await setUp();
    const heard = await listenTo(adapter);
    const { seen } = await post(fake, adapter, fake.group);
    await fake.tap(ana, seen, 'Approve');
    await fake.until(() => fake.listening());
    fake.restartUpdateIdsAt(5);
    await fake.tap(ana, seen, 'Deny');
    await fake.until(() => fake.unconfirmed().length === 0);
    expect(heard.taps).toHaveLength(2);
  });

  it('resumes after one conflict', async () => {
    const { fake, adapter, ana } = await setUp();
    const heard = await listenTo(adapter);
    await fake.until(() => fake.listening());
    fake.conflict();
    await fake.tap(ana, (await post(fake, adapter, fake.group)).seen, 'Approve');
    expect(adapter.health()).toEqual({ connected: true });
    expect(heard.logs.join('\n')).toMatch(/second poller[\s\S]*connected again/);
  });

  it('names a second poller for as long as every poll conflicts, logs it once, and then recovers', async () => {
    const { fake, adapter, ana } = await setUp();
    fake.conflict(Number.POSITIVE_INFINITY);
    const heard = await listenTo(adapter);
    await fake.until(() => fake.calls.filter((call) => call === 'getUpdates').length >= 3);
    expect(adapter.health()).toEqual({ connected: false, problem: expect.stringContaining('second poller') });
    expect(heard.logs).toHaveLength(1);
    fake.conflict(0);
    await fake.tap(ana, (await post(fake, adapter, fake.group)).seen, 'Approve');
    expect(adapter.health().connected).toBe(true);
  });

  it('names a webhook, and leaves it and the menu as they are', async () => {
    const { fake, adapter } = await setUp();
    const url = `https://bot.example.com/${fake.token}`;
    fake.setWebhook(url);
    await listenTo(adapter);
    const findings = await adapter.diagnose();
    expect(adapter.health()).toEqual({ connected: false, problem: expect.stringContaining('has a webhook') });
    expect(findings).toEqual([{ problem: expect.stringContaining('bot.example.com'), fix: expect.any(String) }]);
    expectNoToken(fake, findings);
    expect([fake.webhook(), fake.menu()]).toEqual([url, []]);
  });

  it('turns unhealthy when the token is revoked later', async () => {
    const { fake, adapter } = await setUp();
    await listenTo(adapter);
    fake.revokeToken();
    await vi.waitUntil(() => !adapter.health().connected, SOON);
    expect(adapter.health().problem).toContain('refused the bot token');
  });

  it('notices a silently dead poll within 25 s', async () => {
    const { fake, adapter, ana } = await setUp();
    const { seen } = await post(fake, adapter, fake.group);
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const heard = await listenTo(adapter);
    await fake.until(() => fake.listening());
    fake.dropConnection('silence');
    const tapped = fake.tap(ana, seen, 'Approve');
    await vi.advanceTimersByTimeAsync(25_000);
    expect(heard.logs[0]).toContain('timed out');
    await vi.advanceTimersToNextTimerAsync();
    vi.useRealTimers();
    await tapped;
    expect(adapter.health().connected).toBe(true);
  });
});
