import { backoffMs } from '../../base/backoff.ts';
import type { Account, Health, PlatformError } from '../../chat-surface/adapter.ts';
import { createListener, type Link, type Listener, type Listening, pause } from '../listener.ts';
import { dispatch } from './dispatch.ts';
import { isRefusal } from './errors.ts';
import { BATCH_SIZE, Inbox } from './inbox.ts';
import type { Transport } from './transport.ts';

const POLL_SECONDS = 20;
/** Telegram cuts a batch to one update when an offset is repeated within half a second. */
const REPEAT_OFFSET_MS = 550;
/** Well under the 150 s for which Telegram keeps a tap. */
const RETRY = { firstMs: 250, longestMs: 10_000 };
/** Conflicts this close together have one cause. */
const CONFLICT_SPELL_MS = 60_000;
const MAX_PROBE_SECONDS = 5;
const STOP_STEP_MS = 1000;

/** Receives by long polling. It never deletes a webhook and never drops the updates that are waiting. */
export function createPoller(transport: Transport): Listener {
  const inbox = new Inbox();
  return createListener('Telegram', (listening) => new PollLoop({ ...listening, transport, inbox }));
}

interface Parts extends Listening {
  transport: Transport;
  inbox: Inbox;
}

class PollLoop implements Link {
  readonly #parts: Parts;
  #me: Account | undefined;
  #menu: Promise<void> | undefined;
  /** More updates may be left from the time when the bot was down. */
  #catchingUp = false;
  #failures = 0;
  #conflicts = 0;
  #lastConflictAt = -Infinity;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  health(): Health {
    return this.#parts.status.health;
  }

  async start(): Promise<void> {
    const failure = await this.#poll();
    if (failure?.kind === 'credentials') throw failure;
    void this.#keepPolling(failure);
    await this.#menu;
  }

  /** Lets running handlers finish, then confirms what is done so that the next start does not repeat it. */
  async stop(): Promise<void> {
    const { inbox, transport } = this.#parts;
    await within(STOP_STEP_MS, Promise.all(inbox.handlers()));
    if (!inbox.hasUnconfirmed()) return;
    const confirm = { offset: inbox.offset(), limit: 1, timeout: 0 };
    // If this fails the updates come again, as after a crash.
    await transport.poll(confirm, AbortSignal.timeout(STOP_STEP_MS)).catch(() => {});
  }

  async #keepPolling(firstFailure: PlatformError | undefined): Promise<void> {
    const { inbox, signal } = this.#parts;
    for (let failure = firstFailure; !signal.aborted; failure = await this.#poll()) {
      const [oldest] = inbox.handlers();
      if (failure) await pause(this.#backoffMs(), failure, signal);
      else if (oldest) await within(REPEAT_OFFSET_MS, oldest);
    }
  }

  async #poll(): Promise<PlatformError | undefined> {
    const { transport, inbox, events, menu, log, signal } = this.#parts;
    try {
      this.#me ??= await transport.identify(signal);
      signal.throwIfAborted();
      const request = { offset: inbox.offset(), limit: BATCH_SIZE, timeout: this.#waitSeconds() };
      const updates = await transport.poll(request, signal);
      signal.throwIfAborted();
      const waited = this.#catchingUp || !this.health().connected;
      this.#catchingUp = waited && updates.length === BATCH_SIZE;
      this.#connected();
      const commands = ['start', ...menu.map(({ name }) => name)];
      const receiver = { transport, events, me: this.#me, commands, waited };
      inbox.take(updates, async (update) => {
        await dispatch(update, receiver).catch((error) =>
          log.warn({ error: String(error) }, 'A Telegram update failed'),
        );
      });
      return undefined;
    } catch (error) {
      return signal.aborted ? undefined : this.#failed(error);
    }
  }

  /**
   * A long poll shows nothing until it ends, so a short one proves the connection first. After repeated conflicts it
   * must last long enough for the other poller to show itself.
   */
  #waitSeconds(): number {
    if (this.health().connected) return POLL_SECONDS;
    return this.#conflicts > 1 ? Math.min(this.#conflicts, MAX_PROBE_SECONDS) : 0;
  }

  #backoffMs(): number {
    return backoffMs(RETRY, Math.max(this.#failures, this.#conflicts) - 1);
  }

  #connected(): void {
    const { transport, menu, log, signal, status } = this.#parts;
    if (status.health.connected) return;
    status.up();
    this.#failures = 0;
    this.#menu ??= transport.setMenu(menu, signal).catch((error: PlatformError) => {
      this.#menu = undefined;
      if (!signal.aborted) log.warn({ problem: error.message }, 'The Telegram menu was not registered');
    });
  }

  #failed(error: unknown): PlatformError {
    const failure = this.#parts.transport.sort(error);
    if (performance.now() - this.#lastConflictAt > CONFLICT_SPELL_MS) this.#conflicts = 0;
    if (isRefusal(error, 409)) {
      this.#conflicts += 1;
      this.#lastConflictAt = performance.now();
    }
    this.#failures += 1;
    this.#parts.status.down(failure.message);
    return failure;
  }
}

/** Waits for the work, but no longer than this. */
function within(timeoutMs: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, timeoutMs);
    void work.then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}
