import type { Update } from 'grammy/types';
import type { Lanes } from './lanes.ts';

/** One update on its way through a user's bot. */
export class Handling {
  /** The bot's loop, runner or webhook no longer waits for it. */
  released = false;
  readonly #update: Update;
  readonly #lanes: Lanes;
  readonly #release: () => void;
  #leave?: () => void;
  #ahead?: Promise<unknown>;
  #ended = false;
  #ctx: { match?: unknown } = {};
  #keysAtStart: PropertyKey[] = [];

  constructor(update: Update, lanes: Lanes, release: () => void) {
    this.#update = update;
    this.#lanes = lanes;
    this.#release = release;
  }

  /** Their middleware starts on this context. */
  begin(ctx: object): void {
    this.#ctx = ctx;
    this.#keysAtStart = [...Reflect.ownKeys(ctx), 'match'];
  }

  /** Whether one of their command handlers took it. grammY then puts the rest of the line in `match`. */
  get matchedCommand(): boolean {
    return typeof this.#ctx.match === 'string';
  }

  /** Lets the bot go on to its next update. */
  release(): void {
    this.released = true;
    this.#release();
  }

  /** The same, but later updates of this chat or person wait for this one. */
  releaseInOrder(): void {
    if (this.#ended) return;
    this.#enterLane();
    this.release();
  }

  /** Takes its place behind the earlier updates of this chat or person. Undefined if none is in its way. */
  queueUp(): Promise<unknown> | undefined {
    if (this.#lanes.ahead(this.#update)) this.#enterLane();
    return this.#ahead;
  }

  /**
   * Their handler starts to await an approval. Middleware that put something on the context, such as a session, will
   * write it back afterwards, over whatever another update has stored meanwhile. So those updates must wait.
   */
  awaitApproval(): void {
    if (Reflect.ownKeys(this.#ctx).some((key) => !this.#keysAtStart.includes(key))) {
      this.releaseInOrder();
    } else {
      this.end();
      this.release();
    }
  }

  /** No later update waits for it from here on. */
  end(): void {
    this.#ended = true;
    this.#leave?.();
  }

  #enterLane(): void {
    if (this.#leave) return;
    this.#ahead = this.#lanes.ahead(this.#update);
    this.#leave = this.#lanes.enter(this.#update);
  }
}
