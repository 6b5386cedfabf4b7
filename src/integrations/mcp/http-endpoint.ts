import { createParser } from 'eventsource-parser';
import { type Dispatcher, EnvHttpProxyAgent, parseCookie, request } from 'undici';

export type Response = Dispatcher.ResponseData;

export interface Exchange {
  method: 'GET' | 'POST' | 'DELETE';
  headers?: Record<string, string>;
  body?: Buffer;
  signal: AbortSignal;
}

/** Where an event stream broke off, and how long its server wants us to wait before we resume it. */
export interface StreamPosition {
  lastEventId?: string;
  retryMs: number;
}

const MAX_REDIRECTS = 3;

/** The one address of a Streamable HTTP server. */
export class HttpEndpoint {
  /** Sent with every request. The session adds its own. */
  readonly headers: Record<string, string>;
  readonly #url: URL;
  /** A load balancer keeps a session on its server by these. */
  readonly #cookies = new Map<string, string>();
  // A tool may be silent for as long as it likes; the client decides when to give up.
  readonly #dispatcher = new EnvHttpProxyAgent({ headersTimeout: 0, bodyTimeout: 0 });

  constructor(url: URL, headers: Record<string, string>) {
    this.#url = url;
    this.headers = { accept: 'application/json, text/event-stream', ...headers };
  }

  /** Follows a redirect only within the origin, so the headers go to no one else. */
  async exchange(exchange: Exchange): Promise<Response> {
    for (let url = this.#url, redirects = 0; ; redirects++) {
      const cookie = [this.headers.cookie ?? [], ...this.#cookies.values()].flat().join('; ') || undefined;
      const headers = { ...this.headers, ...exchange.headers, cookie };
      const response = await request(url, { ...exchange, headers, dispatcher: this.#dispatcher });
      this.#keepCookies(response);
      if (![307, 308].includes(response.statusCode) || redirects === MAX_REDIRECTS) return response;
      url = new URL(String(response.headers.location), url);
      if (url.origin !== this.#url.origin) return response;
      await response.body.dump();
    }
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  #keepCookies({ headers }: Response): void {
    for (const line of [headers['set-cookie'] ?? []].flat()) {
      const { name, maxAge, expires } = parseCookie(line) ?? {};
      if (!name) continue;
      if (maxAge === undefined ? Number(expires) <= Date.now() : maxAge <= 0) this.#cookies.delete(name);
      else this.#cookies.set(name, line.split(';', 1).join());
    }
  }
}

export function isEventStream({ statusCode, headers }: Response): boolean {
  return statusCode === 200 && /^text\/event-stream/i.test(String(headers['content-type']));
}

/** The messages of an event stream, until it ends or breaks. Keeps `position` up to date. */
export async function* eventsOf({ body }: Response, position: StreamPosition): AsyncGenerator<string> {
  const messages: string[] = [];
  const parser = createParser({
    onEvent({ id, event = 'message', data }) {
      position.lastEventId = id ?? position.lastEventId;
      if (event === 'message' && data) messages.push(data);
    },
    onRetry(retryMs) {
      position.retryMs = retryMs;
    },
  });
  const decoder = new TextDecoder();
  try {
    for await (const chunk of body) {
      parser.feed(decoder.decode(chunk, { stream: true }));
      yield* messages.splice(0);
    }
  } catch {
    // A stream that breaks is resumed like one that ends.
  }
}
