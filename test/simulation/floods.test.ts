// One agent floods a slow chat and two others ask now and then, while the time of day is set back and forth.

import { describe, expect, it } from 'vitest';
import { SECOND, startChat } from '../chat-surface/kit.ts';
import { FakeClock } from '../support/clock.ts';
import { MemoryAdapter } from '../support/memory-adapter.ts';
import { Random } from './random.ts';

const WAIT = 20 * SECOND;
const GRACE = 10 * SECOND;
const HOUR = 3_600_000;
/** A step is noticed at the next look, and each card is timed to the second. */
const SLACK = 3 * SECOND;
const FIRST = Number(process.env.COUNTERSIGN_TEST_SEED ?? 1);

interface Asked {
  agent: string;
  name: string;
  id: string;
  askedAt: number;
  sentAt?: number;
  ended?: boolean;
}

async function simulate(seed: number) {
  const random = new Random(seed);
  const time = new FakeClock();
  // Half of the runs have a user's own clock, which knows only the time of day.
  const own = { now: () => time.now(), after: time.after.bind(time) };
  const bot = new MemoryAdapter();
  bot.pace = (call) => [{ key: call, burst: 1, everyMs: SECOND }];
  const { service, idle } = await startChat({
    adapters: [bot],
    clock: (seed % 2 ? time : own) as FakeClock,
    settings: { limits: { wait: '20s', grace: '10s', cards: 1000 } },
  });
  const gate = (agent: string) => service.gate({ agent, tenant: 'default' });
  const all: Asked[] = [];
  let [steppedAt, jumpedAt] = [-Infinity, -Infinity];

  async function ask(agent: string) {
    const name = `${agent}-${all.length}-x`;
    const asked: Asked = { agent, name, id: '', askedAt: time.monotonic() };
    all.push(asked);
    asked.id = (await gate(agent).ask({ tool: 'ship', args: { name }, sessionId: name })).asked.id;
  }

  async function check(asked: Asked) {
    const now = time.monotonic();
    const { agent, name, id, askedAt } = asked;
    const { state, source, message } = await gate(agent).get(id);
    if (state === 'pending' && bot.cards.some(({ text }) => text.includes(name))) asked.sentAt ??= now;
    const end = asked.sentAt === undefined ? askedAt + WAIT + GRACE : asked.sentAt + WAIT;
    if (state === 'pending') {
      expect(now, `${name} is overdue`).toBeLessThanOrEqual(end + SLACK);
      const isStarved = agent !== 'flood' && asked.sentAt === undefined && now > askedAt + 2 * SLACK;
      return expect(isStarved, `${name} has no card`).toBe(false);
    }
    asked.ended = true;
    // A step forward cannot be told from a sleep, through which waits run on.
    if (jumpedAt >= askedAt) return;
    expect(now, `${name} ended early`).toBeGreaterThanOrEqual(end - SLACK);
    expect([name, source]).toEqual([name, asked.sentAt === undefined ? 'absent' : 'timeout']);
    if (asked.sentAt === undefined) expect(message).toContain('could not be delivered');
  }

  for (let second = 0; second < 95; second++) {
    if (second === 0 || (second < 40 && random.percent(3)))
      await Promise.all(Array.from({ length: 50 }, () => ask('flood')));
    if (second < 40 && random.percent(20)) await ask(random.pick(['ann', 'bob']));
    await idle();
    if (time.monotonic() > steppedAt + SLACK && random.percent(8)) {
      const ms = random.pick([-HOUR, -HOUR, -24 * HOUR, -300 * SECOND, 300 * SECOND]);
      time.step(ms);
      steppedAt = time.monotonic();
      if (ms > 0) jumpedAt = steppedAt;
    }
    time.advance(SECOND);
    await idle();
    for (const asked of all) if (!asked.ended) await check(asked);
  }
  expect(all.filter(({ ended }) => !ended)).toEqual([]);
}

describe('the simulation of floods and clock steps', () => {
  it.each([0, 1, 2, 3].map((n) => FIRST + n))('starves nobody, and keeps each wait, with seed %i', simulate, 60_000);
});
