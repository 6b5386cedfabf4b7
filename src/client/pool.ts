import type { Agent, request as httpRequest, IncomingMessage } from 'node:http';
import { CountersignError } from '../base/errors.ts';

// Below the time after which the daemon, or a proxy before it, closes an idle connection.
const IDLE_SOCKET_MS = 30_000;

export class Silence extends Error {}

export interface Outgoing {
  method: 'GET' | 'POST';
  path: string;
  headers: Record<string, string>;
  body?: string;
  /** The longest silence to put up with. */
  timeoutMs: number;
  /** Whether sending it twice is harmless. */
  repeatable: boolean;
  signal?: AbortSignal;
}

export interface Reply {
  status: number;
  text: string;
}

/** Kept-alive connections to one address. Not `fetch`, which is slow to load and gives up on a long wait. */
export class Pool {
  readonly #agent: Agent;
  readonly #request: typeof httpRequest;
  readonly #host: string;
  readonly #port: string;

  constructor({ protocol, hostname, port }: URL) {
    // Not imported: a hook has no time to load TLS for a daemon on this machine.
    const http = protocol === 'https:' ? process.getBuiltinModule('node:https') : process.getBuiltinModule('node:http');
    this.#agent = new http.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS });
    this.#request = http.request;
    this.#host = hostname.startsWith('[') ? hostname.slice(1, -1) : hostname;
    this.#port = port;
  }

  /** Resolves to the response, unread. */
  open(outgoing: Outgoing): Promise<IncomingMessage> {
    const { method, path, headers, body, timeoutMs: timeout, repeatable, signal } = outgoing;
    return new Promise((resolve, reject) => {
      const request = this.#request({
        agent: this.#agent,
        host: this.#host,
        port: this.#port,
        method,
        path,
        headers,
        signal,
        timeout,
      });
      let answered = false;
      request.on('response', (response) => {
        answered = true;
        resolve(response);
      });
      request.on('timeout', () => request.destroy(new Silence('no answer in time')));
      request.on('error', (error: NodeJS.ErrnoException) => {
        // The daemon may have closed a kept connection just as it was reused.
        const stale = request.reusedSocket && (error.code === 'ECONNRESET' || error.code === 'EPIPE');
        if (stale && repeatable && !answered) resolve(this.open(outgoing));
        else reject(error);
      });
      request.end(body);
    });
  }

  close(): void {
    this.#agent.destroy();
  }
}

export async function readReply(response: IncomingMessage): Promise<Reply> {
  return { status: response.statusCode ?? 0, text: await readText(response) };
}

/** Shows the first line to `onFirst`, whose signal ends the reading, and resolves to the last. */
export function readLastLine(
  response: IncomingMessage,
  onFirst: (line: string) => AbortSignal | undefined,
): Promise<Reply> {
  return new Promise((resolve, reject) => {
    let text = '';
    let first: string | undefined;
    let signal: AbortSignal | undefined;
    const stop = (): void => void response.destroy(new Error('aborted'));
    response.setEncoding('utf8').on('data', (chunk: string) => {
      text += chunk;
      if (first !== undefined || !chunk.includes('\n')) return;
      first = text.slice(0, text.indexOf('\n'));
      text = text.slice(first.length + 1);
      try {
        signal = onFirst(first);
      } catch (error) {
        response.destroy(error as Error);
      }
      if (signal?.aborted) stop();
      else signal?.addEventListener('abort', stop);
    });
    response.on('end', () => resolve({ status: response.statusCode ?? 0, text: text || (first ?? '') }));
    response.on('error', reject).on('close', () => signal?.removeEventListener('abort', stop));
  });
}

/** By events, which start faster than the async iteration that node:stream/consumers uses. */
export function readText(stream: NodeJS.ReadableStream, maxBytes = Infinity): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    stream.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      // The rest is read and dropped: a writer that is cut off may take that for a crash.
      if (bytes <= maxBytes) chunks.push(chunk);
    });
    stream.on('end', () => {
      if (bytes <= maxBytes) resolve(Buffer.concat(chunks).toString());
      else reject(new CountersignError('limit-exceeded', 'The call is larger than the limit of 4 MiB.'));
    });
    stream.on('error', reject);
  });
}
