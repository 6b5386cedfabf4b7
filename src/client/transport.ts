import type { IncomingMessage } from 'node:http';
import { CountersignError, type ErrorCode, messageOf } from '../base/errors.ts';
import { JSON_LINES } from '../base/json-lines.ts';
import { cleanSetting, type Env, findKey, findUrl, parseUrl } from './local.ts';
import { type Outgoing, Pool, type Reply, readLastLine, readReply, Silence } from './pool.ts';

const ANSWER_WITHIN_MS = 15_000;
const FIRST_LINE_WITHIN_MS = 5000;

export interface ConnectOptions {
  /** The daemon's address. Default: `COUNTERSIGN_URL`, else the local daemon. */
  url?: string;
  /** The agent's key. Default: `COUNTERSIGN_API_KEY`, else the local daemon's own. */
  key?: string;
  /** Where those defaults are read. Default: `process.env`. */
  env?: Env;
}

export interface Exchange {
  method: 'GET' | 'POST';
  path: string;
  body?: object;
  lastEventId?: string;
  /** How long the daemon may stay silent on purpose. */
  holdMs?: number;
  signal?: AbortSignal;
}

/** JSON to and from one daemon. Every failure is a `CountersignError`, or the reason of an aborted signal. */
export class Transport {
  readonly #url: URL;
  readonly #env: Env;
  readonly #pool: Pool;
  #key: string | undefined;

  constructor({ url, key, env = process.env }: ConnectOptions = {}) {
    this.#url = url === undefined ? findUrl(env) : parseUrl(url, 'url');
    this.#env = env;
    this.#key = cleanSetting(key);
    this.#pool = new Pool(this.#url);
  }

  async json<T>(exchange: Exchange): Promise<T> {
    const outgoing = this.#prepare(exchange);
    let reply: Reply;
    try {
      reply = await readReply(await this.#pool.open(outgoing));
    } catch (error) {
      throw this.#lost(error, exchange.signal);
    }
    return this.#bodyOf(reply);
  }

  /**
   * Like `json`, but if the answer is held, `onWait` hears how things stand meanwhile, and gives the signal that ends
   * the wait. Resolves to undefined if nothing comes in good time, as behind a proxy that passes on only whole answers.
   */
  async held<T>(exchange: Exchange, onWait: (first: T) => AbortSignal | undefined): Promise<T | undefined> {
    const outgoing = this.#prepare(exchange);
    const { timeoutMs } = outgoing;
    outgoing.headers.accept = `${JSON_LINES}, application/json`;
    outgoing.timeoutMs = FIRST_LINE_WITHIN_MS;
    let response: IncomingMessage | undefined;
    let reply: Reply;
    try {
      response = await this.#pool.open(outgoing);
      reply = await (response.headers['content-type']?.startsWith(JSON_LINES)
        ? readLastLine(response.setTimeout(timeoutMs), (line) => onWait(JSON.parse(line)))
        : readReply(response));
    } catch (error) {
      if (!response && error instanceof Silence) return undefined;
      throw this.#lost(error, exchange.signal);
    }
    return this.#bodyOf<T>(reply);
  }

  /** Resolves once the daemon has accepted, to the text of a response that goes on. Aborting ends it quietly. */
  async stream(exchange: Exchange): Promise<AsyncIterable<string>> {
    const lose = (error: unknown): never => {
      throw this.#lost(error, exchange.signal);
    };
    const response = await this.#pool.open(this.#prepare(exchange)).catch(lose);
    if (response.statusCode !== 200) throw this.#failure(await readReply(response).catch(lose));
    return (async function* () {
      try {
        yield* response.setEncoding('utf8');
      } catch (error) {
        if (!exchange.signal?.aborted) lose(error);
      }
    })();
  }

  /** Ends every connection. Idle ones never keep the process alive. */
  close(): void {
    this.#pool.close();
  }

  #prepare({ method, path, body, lastEventId, holdMs = 0, signal }: Exchange): Outgoing {
    const { pathname } = this.#url;
    const headers = this.#credentials();
    if (body) headers['content-type'] = 'application/json';
    if (lastEventId) headers['last-event-id'] = lastEventId;
    return {
      method,
      path: (pathname.endsWith('/') ? pathname.slice(0, -1) : pathname) + path,
      headers,
      body: body && JSON.stringify(body),
      timeoutMs: holdMs + ANSWER_WITHIN_MS,
      repeatable: body === undefined || 'callId' in body || 'claimId' in body,
      signal,
    };
  }

  #bodyOf<T>(reply: Reply): T {
    const body = reply.status === 204 ? {} : parseJson(reply.text);
    if (reply.status >= 200 && reply.status < 300 && body) return body as T;
    throw this.#failure(reply);
  }

  #credentials(): Record<string, string> {
    // Looked for until found: the local daemon makes its key when it first starts.
    this.#key ??= findKey(this.#env, this.#url);
    if (this.#key === undefined) return {};
    if (/^[ -~]+$/.test(this.#key)) return { authorization: `Bearer ${this.#key}` };
    throw new CountersignError('bad-config', 'The key holds a character that no key has. Check COUNTERSIGN_API_KEY.');
  }

  #lost(cause: unknown, signal?: AbortSignal): unknown {
    if (signal?.aborted) return signal.reason;
    const why = (cause as NodeJS.ErrnoException).code ?? messageOf(cause);
    const fix =
      'Start it with `countersign serve`, or for good with `countersign service install`. Or set COUNTERSIGN_URL.';
    const message = `Cannot reach countersign at ${this.#url.origin} (${why}). ${fix}`;
    return new CountersignError('unreachable', message, { cause });
  }

  #failure({ status, text }: Reply): CountersignError {
    const { origin } = this.#url;
    const { code, message } = (parseJson(text) as { error?: { code?: ErrorCode; message?: string } })?.error ?? {};
    if (status === 401 && this.#key === undefined) {
      const fix = "Set COUNTERSIGN_API_KEY or, on the daemon's machine, its COUNTERSIGN_DATA_DIR.";
      return new CountersignError('unauthorized', `Found no key for countersign at ${origin}. ${fix}`);
    }
    if (status >= 500) return new CountersignError('unavailable', message ?? `${origin} answered with HTTP ${status}.`);
    if (code && message) return new CountersignError(code, message);
    const problem = `${origin} answered with HTTP ${status}, and not as countersign does.`;
    return new CountersignError('bad-config', `${problem} Check COUNTERSIGN_URL.`);
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
