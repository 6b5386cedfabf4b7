// Telegram forgets an update once the bot has gone on to the next. One that must then wait its turn is stored meanwhile.

import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import type { Update } from 'grammy/types';
import type { Listening } from '../listener.ts';

const CIPHER = 'aes-256-gcm';
const [IV_BYTES, TAG_BYTES] = [12, 16];

/** They are people's messages to someone else's bot, so the store gets them sealed with a key from its token. */
export class HeldUpdates {
  readonly #key: Buffer;
  readonly #listening: Listening;

  constructor(token: string, listening: Listening) {
    this.#key = createHash('sha256').update(`held updates ${token}`).digest();
    this.#listening = listening;
  }

  /** Resolves to whether it is stored. If not, it still waits in memory. */
  async keep(update: Update): Promise<boolean> {
    const { backlog } = this.#listening.events;
    try {
      await backlog?.keep({ id: update.update_id, text: this.#seal(update) });
      return backlog !== undefined;
    } catch (error) {
      this.#warn('A waiting Telegram update could not be stored', error);
      return false;
    }
  }

  /** Resolves to false if it stays stored for the next start, which it would otherwise reach a second time. */
  async take(update: Update): Promise<boolean> {
    try {
      await this.#listening.events.backlog?.drop(update.update_id);
      return true;
    } catch (error) {
      if (this.#listening.signal.aborted) return false;
      this.#warn('A Telegram update stays stored, and may be handled again after a restart', error);
      return true;
    }
  }

  /** Those that still waited when their process ended. */
  async leftOver(): Promise<Update[]> {
    const kept = (await this.#listening.events.backlog?.adopt()) ?? [];
    return kept.flatMap(({ text }) => {
      try {
        return this.#open(text);
      } catch (error) {
        this.#warn("A waiting Telegram update cannot be read. The bot's token may have changed", error);
        return [];
      }
    });
  }

  #seal(update: Update): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key, iv);
    const sealed = [cipher.update(JSON.stringify(update)), cipher.final()];
    return Buffer.concat([iv, cipher.getAuthTag(), ...sealed]).toString('base64');
  }

  #open(text: string): Update {
    const bytes = Buffer.from(text, 'base64');
    const decipher = createDecipheriv(CIPHER, this.#key, bytes.subarray(0, IV_BYTES));
    decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    const plain = [decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()];
    return JSON.parse(Buffer.concat(plain).toString());
  }

  #warn(message: string, error: unknown): void {
    this.#listening.log.warn({ error: String(error) }, message);
  }
}
