import type { ServerResponse } from 'node:http';
import type { Engine } from '../../core/engine.ts';
import { HeldConnections } from '../held-connections.ts';
import { seatOf, type Visitor } from './access.ts';
import { PagePresence } from './page-presence.ts';

/** A page asks again at least this often, so a phone that has lost its network soon stops counting as present. */
const LONGEST_WATCH_MS = 10_000;
/** The time that a page has between one answer and its next question. */
export const BETWEEN_WATCHES_MS = 10_000;
const MAX_PAGES = 32;

interface Presence {
  seat: PagePresence;
  /** Watches that are open or have just been answered. */
  watches: number;
  reportedAt: number;
}

/** The pages that are visible. Each keeps a long poll open, which tells it of changes and makes its owner present. */
export class Watchers {
  readonly #engine: Engine;
  readonly #connections = new HeldConnections(MAX_PAGES);
  readonly #present = new Map<string, Presence>();
  /** By page: ends the claim to presence that its last watch made. */
  readonly #releases = new Map<string, () => void>();
  readonly #jobs = new Set<Promise<void>>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Resolves when the audit has gone past `seen`, or after a while. A page that hangs up is absent at once. */
  async watch(visitor: Visitor, page: string, seen: number, response: ServerResponse): Promise<void> {
    const { clock, limits } = this.#engine;
    const key = JSON.stringify(visitor);
    const hungUp = this.#connections.hold(key, response);
    if (hungUp.aborted) return;
    const presence = this.#present.get(key) ?? {
      seat: new PagePresence(this.#engine, seatOf(visitor)),
      watches: 0,
      reportedAt: -Infinity,
    };
    this.#present.set(key, presence);
    presence.watches++;
    this.leave(page);
    let cancelLapse: (() => void) | undefined;
    const release = (): void => {
      if (this.#releases.get(page) !== release) return;
      this.#releases.delete(page);
      cancelLapse?.();
      if (--presence.watches === 0) this.#end(key, presence);
    };
    this.#releases.set(page, release);
    hungUp.addEventListener('abort', release);
    // A proxy may close its connection after each answer.
    response.once('finish', () => hungUp.removeEventListener('abort', release));

    const waitMs = Math.min(LONGEST_WATCH_MS, limits.presenceMs / 4);
    cancelLapse = clock.after(waitMs + BETWEEN_WATCHES_MS, release);
    if (clock.monotonic() >= presence.reportedAt + limits.presenceMs / 4) {
      presence.reportedAt = clock.monotonic();
      await presence.seat.report().catch((error) => {
        presence.reportedAt = -Infinity;
        throw error;
      });
      this.#inBackground(presence.seat.rescue());
    }
    await this.#changeAfter(seen, waitMs, hungUp);
  }

  leave(page: string): void {
    this.#releases.get(page)?.();
  }

  async close(): Promise<void> {
    this.#connections.releaseAll();
    for (const release of this.#releases.values()) release();
    await Promise.all(this.#jobs);
  }

  #end(key: string, { seat }: Presence): void {
    this.#present.delete(key);
    this.#inBackground(seat.end());
  }

  /** These jobs grow with the cards that the console alone holds, so no page waits for them. */
  #inBackground(job: Promise<void>): void {
    const tracked = job
      .catch((error) => this.#engine.log.error({ err: error }, "The console's presence could not be stored"))
      .finally(() => this.#jobs.delete(tracked));
    this.#jobs.add(tracked);
  }

  async #changeAfter(seen: number, waitMs: number, signal: AbortSignal): Promise<void> {
    const engine = this.#engine;
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    const undo = [engine.subscribe(wake), engine.clock.after(waitMs, wake)];
    signal.addEventListener('abort', wake);
    try {
      if (!signal.aborted && (await engine.store.head()).auditSeq === seen) await woken;
    } finally {
      for (const step of undo) step();
      signal.removeEventListener('abort', wake);
    }
  }
}
