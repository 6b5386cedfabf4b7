// What a route of the agents' API is made of.
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { AgentGate } from '../library/index.ts';

const MAX_WAIT_SECONDS = 60;

export const waitQuery = z.strictObject({
  wait: z.coerce
    .number('must be a number of seconds')
    .min(0, 'must not be negative')
    .optional()
    .describe(
      `Seconds to hold the answer while the request is unsettled. More than ${MAX_WAIT_SECONDS} counts as that.`,
    ),
});

export interface Exchange<Body, Query> {
  gate: AgentGate;
  /** The path's one parameter. */
  id: string;
  body: Body;
  query: Query;
  reply: FastifyReply;
  /** Counts the connection as waiting. It is cut if a reload takes its key away. */
  hold(): AbortSignal;
}

export interface Route<Body = unknown, Query = unknown> {
  /** Its `operationId`, from which a generator names its method. */
  name: string;
  method: 'GET' | 'POST';
  url: string;
  summary: string;
  body?: z.ZodType<Body>;
  query?: z.ZodType<Query>;
  answers: z.ZodType | 'events';
  /** It answers 201 when it has made something new. */
  creates?: true;
  handle(exchange: Exchange<Body, Query>): unknown;
}

export function route<Body, Query>(definition: Route<Body, Query>): Route {
  return definition;
}

export function waitMsOf(seconds: number): number {
  return Math.min(seconds, MAX_WAIT_SECONDS) * 1000;
}

export function waiting({ query, hold }: Exchange<unknown, z.output<typeof waitQuery>>): {
  waitMs?: number;
  signal?: AbortSignal;
} {
  return query.wait ? { waitMs: waitMsOf(query.wait), signal: hold() } : {};
}
