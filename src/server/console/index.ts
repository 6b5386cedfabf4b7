// The daemon's side of the console. The page is in src/console, and protocol.ts is what the two exchange.

import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { parseInput } from '../../api/schemas.ts';
import type { Language } from '../../chat-surface/views/languages.ts';
import type { Views } from '../../chat-surface/views/types.ts';
import { wordsIn } from '../../chat-surface/views/words.ts';
import { History } from '../../history/index.ts';
import type { Service } from '../../library/index.ts';
import { newLink, seatOf, signIn, type Visitor, visitorOf } from './access.ts';
import { CALLS } from './api.ts';
import { HEADERS, objectionTo } from './origin.ts';
import { Watchers } from './watchers.ts';

const ROOT = new URL('../../../', import.meta.url);
/** The build bundles src/console into the last two. */
const FILES = {
  'console/icon.svg': 'image/svg+xml',
  'dist/console/app.js': 'text/javascript',
  'dist/console/app.css': 'text/css',
};
const BODY_BYTES = 64 * 1024;
const signInSchema = z.strictObject({ link: z.string() });

export interface ConsoleOptions {
  service: Service;
  /** Where people reach the daemon. */
  address(): string;
  views(): Views;
}

/** The session travels in a header. A cookie would also be sent to every other program on this host's other ports. */
function sessionOf({ headers }: FastifyRequest): string {
  return /^Bearer (\S+)$/.exec(headers.authorization ?? '')?.[1] ?? '';
}

/** Serves the owners' console under `/console/`. Returns the function that makes a one-time link to it. */
export function addConsole(app: FastifyInstance, options: ConsoleOptions): (visitor: Visitor) => Promise<string> {
  const { service, address, views } = options;
  const { engine } = service;
  const watchers = new Watchers(service.engine);
  app.addHook('preClose', () => watchers.close());

  app.register(async (site) => {
    const history = new History(engine, (calls) => service.suggestRules(calls));
    site.addHook('onClose', () => history.stop());
    site.addHook('onRequest', async (request, reply) => {
      reply.headers(HEADERS);
      const message = objectionTo(request.headers, new URL(address()));
      if (message) return reply.code(403).send({ error: { code: 'unauthorized', message } });
    });
    // Every address is relative, so that a proxy may serve the daemon under a path.
    for (const path of ['/', '/console']) site.get(path, (_request, reply) => reply.redirect('console/'));
    site.get('/console/', async (_request, reply) => {
      const page = await readFile(new URL('console/index.html', ROOT), 'utf8');
      return reply.type('text/html; charset=utf-8').send(page.replace('lang="en"', `lang="${views().language}"`));
    });
    for (const [file, type] of Object.entries(FILES)) {
      site.get(`/console/${basename(file)}`, async (_request, reply) =>
        reply.type(`${type}; charset=utf-8`).send(await readFile(new URL(file, ROOT))),
      );
    }
    site.post('/console/api/sign-in', { bodyLimit: BODY_BYTES }, async ({ body }) => ({
      session: await signIn(engine, parseInput(signInSchema, body).link),
    }));
    for (const [name, run] of Object.entries(CALLS)) {
      site.post(`/console/api/${name}`, { bodyLimit: BODY_BYTES }, async (request, { raw: response }) => {
        const session = sessionOf(request);
        const visitor = await visitorOf(engine, session);
        const drawing = { engine, views: views(), words: wordsIn(views().language as Language), seat: seatOf(visitor) };
        return run({ ...drawing, service, watchers, history, visitor, session, response }, request.body);
      });
    }
  });

  // A browser never sends the fragment, so no link preview spends the secret and no access log holds it.
  return async (visitor) => `${address().replace(/\/$/, '')}/console/#${await newLink(engine, visitor)}`;
}
