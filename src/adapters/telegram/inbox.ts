import type { Update } from 'grammy/types';

/** The most updates that one poll returns. */
export const BATCH_SIZE = 100;
/** How long a stuck handler may keep a full batch in front of newer updates. */
const MAX_BLOCK_MS = 10_000;

interface Entry {
  since: number;
  /** Its handler, for as long as that keeps it from being confirmed. */
  running?: Promise<void>;
}

/**
 * Decides what the next poll confirms. Telegram repeats every update from the offset on, so the offset stays at the
 * oldest one whose handler still runs: a crash then replays it, while later updates are handled beside it.
 */
export class Inbox {
  /** In order of arrival. Ids are no high-water mark: after an idle week they start again at random. */
  readonly #unconfirmed = new Map<number, Entry>();
  #next: number | undefined;

  offset(): number | undefined {
    return this.#running()[0]?.id ?? this.#next;
  }

  /** Whether a restart would be given updates that have been handled. */
  hasUnconfirmed(): boolean {
    return this.#unconfirmed.size > 0;
  }

  /** The handlers that still run, oldest first. */
  handlers(): Promise<void>[] {
    return this.#running().map(({ running }) => running);
  }

  /** Takes the answer to a poll, and starts `handle`, which never rejects, for each update that is new. */
  take(updates: Update[], handle: (update: Update) => Promise<void>): void {
    // Telegram no longer holds what came before this batch: it was confirmed, or it expired.
    for (const id of this.#unconfirmed.keys()) {
      if (id === updates[0]?.update_id) break;
      this.#unconfirmed.delete(id);
    }
    for (const update of updates) {
      const known = this.#unconfirmed.get(update.update_id);
      if (known) {
        if (updates.length === BATCH_SIZE && performance.now() - known.since > MAX_BLOCK_MS) known.running = undefined;
        continue;
      }
      const entry: Entry = { since: performance.now() };
      entry.running = handle(update).then(() => {
        entry.running = undefined;
      });
      this.#unconfirmed.set(update.update_id, entry);
      this.#next = update.update_id + 1;
    }
  }

  #running(): { id: number; running: Promise<void> }[] {
    return [...this.#unconfirmed].flatMap(([id, { running }]) => (running ? [{ id, running }] : []));
  }
}
