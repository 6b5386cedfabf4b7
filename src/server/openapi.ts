import { createRequire } from 'node:module';
import { z } from 'zod';
import { identitySchema } from '../api/schemas.ts';
import type { ApprovalPage, ApprovalView, Asked, Claimed } from '../api/types.ts';
import { STATES } from '../base/types.ts';
import { ROUTES, type Route } from './routes.ts';

const time = z.number().describe('Milliseconds since 1970.');

const approval = z.object({
  id: z.string(),
  state: z.enum(STATES),
  source: z
    .enum([
      'answer',
      'rule',
      'grant',
      'ineligible',
      'rate-limit',
      'absent',
      'timeout',
      'turn-ended',
      'shutdown',
      'paused',
    ])
    .nullable(),
  by: identitySchema.nullable(),
  message: z.string().nullable().describe('For the model: why the call was refused, and whether to ask again.'),
  tool: z.string(),
  sessionId: z.string(),
  turnId: z.string().optional(),
  callId: z.string().optional(),
  facts: z.object({
    command: z.string().optional(),
    cwd: z.string().optional(),
    diff: z.object({ path: z.string(), patch: z.string() }).optional(),
    params: z.record(z.string(), z.any()),
  }),
  contentHash: z.string(),
  createdAt: time,
  expiresAt: time.optional().describe('Absent while it is queued.'),
  noteUntil: time.optional().describe('While set, the denier is typing a note: wait again to get it in `message`.'),
  outcome: z.enum(['succeeded', 'failed', 'handed-off', 'never-ran', 'unknown']).nullable(),
}) satisfies z.ZodType<ApprovalView>;

const claimed = z.object({
  claimId: z.string(),
  renewEveryMs: z.number(),
  repeated: z.literal(true).optional(),
}) satisfies z.ZodType<Claimed>;

const ANSWERS: Record<Route['answers'], z.ZodType> = {
  approval,
  claimed,
  asked: approval.extend({ claimed: claimed.optional() }) satisfies z.ZodType<Asked>,
  page: z.object({ items: z.array(approval), nextCursor: z.string().nullable() }) satisfies z.ZodType<ApprovalPage>,
  ended: z.object({ cancelled: z.number() }),
  events: z.string(),
};

const failure = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

function jsonSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return rest;
}

function content(schema: z.ZodType, type = 'application/json'): object {
  return { content: { [type]: { schema: jsonSchema(schema) } } };
}

function operation({ url, summary, body, query, answers }: Route): object {
  const inPath = url.includes(':id') ? [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }] : [];
  const inQuery = Object.entries((query && jsonSchema(query).properties) ?? {}).map(([name, schema]) => ({
    name,
    in: 'query',
    schema,
  }));
  const success = {
    description: 'Done.',
    ...content(ANSWERS[answers], answers === 'events' ? 'text/event-stream' : undefined),
  };
  return {
    summary,
    parameters: [...inPath, ...inQuery],
    requestBody: body && { required: true, ...content(body) },
    responses: {
      200: success,
      201: answers === 'asked' ? success : undefined,
      default: { description: 'Refused.', ...content(failure) },
    },
  };
}

export function openApiDocument(): object {
  const open = (summary: string): object => ({
    get: { summary, security: [], responses: { 200: { description: 'Yes.' } } },
  });
  const paths: Record<string, object> = {
    '/healthz': open('Is the process alive?'),
    '/readyz': open('Is the store open, and each bot that this process runs connected? 503 if not.'),
  };
  for (const route of ROUTES) {
    const path = route.url.replace(':id', '{id}');
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operation(route) };
  }
  const { version } = createRequire(import.meta.url)('../../package.json');
  return {
    openapi: '3.1.0',
    info: { title: 'countersign', version },
    components: { securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
    security: [{ key: [] }],
    paths,
  };
}
