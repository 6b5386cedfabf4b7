import type { Clock } from './clock.ts';
import type { Log } from './log.ts';

const RETRY_MS = 1000;

/** Runs one job at the earliest time that was asked for, never twice at once, and again after a failure. */
export class Alarm {
  readonly #clock: Clock;
  readonly #job: () => Promise<void>;
  readonly #onError: (error: unknown) => void;
  #at = Infinity;
  #cancel?: () => void;
  #running?: Promise<void>;
  #stopped = false;
  #failing = false;

  constructor({ clock, log }: { clock: Clock; log: Log }, what: string, job: () => Promise<void>) {
    this.#clock = clock;
    this.#job = job;
    this.#onError = (error) => {
      if (!this.#failing && !this.#stopped)
        log.error({ err: error }, `${what} failed, and will be tried until it works`);
      this.#failing = true;
      this.ringAt(clock.now() + RETRY_MS);
    };
  }

  ringAt(at: number): void {
    if (this.#stopped || at >= this.#at) return;
    this.#at = at;
    if (!this.#running) this.#arm();
  }

  ring(): void {
    this.ringAt(this.#clock.now());
  }

  ringIn(ms: number): void {
    this.ringAt(this.#clock.now() + ms);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#cancel?.();
    await this.#running;
  }

  #arm(): void {
    this.#cancel?.();
    const waitMs = this.#at - this.#clock.now();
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
