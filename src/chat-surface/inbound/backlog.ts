import { DAY_MS } from '../../base/time-units.ts';
import type { Engine } from '../../core/engine.ts';
import type { Collection, Lock } from '../../core/model/store-port.ts';
import type { Backlog, Kept } from '../adapter.ts';
import type { Bot } from '../bot.ts';

interface Entry extends Kept {
  account: string;
  /** Names a lock that is held for as long as its process lives. */
  keeper: string;
  until: number;
}

const ENTRIES: Collection<Entry> = {
  name: 'backlog',
  groupOf: ({ account }) => account,
  expiryOf: ({ until }) => until,
};
/** As long as Telegram keeps an update. */
const KEEP_MS = DAY_MS;

/** One bot's backlog, in the store. */
export class StoredBacklog implements Backlog {
  readonly #engine: Engine;
  readonly #bot: Bot;
  readonly #keeper = crypto.randomUUID();
  #lock?: Lock;

  constructor(engine: Engine, bot: Bot) {
    this.#engine = engine;
    this.#bot = bot;
  }

  async keep(kept: Kept): Promise<void> {
    await this.#showAlive();
    await this.#engine.write(async ({ tx, now }) => {
      const entry = { ...kept, account: this.#bot.key, keeper: this.#keeper, until: now + KEEP_MS };
      tx.put(ENTRIES, this.#keyOf(kept.id), entry);
    });
  }

  drop(id: number): Promise<void> {
    return this.#engine.write(async ({ tx }) => tx.remove(ENTRIES, this.#keyOf(id)));
  }

  async adopt(): Promise<Kept[]> {
    const dead = new Set<string>();
    const stored = await this.#engine.store.documents(ENTRIES, this.#bot.key);
    for (const keeper of new Set(stored.map((entry) => entry.keeper))) {
      const lock = await this.#lockOf(keeper);
      if (lock) dead.add(keeper);
      await lock?.release();
    }
    if (dead.size === 0) return [];
    await this.#showAlive();
    return this.#engine.write(async ({ tx, now }) => {
      const entries = await tx.documents(ENTRIES, this.#bot.key);
      const left = entries.filter(({ keeper, until }) => dead.has(keeper) && now < until);
      for (const entry of left) tx.put(ENTRIES, this.#keyOf(entry.id), { ...entry, keeper: this.#keeper });
      return left.sort((a, b) => a.id - b.id);
    });
  }

  async #showAlive(): Promise<void> {
    if (!this.#lock?.held()) this.#lock = (await this.#lockOf(this.#keeper)) ?? this.#lock;
  }

  #lockOf(keeper: string): Promise<Lock | undefined> {
    return this.#engine.store.lock(`backlog-${keeper}`, { once: true });
  }

  #keyOf(id: number): string {
    return `${this.#bot.key} ${id}`;
  }
}
