import type { Chat } from '../base/types.ts';
import type { Engine } from '../core/engine.ts';
import { windowsOf } from '../core/model/record.ts';
import { EVERYWHERE } from '../core/model/seats.ts';
import type { Collection, Reader } from '../core/model/store-port.ts';
import type { Card } from './outbox/cards.ts';

interface MovedChat {
  platform: string;
  from: string;
  to: string;
}

const MOVED_CHATS: Collection<MovedChat> = { name: 'moved-chat' };

/** Chats that have a new id. A replica that has not heard of one learns it from a tap, or a send that fails. */
export class MovedChats {
  readonly #engine: Engine;
  #movedChats: readonly MovedChat[] = [];

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  async load(reader: Reader = this.#engine.store): Promise<void> {
    this.#movedChats = await reader.documents(MOVED_CHATS);
  }

  currentId(platform: string, chatId: string): string {
    return this.#movedChats.find((moved) => moved.platform === platform && moved.from === chatId)?.to ?? chatId;
  }

  /** The chat, and the chat as it was known before. */
  aliases(chat: Chat): Chat[] {
    const earlier = this.#movedChats.filter((moved) => moved.platform === chat.platform && moved.to === chat.chatId);
    return [chat, ...earlier.map((moved) => ({ ...chat, chatId: moved.from }))];
  }

  /** Sends the open cards again, since messages do not move with their chat. */
  async follow(platform: string, from: string, to: string): Promise<void> {
    const key = `${platform}:${from}`;
    // Everywhere, because each bot in the chat has a window of its own. A later card learns of the move by its send.
    const open = await this.#engine.cards.find(EVERYWHERE, 'open', (record) =>
      windowsOf(record).some((chat) => chat.platform === platform && chat.chatId === from),
    );
    const isNew = await this.#engine.write(async ({ tx, now }) => {
      if ((await tx.document(MOVED_CHATS, key))?.to === to) return false;
      tx.put(MOVED_CHATS, key, { platform, from, to });
      for (const id of open) {
        if ((await tx.approval(id))?.status.settlement) continue;
        for (const item of await tx.outboxOf<Card>(id)) {
          if (!('chatId' in item.body.to) || item.body.to.chatId !== from) continue;
          tx.putOutbox({ ...item, dueAt: now, body: { ...item.body, copies: [], filesSent: 0 } });
        }
      }
      return true;
    });
    await this.load();
    const message = `The chat ${key} is now ${platform}:${to}. Cards follow it; update the id in your configuration`;
    if (isNew) this.#engine.log.warn({ platform, from, to }, message);
  }
}
