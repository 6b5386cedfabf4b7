import type { SteadyClock } from './clock.ts';
import type { Log } from './log.ts';

const RETRY_MS = 1000;

/** Runs one job at the earliest time that was asked for, never twice at once, and again after a failure. */
export class Alarm {
  readonly #clock: SteadyClock;
  readonly #job: () => Promise<void>;
  readonly #onError: (error: unknown) => void;
  /** On the monotonic clock. */
  #at = Infinity;
  #cancel?: () => void;
  #running?: Promise<void>;
  #stopped = false;
  #failing = false;

  constructor({ clock, log }: { clock: SteadyClock; log: Log }, what: string, job: () => Promise<void>) {
    this.#clock = clock;
    this.#job = job;
    this.#onError = (error) => {
      if (!this.#failing && !this.#stopped)
        log.error({ err: error }, `${what} failed, and will be tried until it works`);
      this.#failing = true;
      this.ringIn(RETRY_MS);
    };
  }

  ringAt(timeOfDay: number): void {
    this.ringIn(timeOfDay - this.#clock.now());
  }

  ring(): void {
    this.ringIn(0);
  }

  ringIn(ms: number): void {
    const at = this.#clock.monotonic() + ms;
    if (this.#stopped || at >= this.#at) return;
    this.#at = at;
    if (!this.#running) this.#arm();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#cancel?.();
    await this.#running;
  }

  #arm(): void {
    this.#cancel?.();
    const waitMs = this.#at - this.#clock.monotonic();
    if (waitMs > 0) this.#cancel = this.#clock.after(waitMs, () => this.#arm());
    else this.#running = this.#run();
  }

  async #run(): Promise<void> {
    // The job starts after its caller has returned, so all who ring in one tick share one run.
    await undefined;
    this.#at = Infinity;
    try {
      await this.#job();
      this.#failing = false;
    } catch (error) {
      this.#onError(error);
    }
    this.#running = undefined;
    if (!this.#stopped && this.#at !== Infinity) this.#arm();
  }
}
