import { describe, expect, it, vi } from 'vitest';
import { PlatformError } from '../../src/chat-surface/adapter.ts';
import { Keyring } from '../../src/server/keys.ts';
import { addMetrics } from '../../src/server/metrics.ts';
import { createServer } from '../../src/server/server.ts';
import { DatabaseFault } from '../../src/store/faults.ts';
import { MemoryAdapter } from '../support/memory-adapter.ts';
import { ANA, MINUTE, SECOND, startChat } from './kit.ts';

const HOUR = 60 * MINUTE;

function oneEvery(everyMs: number) {
  const bot = new MemoryAdapter();
  bot.pace = (call) => [{ key: call, burst: 1, everyMs }];
  return [bot];
}

async function watched(options?: Parameters<typeof startChat>[0]) {
  const chat = await startChat(options);
  const app = createServer({ service: chat.service, keyring: new Keyring(chat.service, []) });
  addMetrics(app, chat.service);
  async function told() {
    const [ready, metrics] = await Promise.all([app.inject('/readyz'), app.inject('/metrics')]);
    const log = chat.log.lines.map(({ message }) => message).join('\n');
    return { status: ready.statusCode, body: ready.body, metrics: metrics.body, log };
  }
  return { ...chat, told };
}

describe('a card that queues', () => {
  it('gets its whole wait once it is sent', async () => {
    const { bot, clock, ask, read, idle } = await startChat({ adapters: oneEvery(4 * MINUTE) });
    await ask();
    const id = await ask();
    clock.advance(4 * MINUTE);
    await idle();
    expect((await read(id)).expiresAt).toBe(clock.now() + 5 * MINUTE);
    clock.advance(5 * MINUTE - 1);
    await idle();
    expect(await bot.tap(ANA, bot.cards[1], 'Approve')).toMatchObject({ reply: 'Approved.' });
  });

  it('still ends at its maxWait', async () => {
    const { clock, ask, read, pass } = await startChat({ adapters: oneEvery(4 * SECOND) });
    const askedAt = clock.now();
    await ask();
    const [sent, unsent] = [await ask({ maxWait: '6s' }), await ask({ maxWait: '6s' })];
    await pass(6 * SECOND);
    expect(await read(sent)).toMatchObject({ source: 'timeout', expiresAt: askedAt + 6 * SECOND });
    expect(await read(unsent)).toMatchObject({ source: 'absent', message: expect.stringMatching(/not be delivered/) });
  });
});

describe('when cards are held up, /readyz, the metrics and the log say so', () => {
  it.each([
    ['fails', 'passing'],
    ['wants a long pause', new PlatformError('passing', 'Too many calls', { retryAfterMs: 40 * SECOND })],
  ] as const)('if the platform %s, and no longer once it sends', async (_what, fault) => {
    const { bot, ask, pass, told } = await watched();
    bot.failNext('send', fault, Infinity);
    await ask();
    await pass(8 * SECOND);
    expect(await told()).toEqual({
      status: 503,
      body: expect.stringContaining('Cards cannot be sent'),
      metrics: expect.stringContaining('countersign_bot_sending{platform="telegram"} 0'),
      log: expect.stringContaining('Cards cannot be sent'),
    });
    bot.heal();
    await pass(40 * SECOND);
    await ask();
    await pass(5 * SECOND);
    expect(await told()).toMatchObject({ status: 200, log: expect.stringContaining('No card is held up') });
  });

  it('if one chat refuses them, though the daemon stays ready', async () => {
    const { bot, ask, told } = await watched();
    bot.failNext('send', 'lasting');
    await ask();
    expect(await told()).toEqual({
      status: 200,
      body: expect.stringContaining('A chat refuses its cards'),
      metrics: expect.stringContaining('countersign_send_failures_total{platform="telegram"} 1'),
      log: expect.stringContaining('could not be delivered'),
    });
  });

  it('if they pile up', async () => {
    const { ask, pass, told } = await watched({ adapters: oneEvery(MINUTE) });
    for (let count = 0; count < 3; count++) await ask();
    await pass(40 * SECOND);
    expect(await told()).toMatchObject({
      body: expect.stringContaining('faster than the platform'),
      metrics: expect.stringContaining('countersign_cards_queued{platform="telegram"} 2'),
      log: expect.stringContaining('faster than the platform'),
    });
  });
});

describe('while the store refuses writes', () => {
  it('tells a waiting asker why, once its time is up', async () => {
    const { service, gate, clock, ask, pass } = await startChat();
    const id = await ask();
    const waiting = gate.get(id, { waitMs: HOUR }).catch((error) => error);
    vi.mocked(service.store.write).mockRejectedValue(new DatabaseFault('the disk is full'));
    clock.advance(5 * MINUTE);
    await pass(3 * SECOND);
    const refusal = { code: 'unavailable', message: expect.stringContaining('the disk is full') };
    expect(await waiting).toMatchObject(refusal);
    await expect(gate.get(id)).rejects.toMatchObject(refusal);
    vi.mocked(service.store.write).mockRestore();
    await pass(2 * SECOND);
    expect(await gate.get(id)).toMatchObject({ state: 'expired' });
  });
});

describe('when the clock steps back an hour', () => {
  it('a lease lasts no longer, and a failed edit is tried again in time', async () => {
    const { bot, clock, ask, read, pass, idle } = await startChat();
    const id = await ask();
    bot.failNext('edit', 'passing');
    await bot.tap(ANA, bot.cards[0], 'Approve');
    await idle();
    clock.step(-HOUR);
    await pass(3 * SECOND);
    expect(bot.cards[0].buttons).toEqual([]);
    await pass(10 * MINUTE);
    expect(await read(id)).toMatchObject({ outcome: 'never-ran' });
  });

  it('while the daemon is down, its cards still go out and its requests still end', async () => {
    const first = await startChat({ adapters: oneEvery(MINUTE) });
    await first.ask();
    const id = await first.ask();
    const { bot, read, pass } = await first.restart({}, () => first.clock.step(-HOUR));
    await pass(2 * SECOND);
    expect(bot.cards).toHaveLength(2);
    await pass(5 * MINUTE);
    expect(await read(id)).toMatchObject({ source: 'timeout' });
  });
});
