import { onInterruption } from '../interruption.ts';
import { agentProcess } from './agents/process.ts';

const WIDEST_MARGIN_MS = 30_000;
const NARROWEST_MARGIN_MS = 900;
const ORPHAN_CHECK_MS = 1000;
const INTERRUPTED = 'The call was interrupted before it was approved, and did not run.';
export const OUT_OF_TIME = 'No approval came within the time that this hook has, so the call did not run.';

/**
 * The time that an agent gives its hook, after which it lets the call through. Three limits come before that one: the
 * daemon expires the card; failing that, the hook withdraws it; failing that, the hook just answers.
 */
export class Deadline {
  readonly #limitMs: number;
  readonly #marginMs: number;
  readonly #parent = process.ppid;
  #waiting: AbortController | undefined;
  #stoppedFor: string | undefined;

  constructor(limitMs: number) {
    this.#limitMs = limitMs;
    this.#marginMs = Math.min(Math.max(limitMs / 6, NARROWEST_MARGIN_MS), WIDEST_MARGIN_MS, limitMs / 2);
  }

  get maxWaitMs(): number {
    return this.#leftMs(1);
  }

  /** Calls back at the last moment at which an answer still counts. */
  atLastMoment(callback: () => void): void {
    setTimeout(callback, this.#leftMs(1 / 3));
  }

  /** From here on there may be a card, which must be withdrawn before the hook stops. */
  catchInterruptions(): void {
    onInterruption(() => this.#stop(INTERRUPTED));
  }

  /** For a call that has to wait. Aborts when it is time to withdraw the card, or the agent no longer listens. */
  watch(): AbortSignal {
    if (this.#waiting) return this.#waiting.signal;
    this.#waiting = new AbortController();
    if (this.#stoppedFor) this.#waiting.abort();
    setTimeout(() => this.#stop(OUT_OF_TIME), this.#leftMs(2 / 3));
    // An agent that kills a hook may reach only the shell around it. One that is killed leaves that shell behind.
    const agent = agentProcess()?.pid;
    const isOrphan = (): boolean => process.ppid !== this.#parent || (agent !== undefined && hasEnded(agent));
    setInterval(() => isOrphan() && this.#stop(INTERRUPTED), ORPHAN_CHECK_MS);
    return this.#waiting.signal;
  }

  /** Why the hook stopped waiting, for the model. */
  get stoppedFor(): string | undefined {
    return this.#stoppedFor;
  }

  #stop(reason: string): void {
    this.#stoppedFor ??= reason;
    this.#waiting?.abort();
  }

  /** The agent's clock started with this process. */
  #leftMs(margins: number): number {
    return Math.max(Math.round(this.#limitMs - margins * this.#marginMs - process.uptime() * 1000), 1);
  }
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
