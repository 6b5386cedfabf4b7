import { Refusal } from './text.ts';

const TAP_LIFETIME_MS = 150_000;
const SECOND_POLLER =
  'Conflict: terminated by other getUpdates request; make sure that only one bot instance is running';
const WEBHOOK_SET =
  "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first";

type Update = { update_id: number; message?: object; callback_query?: object };
type PollRequest = { offset?: number; limit?: number; timeout?: number; allowed_updates?: string[] };

/** The bot's queue of updates, and `getUpdates` as Telegram's server does it. */
export function createUpdates(changed: () => void) {
  let queue: { update: Update; at: number }[] = [];
  let nextId = 700_000;
  let open: { end(how: 'deliver' | 'reset' | 'hang' | Refusal): void } | undefined;
  let previous = { offset: -1, at: 0 };
  const state = {
    webhook: '',
    conflicts: 0,
    allowed: [] as string[],
    dropNext: undefined as 'reset' | 'hang' | undefined,
  };

  function waitFor(seconds: number, signal: AbortSignal) {
    open?.end(new Refusal(409, SECOND_POLLER));
    return new Promise<Parameters<NonNullable<typeof open>['end']>[0]>((resolve) => {
      const timer = setTimeout(() => poll.end('deliver'), seconds * 1000).unref();
      const poll: typeof open & {} = {
        end(how) {
          clearTimeout(timer);
          if (open === poll) open = undefined;
          resolve(how);
        },
      };
      open = poll;
      signal.addEventListener('abort', () => poll.end('hang'));
      if (signal.aborted) poll.end('hang');
      changed();
    });
  }

  return {
    state,
    listening: () => open !== undefined,
    unconfirmed: () => queue.map(({ update }) => update),
    /** Ends the open poll. False if there is none. */
    interrupt(how: 'reset' | 'hang' | Refusal) {
      const poll = open;
      poll?.end(how);
      return poll !== undefined;
    },
    conflict: () => new Refusal(409, state.webhook ? WEBHOOK_SET : SECOND_POLLER),
    restartIdsAt(id: number) {
      nextId = id;
    },
    push(content: Omit<Update, 'update_id'>) {
      const update = { update_id: nextId++, ...content };
      if (state.allowed.length === 0 || state.allowed.some((type) => type in content)) {
        queue.push({ update, at: Date.now() });
        open?.end('deliver');
      }
      changed();
      return update;
    },
    async poll({ offset = 0, limit = 100, timeout = 0, allowed_updates }: PollRequest, signal: AbortSignal) {
      if (state.webhook) throw this.conflict();
      if (state.conflicts > 0) {
        state.conflicts -= 1;
        throw this.conflict();
      }
      const { dropNext } = state;
      state.dropNext = undefined;
      if (dropNext) return dropNext;
      state.allowed = allowed_updates ?? state.allowed;
      const hasty = offset === previous.offset && Date.now() - previous.at < 500;
      previous = { offset, at: Date.now() };
      // An offset far beyond the queue is ignored.
      if (offset <= nextId + 10) queue = queue.filter(({ update }) => update.update_id >= offset);
      queue = queue.filter(({ update, at }) => !update.callback_query || Date.now() - at < TAP_LIFETIME_MS);
      const ending = queue.length === 0 && timeout > 0 ? await waitFor(timeout, signal) : 'deliver';
      if (ending instanceof Refusal) throw ending;
      if (ending !== 'deliver') return ending;
      return { body: { ok: true, result: queue.slice(0, hasty ? 1 : limit).map(({ update }) => update) } };
    },
  };
}

export type Updates = ReturnType<typeof createUpdates>;
