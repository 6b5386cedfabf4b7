import { setMaxListeners } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { CountersignError } from '../base/errors.ts';

const MAX_HELD = 10_000;

/** The long polls and event streams that are open, counted by holder so that one cannot use up what others need. */
export class HeldConnections {
  readonly #counts = new Map<string, number>();
  /** One for all requests of a socket: making a signal costs a tenth of a whole approval. */
  readonly #sockets = new Map<Socket, AbortController>();
  readonly #isAuthorized = new Map<ServerResponse, () => boolean>();
  readonly #limit: number;
  #closing = false;

  constructor(limit = MAX_HELD) {
    this.#limit = limit;
  }

  /** Returns a signal that aborts when the caller hangs up or the server stops. It may outlive the response. */
  hold(holder: string, response: ServerResponse, isAuthorized = (): boolean => true): AbortSignal {
    const { socket } = response.req;
    if (this.#closing || response.destroyed || socket.destroyed) return AbortSignal.abort();
    const count = this.#counts.get(holder) ?? 0;
    if (count >= this.#limit) {
      throw new CountersignError(
        'limit-exceeded',
        `This agent has reached the limit of ${this.#limit} waiting connections.`,
      );
    }
    this.#counts.set(holder, count + 1);
    this.#isAuthorized.set(response, isAuthorized);
    const release = (): void => {
      if (this.#isAuthorized.delete(response)) this.#counts.set(holder, (this.#counts.get(holder) ?? 1) - 1);
      socket.off('close', release);
    };
    response.once('close', release);
    // A response that is pipelined behind another has no socket yet, and is never told when that one closes.
    if (!response.socket) socket.once('close', release);
    return (this.#sockets.get(socket) ?? this.#watch(socket)).signal;
  }

  /** A wait could still be handed a lease, and a stream would go on hearing. */
  cutUnauthorized(): void {
    for (const [{ req }, isAuthorized] of this.#isAuthorized) {
      if (isAuthorized()) continue;
      this.#sockets.get(req.socket)?.abort();
      req.socket.destroy();
    }
  }

  releaseAll(): void {
    this.#closing = true;
    for (const controller of this.#sockets.values()) controller.abort();
  }

  #watch(socket: Socket): AbortController {
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    this.#sockets.set(socket, controller);
    socket.once('close', () => {
      this.#sockets.delete(socket);
      controller.abort();
    });
    return controller;
  }
}
