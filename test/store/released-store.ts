import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Sqlite } from '../../src/store/sqlite-driver.ts';
import { FakeClock } from '../support/clock.ts';
import { MemoryAdapter, type Shown } from '../support/memory-adapter.ts';
import { KEYS, startService } from '../support/service.ts';
import type { Place } from './databases.ts';

const read = (name: string) => readFileSync(new URL(`released/${name}`, import.meta.url), 'utf8');

export const manifest = JSON.parse(read('manifest.json'));

const DOWNTIME_MS = 10_000;

/** Loads the release's dump with the driver alone. Resolves to what the manifest says of that store. */
export async function restore(place: Place) {
  if (place.databaseUrl) {
    await place.sql(read('postgres.sql'));
    return manifest.postgres;
  }
  mkdirSync(place.dataDir, { recursive: true });
  new Sqlite(join(place.dataDir, 'countersign.db')).exec(`begin; ${read('sqlite.sql')} commit;`).close();
  return manifest.sqlite;
}

/** Today's service on the release's store, a moment after the release was killed, with its cards still in the chats. */
export async function upgrade(place: Place, settings = manifest.settings) {
  const old = await restore(place);
  const clock = new FakeClock();
  clock.skip(manifest.now + DOWNTIME_MS - clock.now());
  const bot = new MemoryAdapter();
  const oldCards: (Shown & { of: string })[] = old.messages.map((message: object) => ({
    ...structuredClone(message),
    text: '',
    pinged: [],
    edits: 0,
  }));
  // The adapter finds a message by its place in the list.
  for (const card of oldCards) bot.messages[Number(card.messageId)] = card;
  const firstNew = bot.messages.length;

  async function start() {
    const { dataDir, databaseUrl } = place;
    const { cs, listen, idle } = await startService({ dataDir, databaseUrl, settings, clock, adapters: [bot] });
    return { cs, idle, url: await listen() };
  }
  let running = await start();

  async function api(path: string, body?: object, key = KEYS.default) {
    const response = await fetch(`${running.url}/v1/approvals${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json', connection: 'close' },
      body: JSON.stringify(body),
    });
    return response.json();
  }

  function card(name: string, chatId?: string) {
    const found = oldCards.find((each) => each.of === name && (!chatId || each.chatId === chatId));
    if (!found) throw new Error(`The release left no card of "${name}"`);
    return found;
  }

  const act = (name: string, action: string, body: object) => api(`/${old.views[name].id}/${action}`, body);
  const sent = () => bot.messages.slice(firstNew);

  return {
    old,
    clock,
    bot,
    card,
    act,
    /** The messages that today's code has sent. */
    sent,
    cs: () => running.cs,
    idle: () => running.idle(),
    ask: (call: object, key?: string) => api('', call, key),
    get: (name: string) => api(`/${old.views[name].id}`),
    claim(name: string, changes = {}) {
      const { tool, args, estimate } = manifest.calls[name];
      return act(name, 'claim', { tool, args, estimate, ...changes });
    },
    newCard: (text: string, chatId: string) =>
      bot.until(() => sent().find((message) => message.chatId === chatId && message.text.includes(text))),
    /** Resolves to the card's text, once an edit has taken its buttons. */
    ended: (shown: Shown) => bot.until(() => (shown.buttons.length === 0 ? shown.text : undefined)),
    async restart() {
      await running.cs.close();
      running = await start();
    },
  };
}
