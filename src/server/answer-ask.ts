import type { FastifyReply } from 'fastify';
import type { Asked, AskRequest } from '../api/types.ts';
import { JSON_LINES } from '../base/json-lines.ts';
import { type Exchange, waiting, waitMsOf } from './route.ts';

type Asking = Exchange<AskRequest, { wait?: number }>;

const HEADERS = { 'content-type': JSON_LINES, 'cache-control': 'no-store', 'x-accel-buffering': 'no' };

const statusOf = (created: boolean): number => (created ? 201 : 200);
const lineOf = (asked: Asked): string => `${JSON.stringify(asked)}\n`;

/** A caller that accepts lines hears at once that its request waits, and later, in the same answer, how it ended. */
export async function answerAsk(exchange: Asking): Promise<Asked | FastifyReply> {
  const { gate, body, query, reply } = exchange;
  if (!query.wait || !reply.request.headers.accept?.includes(JSON_LINES)) {
    const { asked, created } = await gate.ask(body, waiting(exchange));
    reply.code(statusOf(created));
    return asked;
  }
  const response = reply.raw;
  const onWait = (pending: Asked, created: boolean): AbortSignal => {
    reply.hijack();
    response.writeHead(statusOf(created), HEADERS).write(lineOf(pending));
    return exchange.hold();
  };
  try {
    const { asked, created } = await gate.ask(body, { waitMs: waitMsOf(query.wait), onWait });
    if (!response.headersSent) return reply.code(statusOf(created)).send(asked);
    response.end(lineOf(asked));
  } catch (error) {
    if (!response.headersSent) throw error;
    // Too late for a status. The caller's next wait meets the same fault.
    response.end();
  }
  return reply;
}
