import type { Context } from '../context.ts';

/** Less than this is the usual slewing, or the difference between two replicas. */
export const SMALLEST_STEP_MS = 2000;

/** Notices when the time of day is set, by comparing it with the monotonic clock. */
export class ClockWatch {
  readonly #context: Pick<Context, 'clock' | 'log'>;
  #offset: number;

  constructor(context: Pick<Context, 'clock' | 'log'>) {
    this.#context = context;
    this.#offset = this.#read();
  }

  /** How far it has stepped since the last call, or 0. A machine that slept seems to have stepped forward. */
  stepMs(): number {
    const before = this.#offset;
    this.#offset = this.#read();
    const ms = Math.round(this.#offset - before);
    if (Math.abs(ms) < SMALLEST_STEP_MS) return 0;
    const { log } = this.#context;
    if (ms < 0)
      log.warn({ seconds: Math.round(-ms / 1000) }, 'The clock has stepped back. Open waits keep their length');
    else log.info({ seconds: Math.round(ms / 1000) }, 'The clock has stepped forward, or the machine has slept');
    return ms;
  }

  #read(): number {
    const { clock } = this.#context;
    return clock.now() - clock.monotonic();
  }
}
