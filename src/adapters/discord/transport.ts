import {
  DefaultRestOptions,
  DiscordAPIError,
  type InternalRequest,
  REST,
  type RESTOptions,
  type RequestData,
  type RouteLike,
} from '@discordjs/rest';
import { PlatformError } from '../../chat-surface/adapter.ts';
import { proxyFor } from '../network.ts';
import { toPlatformError } from './errors.ts';

const DEADLINE_MS = 15_000;
const MAX_REMEMBERED = 5000;
const NOT_DISCORD = 'Something other than Discord answered the call. Check DISCORD_API_URL and any proxy.';

interface Call extends RequestData {
  /** A Discord error code that is no failure. The call resolves to what this function gives. */
  recover?: Record<number | string, () => unknown>;
}

/** One attempt at a call, which fails only with a `PlatformError`. */
export interface Api {
  <T>(method: 'GET' | 'POST' | 'PATCH' | 'DELETE', route: RouteLike, call?: Call): Promise<T>;
  /** Set from a refusal of the bot's token until a call with it succeeds. */
  tokenProblem?: string;
}

export type Network = Partial<Pick<RESTOptions, 'api' | 'agent' | 'makeRequest'>>;

/** The token is read at each call: a user's client has none before it logs in, and the SDK forgets it after a 401. */
export function createApi(token: () => string, network: Network): Api {
  let connecting: Promise<REST> | undefined;
  const api: Api = async <T>(method: string, fullRoute: RouteLike, { recover, ...data }: Call = {}): Promise<T> => {
    // The SDK's own time-out covers neither its queue nor the body of the answer.
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), DEADLINE_MS);
    data.signal?.addEventListener('abort', () => deadline.abort(), { signal: deadline.signal });
    try {
      const current = token();
      connecting ??= createRest(network);
      const rest = (await connecting).setToken(current);
      const answer = await rest.request({ ...data, method, fullRoute, signal: deadline.signal } as InternalRequest);
      if (answer instanceof ArrayBuffer && answer.byteLength > 0) throw new PlatformError('unknown', NOT_DISCORD);
      if (data.auth !== false) api.tokenProblem = undefined;
      return answer as T;
    } catch (error) {
      const recovery = error instanceof DiscordAPIError && recover?.[error.code];
      if (recovery) return (await recovery()) as T;
      const failure = toPlatformError(
        error,
        network.agent ? undefined : proxyFor(network.api ?? DefaultRestOptions.api),
      );
      if (failure.kind === 'credentials') api.tokenProblem = failure.message;
      throw failure;
    } finally {
      clearTimeout(timer);
      deadline.abort();
    }
  };
  return api;
}

/** Keeps the results of the latest look-ups. A failed one is forgotten. */
export function memoize<T>(lookUp: (key: string) => Promise<T>): (key: string) => Promise<T> {
  const results = new Map<string, Promise<T>>();
  return (key) => {
    const known = results.get(key);
    if (known) return known;
    if (results.size >= MAX_REMEMBERED) results.clear();
    const result = lookUp(key);
    results.set(key, result);
    result.catch(() => results.delete(key));
    return result;
  };
}

async function createRest(network: Network): Promise<REST> {
  const { api = DefaultRestOptions.api, makeRequest = DefaultRestOptions.makeRequest } = network;
  return new REST({
    api,
    agent: network.agent ?? (await proxyAgent(api)),
    makeRequest: async (url, init) => makeRequest(url, await withEncodedForm(init)),
    // Retries and pacing belong to the surface.
    retries: 0,
    rejectOnRateLimit: () => true,
    globalRequestsPerSecond: Number.POSITIVE_INFINITY,
  });
}

async function proxyAgent(api: string): Promise<RESTOptions['agent']> {
  const proxy = proxyFor(api);
  if (!proxy) return null;
  if (!/^https?:/.test(proxy))
    throw new PlatformError('passing', 'Discord needs an http:// or https:// proxy in HTTPS_PROXY.');
  // Loaded only now, because loading it first would break the uploads of a user's own discord.js client.
  const { ProxyAgent } = await import('undici');
  return new ProxyAgent(proxy) as unknown as RESTOptions['agent'];
}

type Init = Parameters<RESTOptions['makeRequest']>[1];

/** The SDK's undici cannot hand a form to a newer one, which Slack's SDK or a proxy brings. Bytes always pass. */
async function withEncodedForm(init: Init): Promise<Init> {
  if (!(init.body instanceof FormData)) return init;
  const form = new Response(init.body);
  const headers = { ...init.headers, ...Object.fromEntries(form.headers) } as Init['headers'];
  return { ...init, headers, body: new Uint8Array(await form.arrayBuffer()) };
}
