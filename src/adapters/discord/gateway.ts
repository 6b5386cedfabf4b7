import {
  type APIGatewayBotInfo,
  GatewayCloseCodes,
  GatewayDispatchEvents,
  type GatewayDispatchPayload,
  Routes,
} from 'discord-api-types/v10';
import { backoffMs } from '../../base/backoff.ts';
import { sleep, systemClock } from '../../base/clock.ts';
import { PlatformError } from '../../chat-surface/adapter.ts';
import { type Link, type Listening, pause } from '../listener.ts';
import type { Receiver } from './dispatch.ts';
import { BAD_TOKEN, toPlatformError } from './errors.ts';
import { type Attempt, holdSocket } from './socket.ts';
import type { Api } from './transport.ts';

const RETRY = { firstMs: 250, longestMs: 30_000 };
/** Discord takes one login in 5 s, and resets the token after 1000 in a day. The longest gap allows 720. */
const LOGIN_GAP = { firstMs: 5000, longestMs: 120_000 };
/** A connection that lasted this long starts the waits afresh. */
const STABLE_MS = LOGIN_GAP.longestMs;
/** A session's own address may be gone for good. After this many failures, the main one is tried. */
const TRIES_AT_RESUME_URL = 3;
/** Logins that are left untouched, so that not even a crash loop can cost the token. */
const LOGIN_RESERVE = 10;

const FATAL: Record<number, string> = {
  [GatewayCloseCodes.AuthenticationFailed]: BAD_TOKEN,
  [GatewayCloseCodes.ShardingRequired]:
    'This Discord bot is in too many servers for one connection. Use a bot of its own, or discord({ client }).',
  [GatewayCloseCodes.InvalidAPIVersion]: 'Discord no longer serves this gateway version. Update countersign.',
  [GatewayCloseCodes.InvalidIntents]: "Discord refused the bot's intents. Update countersign.",
  [GatewayCloseCodes.DisallowedIntents]: "Discord refused the bot's intents. Update countersign.",
};

/** Stays connected until it is stopped or the token is refused, resuming its session wherever Discord allows. */
export function openGateway(
  api: Api,
  token: string,
  { dispatch, connected }: Receiver,
  { signal, status }: Listening,
): Link {
  const state: Attempt['state'] = { session: null };
  let gateway: APIGatewayBotInfo | undefined;
  let applicationId = '';
  let socket: Promise<unknown> | undefined;
  let failures = 0;
  let logins = 0;
  let nextLoginAt = 0;
  let connectedAt = Number.POSITIVE_INFINITY;
  let settleStart: () => void;
  const started = new Promise<void>((resolve) => {
    settleStart = resolve;
  });

  function onDispatch(payload: GatewayDispatchPayload): void {
    if (payload.t === GatewayDispatchEvents.Ready) applicationId = payload.d.application.id;
    else if (payload.t !== GatewayDispatchEvents.Resumed) return void dispatch(payload);
    status.up();
    connectedAt = performance.now();
    // A session that Discord has taken up again costs no login, so its next drop is retried at once.
    if (payload.t === GatewayDispatchEvents.Resumed) failures = 0;
    connected(applicationId).then(() => settleStart());
  }

  function onLogin(): void {
    nextLoginAt = performance.now() + backoffMs(LOGIN_GAP, logins++);
  }

  async function awaitTurnToLogIn(): Promise<APIGatewayBotInfo> {
    if (nextLoginAt > performance.now()) await sleep(systemClock, nextLoginAt - performance.now(), signal);
    signal.throwIfAborted();
    const info = await api<APIGatewayBotInfo>('GET', Routes.gatewayBot(), { signal });
    const { remaining, reset_after } = info.session_start_limit;
    if (remaining > LOGIN_RESERVE) return info;
    const until = new Date(Date.now() + reset_after).toISOString();
    const problem = `This Discord bot has used up its logins until ${until}. Look for a process that keeps restarting.`;
    throw new PlatformError('passing', problem, { retryAfterMs: reset_after });
  }

  /** Resolves, once the connection is over, to the reason. */
  async function connect(): Promise<PlatformError> {
    if (!state.session || !gateway) gateway = await awaitTurnToLogIn();
    else if (failures > TRIES_AT_RESUME_URL) state.session = { ...state.session, resumeURL: gateway.url };
    signal.throwIfAborted();
    const holding = holdSocket({ token, gateway, state, signal, onLogin, onDispatch });
    socket = holding.catch(() => undefined);
    const { cause, code = 0 } = await holding;
    const fatal = FATAL[code];
    if (fatal) return new PlatformError('credentials', fatal);
    const problem = `The Discord gateway socket is down (${cause}). Reconnecting.`;
    return new PlatformError('passing', `${problem} If this lasts, let WebSockets to *.discord.gg through.`);
  }

  async function stayConnected(): Promise<void> {
    while (!signal.aborted) {
      const error = await connect().catch(toPlatformError);
      if (signal.aborted) return;
      status.down(error.message);
      if (error.kind === 'credentials') throw error;
      settleStart();
      if (performance.now() - connectedAt >= STABLE_MS) failures = logins = 0;
      connectedAt = Number.POSITIVE_INFINITY;
      await pause(backoffMs(RETRY, failures++), error, signal);
    }
  }

  return {
    start: () => Promise.race([started, stayConnected()]),
    health: () => status.health,
    async stop() {
      await socket;
    },
  };
}
