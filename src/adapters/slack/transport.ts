import { type Logger, LogLevel, type WebClientOptions } from '@slack/web-api';
import { Agent, type buildConnector, type Dispatcher, Pool, ProxyAgent } from 'undici';
import { proxyFor } from '../network.ts';
import { fromNetwork } from './errors.ts';

export type Fetch = NonNullable<WebClientOptions['fetch']>;

export const CALL_TIMEOUT_MS = 10_000;

function ignore(): void {}

/** The SDK would write to stdout, whole payloads included. Each failure that it logs also reaches us as an error. */
export const silentLogger: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => LogLevel.ERROR,
};

/** Reaches each host directly or through its proxy. Aborting `signal` cuts its connections, upgraded ones too. */
export function createDispatcher(signal?: AbortSignal): Dispatcher {
  const connect = { signal } as buildConnector.BuildOptions;
  return new Agent({
    factory(origin): Dispatcher {
      const uri = proxyFor(String(origin));
      return uri ? new ProxyAgent({ uri, proxyTunnel: true, proxyTls: connect }) : new Pool(origin, { connect });
    },
  });
}

/** On the global `fetch`, because undici's own would upload the text "[object FormData]" in place of a file. */
export function createFetch(): Fetch {
  const dispatcher = createDispatcher();
  return (url, init) => {
    const proxy = proxyFor(String(url));
    if (!proxy) return fetch(url, init as RequestInit);
    return fetch(url, { ...init, dispatcher } as unknown as RequestInit).catch((error) =>
      Promise.reject(fromNetwork(error, proxy)),
    );
  };
}

/** Left alone, the SDK has no deadline, repeats a send that may have arrived, and pauses every chat for one 429. */
export function oneAttempt(options: WebClientOptions): WebClientOptions {
  return {
    ...options,
    logger: silentLogger,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    maxRequestConcurrency: Number.POSITIVE_INFINITY,
    timeout: CALL_TIMEOUT_MS,
  };
}
