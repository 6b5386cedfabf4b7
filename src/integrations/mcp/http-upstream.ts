import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../base/errors.ts';
import { eventsOf, HttpEndpoint, isEventStream, type Response, type StreamPosition } from './http-endpoint.ts';
import { mirroredHeaders, revisionOf } from './http-headers.ts';
import { cancelledBy, errorLine, INTERNAL_ERROR, type Message, readReply, requestKeyOf } from './json-rpc.ts';
import { linesOf, writeLine } from './lines.ts';
import type { ToolList } from './tool-list.ts';
import type { Upstream } from './upstream.ts';

const SESSION = 'mcp-session-id';
const RETRY_MS = 1000;
const MAX_FAILED_RESUMES = 3;
const GOODBYE_MS = 1000;
const LONGEST_QUOTE = 1000;

/** A server on Streamable HTTP. A message is posted once and never again, whatever becomes of its answer. */
export class HttpUpstream implements Upstream {
  readonly #output = new PassThrough();
  readonly lines: AsyncIterable<Buffer> = linesOf(this.#output);
  readonly #endpoint: HttpEndpoint;
  readonly #tools: ToolList;
  readonly #warn: (text: string) => void;
  readonly #closing = new AbortController();
  readonly #unanswered = new Map<string, { request: Message; stream: AbortController }>();
  readonly #posts = new Set<Promise<void>>();
  #handshake: Promise<void> | undefined;
  #exitCode = 0;

  constructor(url: URL, headers: Record<string, string>, tools: ToolList, warn: (text: string) => void) {
    this.#endpoint = new HttpEndpoint(url, headers);
    this.#tools = tools;
    this.#warn = warn;
    // An answer that arrives after the end has no reader.
    this.#output.on('error', () => {});
  }

  async send(message: Message): Promise<void> {
    const cancelled = this.#unanswered.get(cancelledBy(message) ?? '');
    cancelled?.stream.abort();
    // Without sessions, closing the request's stream is the cancellation.
    if (cancelled && revisionOf(cancelled.request)) return;

    const posted: Promise<void> = this.#post(message).then(() => void this.#posts.delete(posted));
    this.#posts.add(posted);
    // Posts can overtake each other, which the handshake does not allow.
    if (message.method === 'initialize' || message.method === 'notifications/initialized') this.#handshake = posted;
    if (message.method === 'notifications/initialized') void posted.then(() => this.#listen());
  }

  async close(answered: Promise<unknown>): Promise<number> {
    await answered;
    await Promise.race([Promise.all(this.#posts), sleep(GOODBYE_MS, undefined, { ref: false })]);
    this.#closing.abort();
    if (this.#endpoint.headers[SESSION]) {
      // The server drops an idle session by itself if this fails.
      await this.#endpoint.exchange({ method: 'DELETE', signal: AbortSignal.timeout(GOODBYE_MS) }).catch(() => {});
    }
    await this.#endpoint.close();
    this.#output.end();
    return this.#exitCode;
  }

  async #post(message: Message): Promise<void> {
    const key = message.method && message.id ? requestKeyOf(message.id) : undefined;
    const stream = new AbortController();
    if (key) this.#unanswered.set(key, { request: message, stream });
    try {
      await this.#handshake;
      const headers = { 'content-type': 'application/json', ...mirroredHeaders(message, this.#tools) };
      const { signal } = stream;
      const response = await this.#endpoint.exchange({ method: 'POST', headers, body: message.line, signal });
      await this.#read(response, message, key, signal);
    } catch (error) {
      if (stream.signal.aborted || this.#closing.signal.aborted) return;
      const text = `The request to the MCP server failed: ${messageOf(error)}`;
      if (key) await writeLine(this.#output, errorLine(message.id, INTERNAL_ERROR, text));
      else this.#warn(text);
    } finally {
      if (key) this.#unanswered.delete(key);
      if (this.#exitCode !== 0) this.#output.end();
    }
  }

  async #read(response: Response, message: Message, key: string | undefined, signal: AbortSignal): Promise<void> {
    const { statusCode, headers } = response;
    if (message.method === 'initialize' && headers[SESSION]) this.#endpoint.headers[SESSION] = String(headers[SESSION]);
    if (key && isEventStream(response)) return this.#follow(response, key, signal);

    const body = await response.body.text();
    if (statusCode === 404 && this.#endpoint.headers[SESSION]) {
      // A client on stdio starts a new session only by starting us again.
      this.#exitCode = 1;
      throw new Error('it has ended the session. Connect again.');
    }
    if (key && readReply(body)?.key === key) return this.#emit(body);
    if (key || statusCode >= 300) throw new Error(explain(statusCode) + saidIn(body));
  }

  /** Reads a request's event stream up to the reply, and resumes it where the server allows. */
  async #follow(first: Response, key: string, signal: AbortSignal): Promise<void> {
    const position: StreamPosition = { retryMs: RETRY_MS };
    for (let response: Response | undefined = first, failures = 0; failures < MAX_FAILED_RESUMES; ) {
      for await (const text of response ? eventsOf(response, position) : []) {
        await this.#emit(text);
        // The first stream ends by itself, and its connection is used again. A resumed one may never end.
        if (response !== first && !this.#unanswered.has(key)) return;
      }
      if (!this.#unanswered.has(key)) return;
      if (position.lastEventId === undefined) break;
      await this.#pause(position, signal);
      response = await this.#openStream(position, signal).catch(() => undefined);
      failures = response ? 0 : failures + 1;
    }
    throw new Error('the connection ended before the answer. The server may have acted on the request.');
  }

  /** Keeps open the stream on which the server speaks unasked, if it offers one. */
  async #listen(): Promise<void> {
    const { signal } = this.#closing;
    const position: StreamPosition = { retryMs: RETRY_MS };
    while (!signal.aborted) {
      try {
        const response = await this.#openStream(position, signal);
        if (!response) return;
        for await (const text of eventsOf(response, position)) await this.#emit(text);
      } catch {
        // Out of reach for now. The client hears of it through its next request.
      }
      await this.#pause(position, signal).catch(() => {});
    }
  }

  /** Undefined if the server declines. */
  async #openStream({ lastEventId }: StreamPosition, signal: AbortSignal): Promise<Response | undefined> {
    const headers = lastEventId === undefined ? undefined : { 'last-event-id': lastEventId };
    const response = await this.#endpoint.exchange({ method: 'GET', headers, signal });
    if (isEventStream(response)) return response;
    await response.body.dump();
    if (response.statusCode >= 500) throw new Error(explain(response.statusCode));
    return undefined;
  }

  #pause({ retryMs }: StreamPosition, signal: AbortSignal): Promise<void> {
    return sleep(retryMs, undefined, { signal, ref: false });
  }

  #emit(text: string): Promise<void> {
    const reply = readReply(text);
    const method = reply && this.#unanswered.get(reply.key)?.request.method;
    const revision = reply?.result?.protocolVersion;
    if (method === 'initialize' && typeof revision === 'string')
      this.#endpoint.headers['mcp-protocol-version'] = revision;
    if (reply) this.#unanswered.delete(reply.key);
    // In JSON a line break is only ever white space, and on stdio it would end the message.
    return writeLine(this.#output, `${text.trimEnd().replaceAll(/[\r\n]/g, ' ')}\n`);
  }
}

function explain(statusCode: number): string {
  const advice = [401, 403].includes(statusCode) ? 'the credentials in --header' : 'the address in --url';
  return `HTTP ${statusCode} with no MCP answer.${statusCode < 500 ? ` Check ${advice}.` : ''}`;
}

/** A server's own words on why it refused, as a JSON-RPC error with no id or as text. */
function saidIn(body: string): string {
  const said = body.trim().replaceAll(/\s+/g, ' ').slice(0, LONGEST_QUOTE);
  return said && ` The server said: ${said}`;
}
