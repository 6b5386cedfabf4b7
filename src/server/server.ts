// The daemon's HTTP server. The routes are in routes.ts, and the shapes that they take and give are in src/api.

import { type FastifyInstance, type FastifyReply, fastify } from 'fastify';
import { parseInput } from '../api/schemas.ts';
import { CountersignError } from '../base/errors.ts';
import { MAX_BODY_BYTES } from '../base/limits.ts';
import type { AgentGate, Service } from '../library/index.ts';
import { readBody } from './body.ts';
import { failureOf, UNFORESEEN } from './failures.ts';
import { HeldConnections } from './held-connections.ts';
import type { Keyring } from './keys.ts';
import { readinessOf } from './readiness.ts';
import type { Route } from './route.ts';
import { ROUTES } from './routes.ts';

declare module 'fastify' {
  interface FastifyRequest {
    gate: AgentGate;
  }
}

export interface ServerOptions {
  service: Service;
  keyring: Keyring;
  held?: HeldConnections;
}

/** Time to send a request, so that a caller who stalls does not hold a connection for ever. */
const RECEIVE_TIMEOUT_MS = 60_000;
/** Of silence on a connection. Node then probes it ten times, a second apart. */
const PROBE_AFTER_MS = 2000;
/** A turn id of 1,024 characters, each percent-encoded. */
const MAX_PARAMETER_CHARS = 9 * 1024;

function addRoute(app: FastifyInstance, route: Route, keyring: Keyring, held: HeldConnections): void {
  app.route<{ Params: { id: string } }>({
    method: route.method,
    url: route.url,
    // Before the body is read, so that a stranger cannot make us parse one.
    onRequest(request, _reply, done) {
      request.gate = keyring.gateFor(request.headers.authorization);
      done();
    },
    async handler({ gate, headers, params, body, query }, reply) {
      if (route.body && body === undefined)
        throw new CountersignError('bad-request', 'The body is empty. Send one JSON object.');
      return route.handle({
        gate,
        id: params.id,
        body: route.body && parseInput(route.body, body),
        query: route.query && parseInput(route.query, query),
        reply,
        hold: () => held.hold(gate.key, reply.raw, () => keyring.stillOpens(headers.authorization, gate)),
      });
    },
  });
}

function noSchemas(): never {
  throw new Error('Routes take no JSON schema.');
}

/** The HTTP API over a service. It is not listening yet. */
export function createServer({ service, keyring, held = new HeldConnections() }: ServerOptions): FastifyInstance {
  const { log } = service.engine;
  const refuse = (error: unknown, reply: FastifyReply): void => {
    const failure = failureOf(error);
    if (!failure) log.error({ err: error }, 'A request failed');
    const { status, ...body } = failure ?? UNFORESEEN;
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    reply.code(status).send(body);
  };
  const app = fastify({
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: RECEIVE_TIMEOUT_MS,
    // A waiting asker whose machine has gone says nothing. Unless it is noticed, a tap hands it the lease.
    http: { keepAlive: true, keepAliveInitialDelay: PROBE_AFTER_MS },
    return503OnClosing: false,
    exposeHeadRoutes: false,
    // Zod checks the bodies. Without these, Fastify loads Ajv, which takes a tenth of the daemon's start.
    schemaController: { compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas } },
    routerOptions: { maxParamLength: MAX_PARAMETER_CHARS },
    frameworkErrors: (error, _request, reply) => refuse(error, reply),
  });
  app.decorateRequest('gate');
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request: unknown, bytes: Buffer) => readBody(bytes));
  app.setErrorHandler((error, _request, reply) => refuse(error, reply));
  app.setNotFoundHandler((_request, reply) =>
    refuse(new CountersignError('not-found', 'There is no such route. /openapi.json lists them.'), reply),
  );
  keyring.onReplace = () => held.cutUnauthorized();
  app.addHook('preClose', async () => held.releaseAll());

  for (const route of ROUTES) addRoute(app, route, keyring, held);
  app.get('/healthz', async () => ({ alive: true }));
  app.get('/readyz', async (_request, reply) => {
    const readiness = await readinessOf(service);
    return reply.code(readiness.ready ? 200 : 503).send(readiness);
  });
  app.get('/openapi.json', async () => (await import('./openapi.ts')).openApiDocument());
  return app;
}
