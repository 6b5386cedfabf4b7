import { AsyncLocalStorage } from 'node:async_hooks';
import type { Bot, BotError } from 'grammy';
import type { Update } from 'grammy/types';
import { backgroundClock, sleep } from '../../base/clock.ts';
import type { Adapter } from '../../chat-surface/adapter.ts';
import { createListener, type Listener, type Listening } from '../listener.ts';
import { dispatch, type SharedCommand } from './dispatch.ts';
import { Handling } from './handling.ts';
import { HeldUpdates } from './held-updates.ts';
import type { HostBot } from './host.ts';
import { Lanes } from './lanes.ts';
import type { Transport } from './transport.ts';

/** How long a handler may hold up the bot's next update, where that could be a tap that someone waits for. */
const MAX_HOLD_MS = 500;
const LOOK_FOR_START_MS = 250;

type Envelope = Parameters<Bot['handleUpdate']>[1];

/**
 * Receives on a bot that someone else runs. Polling, the runner and webhooks all enter through `handleUpdate`, and
 * unlike `bot.use` it can be wrapped after the bot has started, ahead of every handler.
 */
export function attach(
  host: HostBot,
  transport: Transport,
  shortCommands: boolean,
): Listener & Pick<Adapter, 'awaiting'> {
  const bot = host as Bot;
  const handleUpdate = bot.handleUpdate.bind(bot);
  const middleware = bot.middleware.bind(bot);
  const current = new AsyncLocalStorage<Handling>();
  const running = new Set<Handling>();
  const lanes = new Lanes();
  let listening: Listening | undefined;
  let held: HeldUpdates | undefined;
  /** What an earlier process left waiting. Telegram may send some of it again. */
  let leftOver: Update[] = [];
  const replayed = new Set<number>();
  let replaying: Promise<void> | undefined;

  /** Resolves to whether the update was ours alone, or to a command of ours that may also be one of theirs. */
  async function handleOurs(update: Update, handling: Handling): Promise<boolean | SharedCommand> {
    if (!listening || !bot.isInited()) return false;
    const { events, menu, log } = listening;
    const commands = menu.map(({ name }) => name);
    const me = { selfId: String(bot.botInfo.id), name: `@${bot.botInfo.username}` };
    const timer = setTimeout(() => handling.releaseInOrder(), MAX_HOLD_MS);
    try {
      return await dispatch(update, { transport, events, me, commands, attached: { shortCommands } });
    } catch (error) {
      log.warn({ error: String(error) }, 'A Telegram update failed');
      // Only a tap is known to be ours by now.
      return update.callback_query !== undefined;
    } finally {
      clearTimeout(timer);
    }
  }

  async function handleTheirs(update: Update, envelope: Envelope, handling: Handling): Promise<void> {
    // Their middleware, `sequentialize` for one, may keep this update behind a handler that awaits a tap.
    const mayBeStuck = !handling.released && [...running].some(({ released }) => released);
    const timer = mayBeStuck ? setTimeout(() => handling.releaseInOrder(), MAX_HOLD_MS) : undefined;
    // A released webhook request has been answered, and can no longer carry an API call.
    const whileHeld = envelope && {
      get send() {
        return handling.released ? undefined : envelope.send;
      },
    };
    running.add(handling);
    try {
      await current.run(handling, handleUpdate, update, whileHeld);
    } finally {
      running.delete(handling);
      clearTimeout(timer);
    }
  }

  async function handle(update: Update, envelope: Envelope, handling: Handling): Promise<void> {
    const ours = await handleOurs(update, handling);
    if (ours === true) return;
    const ahead = handling.queueUp();
    // It must not wait for the approval that it is to cancel.
    const isUrgent = ours && ours.name === 'pause' && ahead;
    if (isUrgent) ours.run();
    const keeper = held;
    const isKept = replayed.has(update.update_id) || (ahead && (await keeper?.keep(update)));
    if (ahead) handling.release();
    await ahead;
    if (isKept && !(await keeper?.take(update))) return;
    try {
      await handleTheirs(update, envelope, handling);
    } finally {
      if (ours && !isUrgent && !handling.matchedCommand) ours.run();
    }
  }

  /** Resolves once the bot may go on to its next update. */
  function admit(update: Update, envelope?: Envelope): Promise<void> {
    return new Promise((resolve, reject) => {
      const handling = new Handling(update, lanes, resolve);
      handle(update, envelope, handling)
        .finally(() => handling.end())
        .then(resolve, (error) => (handling.released ? report(error) : reject(error)));
    });
  }

  /** Only a bot that polls or is given an update is known to have all its handlers. */
  function replay(): Promise<void> {
    replaying ??= (async () => {
      for (const update of leftOver) replayed.add(update.update_id);
      for (const update of leftOver.splice(0)) await admit(update).catch(report);
    })().finally(() => {
      replaying = undefined;
    });
    return replaying;
  }

  async function replayOnceRunning(signal: AbortSignal): Promise<void> {
    while (leftOver.length > 0 && !signal.aborted) {
      if (bot.isInited() && host.isRunning?.()) await replay();
      else await sleep(backgroundClock, LOOK_FOR_START_MS, signal);
    }
  }

  /** Nobody awaits a released update, so its error is taken to `bot.catch` from here. */
  async function report(error: BotError): Promise<void> {
    try {
      await bot.errorHandler(error);
    } catch {
      // grammY's default handler prints the error and throws it again. The error holds the token.
      listening?.log.error({}, 'A handler of the Telegram bot failed, and bot.catch did not deal with it');
    }
  }

  bot.middleware = () => (ctx, next) => {
    current.getStore()?.begin(ctx);
    return middleware()(ctx, next);
  };
  bot.handleUpdate = async (update, envelope) => {
    if (replaying || (leftOver.length > 0 && bot.isInited())) await replay();
    if (!replayed.has(update.update_id)) await admit(update, envelope);
  };

  const listener = createListener('Telegram', (next) => ({
    async start() {
      listening = next;
      held = new HeldUpdates(bot.token, next);
      leftOver = [...leftOver, ...(await held.leftOver())];
      void replayOnceRunning(next.signal);
    },
    async stop() {
      listening = undefined;
    },
    health: () => ({ connected: true }),
  }));
  return { ...listener, awaiting: () => current.getStore()?.awaitApproval() };
}
