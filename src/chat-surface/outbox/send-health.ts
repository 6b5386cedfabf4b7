import type { SteadyClock } from '../../base/clock.ts';
import { maskSecrets } from '../../text/mask.ts';
import type { PlatformError } from '../adapter.ts';

/** A card that has failed for so long counts as undelivered, though sending goes on until the grace period ends. */
export const PATIENCE_MS = 3500;
/** A failure that nothing has repeated for so long is no longer told. Only another card could show that it is over. */
const REMEMBER_MS = 60_000;
/** A card that has waited its turn for so long is worth a word. */
export const BACKLOG_MS = 30_000;

/** How one bot's cards are getting out. */
export interface Sending {
  /** False while its platform takes no cards at all. One chat that refuses them is only a `problem`. */
  works: boolean;
  /** Cards that wait to be sent or edited. */
  queued: number;
  /** Attempts to send a card that failed, since this process began to run the bot. */
  failures: number;
  problem?: string;
}

interface Trouble {
  since: number;
  until: number;
  problem: string;
}

export class SendHealth {
  failures = 0;
  readonly #clock: SteadyClock;
  #outage?: Trouble;
  #refusal?: Trouble & { chat: string };

  constructor(clock: SteadyClock) {
    this.#clock = clock;
  }

  sent(chat: string): void {
    this.#outage = undefined;
    if (this.#refusal?.chat === chat) this.#refusal = undefined;
  }

  failed(chat: string, { kind, message, retryAfterMs = 0 }: PlatformError): void {
    const now = this.#clock.monotonic();
    const trouble = { since: now, until: now + retryAfterMs + REMEMBER_MS, problem: maskSecrets(message) };
    this.failures++;
    if (kind === 'lasting') this.#refusal = { ...trouble, chat };
    // Being told to slow down is part of a busy day.
    else if (retryAfterMs === 0 || retryAfterMs >= BACKLOG_MS) {
      this.#outage = { ...trouble, since: this.#current(this.#outage)?.since ?? now };
    }
  }

  /** `oldestMs`: how long the card that has waited longest has waited. */
  report(queued: number, oldestMs: number): Sending {
    const counts = { queued, failures: this.failures };
    const outage = this.#current(this.#outage);
    if (outage && this.#clock.monotonic() - outage.since >= PATIENCE_MS) {
      return { ...counts, works: false, problem: `Cards cannot be sent: ${outage.problem}` };
    }
    const refusal = this.#current(this.#refusal);
    if (refusal) return { ...counts, works: true, problem: `A chat refuses its cards: ${refusal.problem}` };
    if (oldestMs < BACKLOG_MS) return { ...counts, works: true };
    return { ...counts, works: true, problem: 'Cards are asked for faster than the platform lets them be sent.' };
  }

  #current(trouble?: Trouble): Trouble | undefined {
    return trouble && this.#clock.monotonic() < trouble.until ? trouble : undefined;
  }
}
