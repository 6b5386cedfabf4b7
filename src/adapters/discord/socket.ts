import {
  CloseCodes,
  DefaultWebSocketManagerOptions,
  type SessionInfo,
  WebSocketShard,
  type WebSocketShardDestroyOptions,
  WebSocketShardDestroyRecovery,
  WebSocketShardEvents,
} from '@discordjs/ws';
import {
  type APIGatewayBotInfo,
  GatewayCloseCodes,
  type GatewayDispatchPayload,
  GatewayIntentBits,
} from 'discord-api-types/v10';
import { proxyFor, throughProxy } from '../network.ts';
import { openTunnel } from './tunnel.ts';

/** None is privileged. The last two tell who wrote where, which is how a person counts as present. */
const INTENTS = GatewayIntentBits.Guilds | GatewayIntentBits.GuildMessages | GatewayIntentBits.DirectMessages;
const CONNECT_DEADLINE_MS = 20_000;

export interface Attempt {
  token: string;
  gateway: APIGatewayBotInfo;
  /** The session to resume, which is kept up to date, and dropped when Discord has ended it. */
  state: { session: SessionInfo | null };
  signal: AbortSignal;
  onLogin(): void;
  onDispatch(payload: GatewayDispatchPayload): void;
}

export interface Ending {
  cause: string;
  code?: number;
}

/** The shard's private `ws` socket. */
interface Connection {
  on(event: 'error', listener: () => void): void;
  close(code: number): void;
  terminate(): void;
}

/** Holds one gateway connection, and resolves when it is over. */
export async function holdSocket({ token, gateway, state, signal, onLogin, onDispatch }: Attempt): Promise<Ending> {
  const over = new AbortController();
  const ended = new Promise<Ending>((resolve) =>
    over.signal.addEventListener('abort', () => resolve(over.signal.reason)),
  );
  const end = (ending: Ending): void => over.abort(ending);
  const fail = (error: NodeJS.ErrnoException): void => end({ cause: error.code ?? error.message });

  const target = state.session?.resumeURL ?? gateway.url;
  const proxy = proxyFor(target);
  const url = proxy ? await openTunnel(target, proxy, over.signal, fail) : target;

  // Left alone, a shard reconnects twice a second for ever, logs in afresh after any network fault, and cannot be
  // stopped between two tries. Each of those paths starts at `destroy`.
  class SingleUseShard extends WebSocketShard {
    override async destroy({ code, reason, recover }: WebSocketShardDestroyOptions = {}): Promise<void> {
      if (recover === WebSocketShardDestroyRecovery.Reconnect && !over.signal.aborted) state.session = null;
      end({ cause: reason === 'Zombie connection' ? 'it went silent' : (reason ?? 'closed'), code });
    }

    async dispose(): Promise<void> {
      // The SDK would wait 30 s on a silent socket, and leave one that is still connecting without an error listener.
      const { connection } = this as unknown as { connection: Connection | null };
      connection?.on('error', () => undefined);
      // A normal close ends the session, so that the bot shows as offline at once.
      if (signal.aborted) connection?.close(CloseCodes.Normal);
      connection?.terminate();
      await super.destroy();
    }
  }

  const noTimeouts = { handshakeTimeout: null, helloTimeout: null, readyTimeout: null };
  const gatewayInformation = { ...gateway, url };
  const shard = new SingleUseShard(
    {
      options: {
        ...DefaultWebSocketManagerOptions,
        ...noTimeouts,
        token,
        intents: INTENTS,
        shardCount: 1,
        gatewayInformation,
      },
      retrieveSessionInfo: () => state.session && { ...state.session, resumeURL: url },
      updateSessionInfo(_, session) {
        if (!session || over.signal.aborted) return;
        // The SDK hands back the address of this socket, which need not be the one to resume at.
        const { resumeURL } = state.session?.sessionId === session.sessionId ? state.session : session;
        state.session = { ...session, resumeURL };
      },
      waitForIdentify: async () => onLogin(),
    },
    0,
  );

  const deadline = setTimeout(end, CONNECT_DEADLINE_MS, { cause: 'timed out' });
  const stop = (): void => end({ cause: 'stopped' });
  shard.on(WebSocketShardEvents.Error, ({ error }) => fail(error));
  shard.on(WebSocketShardEvents.Closed, ({ code }) => {
    if (code === GatewayCloseCodes.InvalidSeq || code === GatewayCloseCodes.SessionTimedOut) state.session = null;
    end({ cause: `close code ${code}`, code });
  });
  shard.on(WebSocketShardEvents.Dispatch, ({ data }) => over.signal.aborted || onDispatch(data));
  shard.connect().then(() => clearTimeout(deadline), stop);
  signal.addEventListener('abort', stop, { signal: over.signal });
  if (signal.aborted) stop();

  const ending = await ended;
  clearTimeout(deadline);
  await shard.dispose();
  return { ...ending, cause: proxy ? `${ending.cause},${throughProxy(proxy)}` : ending.cause };
}
