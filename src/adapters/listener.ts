import { sleep, systemClock } from '../base/clock.ts';
import type { Adapter, AdapterEvents, Health, Log, MenuEntry } from '../chat-surface/adapter.ts';

/** The receiving half of an adapter. */
export type Listener = Pick<Adapter, 'listen' | 'stop' | 'health'>;

/** One stretch of listening, from `listen` to `stop`. */
export interface Listening {
  events: AdapterEvents;
  menu: MenuEntry[];
  log: Log;
  /** Aborts when it is over. */
  signal: AbortSignal;
  status: Status;
}

/** Where events come from: a connection of our own, or the user's bot. A link is used once. */
export interface Link {
  /** Resolves once connected or after the first failure, and rejects only for `credentials`. */
  start(): Promise<void>;
  /** Called after the signal has aborted, even if `start` never was. */
  stop(): Promise<void>;
  health(): Health;
}

/** Whether a connection of our own is up. An outage is logged once for each cause, however many tries it takes. */
class Status {
  health: Health;
  readonly #platform: string;
  readonly #log: Log;
  #wasDown = false;

  constructor(platform: string, log: Log) {
    this.#platform = platform;
    this.#log = log;
    this.health = { connected: false, problem: `Connecting to ${platform}.` };
  }

  up(): void {
    if (this.#wasDown) this.#log.info({}, `${this.#platform} is connected again`);
    this.#wasDown = false;
    this.health = { connected: true };
  }

  down(problem: string): void {
    if (problem !== this.health.problem) this.#log.warn({}, `Taps from ${this.#platform} cannot arrive. ${problem}`);
    this.#wasDown = true;
    this.health = { connected: false, problem };
  }
}

/** Keeps one link at a time. An open socket does not notice that the bot's token is refused, so `api` says that. */
export function createListener(
  platform: string,
  open: (listening: Listening) => Link,
  api: { tokenProblem?: string } = {},
): Listener {
  let current: { link: Link; over: AbortController } | undefined;

  async function stop(): Promise<void> {
    const ending = current;
    current = undefined;
    ending?.over.abort();
    await ending?.link.stop();
  }

  return {
    async listen(events, { menu, log }) {
      const stopping = current && stop();
      const over = new AbortController();
      const link = open({ events, menu, log, signal: over.signal, status: new Status(platform, log) });
      current = { link, over };
      if (stopping) await stopping;
      if (!over.signal.aborted) await link.start();
    },
    stop,
    health() {
      if (api.tokenProblem) return { connected: false, problem: api.tokenProblem };
      return current?.link.health() ?? { connected: false, problem: `The ${platform} bot is not listening.` };
    },
  };
}

/** Waits this long before the next try, or as long as the platform asked for, but not past the signal. */
export function pause(ms: number, failure: { retryAfterMs?: number } | undefined, signal: AbortSignal): Promise<void> {
  return sleep(systemClock, Math.max(ms, failure?.retryAfterMs ?? 0), signal);
}
