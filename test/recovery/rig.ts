import { expect, onTestFinished } from 'vitest';
import type { Place } from '../store/databases.ts';
import { startDaemon } from '../support/daemon.ts';
import { startFakeTelegram } from '../support/fake-telegram/index.ts';
import type { Seen } from '../support/platform.ts';

export type Daemon = Awaited<ReturnType<typeof startDaemon>>;

/** For what real processes and real time bring about. */
export function eventually<T>(read: () => T | Promise<T>) {
  return expect.poll(read, { timeout: 40_000, interval: 100 });
}

/** A fake platform with one owner, and daemons on one store. */
export async function startRig(place: Place, settings?: object, startFake = startFakeTelegram) {
  const fake = await startFake();
  onTestFinished(() => fake.close());
  const [owner] = fake.users;
  const env = {
    ...fake.env,
    ...place.env,
    COUNTERSIGN_OWNERS: `${fake.platform}:${owner}`,
    COUNTERSIGN_API_KEY: 'the-key-of-the-default-agent',
  };
  const cardsOf = (tool: string) => fake.messages.filter(({ text }) => text.includes(tool));
  return {
    fake,
    env,
    cardsOf,
    start: (more: Record<string, string> = {}) => startDaemon({ env: { ...env, ...more }, settings }),
    cardOf: (tool: string) => fake.until(() => cardsOf(tool)[0]),
    tap: (card: Seen, label = 'Approve') => fake.tap(owner, card, label),
    /** Resolves once the card says this and has no buttons. */
    closed: (card: Seen, word: string) => fake.until(() => card.text.includes(word) && card.buttons.length === 0),
  };
}

export async function ask(daemon: Daemon, tool: string, more: object = {}): Promise<string> {
  const { status, body } = await daemon.api('POST', '/v1/approvals', { tool, args: {}, ...more });
  expect(status, JSON.stringify(body)).toBe(201);
  return body.id;
}

export async function read(daemon: Daemon, id: string, waitSeconds = 0) {
  return (await daemon.api('GET', `/v1/approvals/${id}?wait=${waitSeconds}`)).body;
}

export async function readiness(daemon: Daemon) {
  return (await daemon.api('GET', '/readyz')).body;
}

/** Resolves once the daemon has stored where its cards are. One that is killed sooner rightly sends them again. */
export function cardsStored(place: Place, count: number) {
  const stored = async () => (await place.sql(`select id from outbox where body like '%"posted"%'`)).length;
  return eventually(stored).toBe(count);
}
