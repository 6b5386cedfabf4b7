import type { ServerResponse } from 'node:http';
import { CountersignError } from '../base/errors.ts';

const MAX_HELD = 10_000;

/** The long polls and event streams that are open, counted by holder so that one cannot use up what others need. */
export class HeldConnections {
  readonly #counts = new Map<string, number>();
  readonly #all = new Set<AbortController>();
  readonly #limit: number;
  #closing = false;

  constructor(limit = MAX_HELD) {
    this.#limit = limit;
  }

  /** Returns a signal that aborts when the caller hangs up or the server stops. */
  hold(holder: string, response: ServerResponse): AbortSignal {
    const { socket } = response.req;
    if (this.#closing || response.destroyed || socket.destroyed) return AbortSignal.abort();
    const count = this.#counts.get(holder) ?? 0;
    if (count >= this.#limit) {
      throw new CountersignError(
        'limit-exceeded',
        `This agent has reached the limit of ${this.#limit} waiting connections.`,
      );
    }
    const controller = new AbortController();
    this.#counts.set(holder, count + 1);
    this.#all.add(controller);
    const release = (): void => {
      if (!this.#all.delete(controller)) return;
      socket.off('close', release);
      this.#counts.set(holder, (this.#counts.get(holder) ?? 1) - 1);
      // Aborting builds an error with a stack, which an answered request can do without.
      if (!response.writableEnded) controller.abort();
    };
    response.once('close', release);
    // A response that is pipelined behind another has no socket yet, and is never told when that one closes.
    if (!response.socket) socket.once('close', release);
    return controller.signal;
  }

  releaseAll(): void {
    this.#closing = true;
    for (const controller of this.#all) controller.abort();
  }
}
