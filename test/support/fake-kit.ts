import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Destination } from '../../src/chat-surface/adapter.ts';
import type { Fault, Seen } from './platform.ts';

type Call = 'send' | 'file' | 'edit' | 'member';

/** An object body is sent as JSON. */
export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  body?: unknown;
}

export interface FakeRequest {
  method: string;
  url: URL;
  headers: IncomingMessage['headers'];
  raw: Buffer;
  /** Aborts when the client goes away before the reply. */
  signal: AbortSignal;
  /** The body by its content type: JSON, a form, or multipart (where a file is a `File`). `{}` if there is none. */
  fields(): Promise<Record<string, unknown>>;
}

/** A route can answer `reset` to cut the connection, or `hang` to leave it open and silent. */
export type Answer = Reply | 'reset' | 'hang';

/** How one platform words the faults that come as a reply. */
export type FaultReplies = Record<'rate-limit' | 'server-error' | 'refuse', Reply>;

/** Listens on a free loopback port. `close` also cuts open connections, upgraded ones included. */
export async function listenOnLoopback(server: Server) {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

/** `until` resolves with the first truthy result of a check, which runs at once and at each `changed`. */
function createWatch() {
  const checks = new Set<() => void>();
  return {
    changed() {
      for (const check of [...checks]) check();
    },
    until<T>(check: () => T) {
      return new Promise<NonNullable<T>>((resolve, reject) => {
        const run = () => {
          try {
            const result = check();
            if (!result) return;
            resolve(result);
          } catch (error) {
            reject(error);
          }
          checks.delete(run);
        };
        checks.add(run);
        run();
      });
    },
  };
}

const placeKey = (where: Destination) =>
  'userId' in where ? `dm ${where.userId}` : `chat ${where.chatId} ${where.threadId ?? ''}`;

/**
 * What every fake platform shares. `route` answers each HTTP request. Attach a WebSocket server to `server`, and call
 * `changed` after a socket event; after a request it is called for you. `shared` is spread into the FakePlatform.
 */
export async function startFakeKit(route: (request: FakeRequest) => Answer | Promise<Answer>, replies: FaultReplies) {
  const { until, changed } = createWatch();
  const messages: Seen[] = [];
  const violations: string[] = [];
  const blocked = new Set<string>();
  const faults: Record<Call, Fault[]> = { send: [], file: [], edit: [], member: [] };
  const overrides: { path: RegExp; reply: Reply; body: RegExp }[] = [];

  const server = createServer({ keepAliveTimeout: 120_000 }, async (incoming, response) => {
    let request: FakeRequest;
    try {
      request = await readRequest(incoming, response);
    } catch {
      return; // The client went away in mid-request.
    }
    try {
      const override = overrides.find(
        ({ path, body }) => path.test(request.url.pathname) && body.test(`${request.raw}`),
      );
      respond(response, override?.reply ?? (await route(request)));
    } catch (error) {
      violations.push(`The fake could not handle ${request.method} ${request.url.pathname}: ${error}`);
      respond(response, { status: 400 });
    }
    changed();
  });
  const { url, close } = await listenOnLoopback(server);

  return {
    /** `http://127.0.0.1:PORT` */
    url,
    server,
    changed,
    /** A blocked chat blocks its threads too. */
    isBlocked: (where: Destination) =>
      blocked.has(placeKey(where)) || ('chatId' in where && blocked.has(placeKey({ chatId: where.chatId }))),
    /** Adds a public message, and returns the object to keep up to date. */
    post(message: Pick<Seen, 'where' | 'payload'> & Partial<Seen>): Seen {
      const seen = { text: '', buttons: [], pinged: [], linked: [], edits: 0, ...message };
      messages.push(seen);
      return seen;
    },
    /** Runs `apply`, unless the next fault that was ordered for this call gets in its way. */
    async withFault(call: Call, apply: () => Answer | Promise<Answer>): Promise<Answer> {
      const fault = faults[call].shift();
      if (!fault) return apply();
      if (fault === 'hang') return 'hang';
      if (fault === 'reset-after') await apply();
      return fault === 'reset-after' || fault === 'reset-before' ? 'reset' : replies[fault];
    },
    shared: {
      messages,
      violations,
      until,
      close,
      block(where: Destination) {
        blocked.add(placeKey(where));
        return () => void blocked.delete(placeKey(where));
      },
      /** From now on, gives this reply to every request whose path and body match. */
      override(path: RegExp, reply: Reply, body = /(?:)/) {
        overrides.push({ path, reply, body });
      },
      failNext(call: Call, fault: Fault, times = 1) {
        faults[call].push(...Array<Fault>(times).fill(fault));
      },
    },
  };
}

export type FakeKit = Awaited<ReturnType<typeof startFakeKit>>;

async function readRequest(incoming: IncomingMessage, response: ServerResponse): Promise<FakeRequest> {
  const gone = new AbortController();
  response.on('close', () => response.writableEnded || gone.abort());
  const raw = await buffer(incoming);
  const type = incoming.headers['content-type'] ?? '';
  return {
    method: incoming.method ?? 'GET',
    url: new URL(incoming.url ?? '/', `http://${incoming.headers.host}`),
    headers: incoming.headers,
    raw,
    signal: gone.signal,
    async fields() {
      if (raw.length === 0) return {};
      if (type.includes('json')) return JSON.parse(raw.toString());
      return Object.fromEntries(await new Response(raw, { headers: { 'content-type': type } }).formData());
    },
  };
}

function respond(response: ServerResponse, answer: Answer) {
  if (answer === 'hang') return;
  if (answer === 'reset') return void response.socket?.resetAndDestroy();
  const { status = 200, headers, body } = answer;
  const json = typeof body === 'object';
  response.writeHead(status, { ...(json && { 'content-type': 'application/json' }), ...headers });
  response.end(json ? JSON.stringify(body) : body);
}
