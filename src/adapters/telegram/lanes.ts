// Keeps a chat's updates in order while one of their handlers runs beside the bot's own loop.

import type { Update } from 'grammy/types';

interface Sourced {
  chat?: { id: number };
  message?: { chat: { id: number } };
  from?: { id: number };
  user?: { id: number };
}

/** Bots keep their state by chat, by person, or by both. */
function keysOf({ update_id, ...kinds }: Update): number[] {
  const { message, chat = message?.chat, user, from = user } = (Object.values(kinds)[0] ?? {}) as Sourced;
  return [chat?.id, from?.id].filter((id) => id !== undefined);
}

export class Lanes {
  /** The last update in the lane of each chat and person. */
  readonly #last = new Map<number, Promise<unknown>>();

  /** Resolves once the earlier updates of this chat and this person have left. Undefined if there are none. */
  ahead(update: Update): Promise<unknown> | undefined {
    const earlier = keysOf(update).flatMap((key) => this.#last.get(key) ?? []);
    return earlier.length > 0 ? Promise.all(earlier) : undefined;
  }

  /** Later updates of this chat or person wait, until the function that this returns is called. */
  enter(update: Update): () => void {
    const keys = keysOf(update);
    let leave = (): void => {};
    const left = new Promise<void>((resolve) => {
      leave = resolve;
    });
    const last = Promise.all([this.ahead(update), left]).then(() => {
      for (const key of keys) if (this.#last.get(key) === last) this.#last.delete(key);
    });
    for (const key of keys) this.#last.set(key, last);
    return leave;
  }
}
