import { createRequire } from 'node:module';
import { z } from 'zod';
import { QUESTION_TYPES } from '../api/question-schemas.ts';
import { BASE_TYPES, OTHER_TYPES, WIRE_TYPES } from '../api/schemas.ts';
import { SESSION_TYPES } from '../api/session-schemas.ts';
import { webhookSchema } from '../api/webhook-schema.ts';
import type { Route } from './route.ts';
import { ROUTES } from './routes.ts';

const AS_INPUT = { io: 'input', unrepresentable: 'any' } as const;
const DESCRIPTION = 'In a request, `null` for an optional field counts as absent.';

// These two are no body of any route.
const { ListQuery, ApprovalEvent, ...bodies } = WIRE_TYPES;
const NAMED = { ...BASE_TYPES, ...bodies, ...QUESTION_TYPES, ...SESSION_TYPES, ...OTHER_TYPES };
const NAMES = z.registry<{ id: string }>();
for (const [id, schema] of Object.entries({ ...NAMED, WebhookEvent: webhookSchema })) NAMES.add(schema, { id });

function uri(id: string): string {
  return `#/components/schemas/${id}`;
}

function components(): object {
  const { schemas } = z.toJSONSchema(NAMES, { ...AS_INPUT, uri });
  return Object.fromEntries(Object.entries(schemas).map(([name, { $schema, $id, ...schema }]) => [name, schema]));
}

function json(schema: z.ZodType): object {
  const name = NAMES.get(schema)?.id;
  if (!name) throw new Error('A route has a schema with no name. Add it to a table of types in src/api.');
  return { content: { 'application/json': { schema: { $ref: uri(name) } } } };
}

function operation({ name, url, summary, body, query, answers, creates }: Route): object {
  const text = { type: 'string' };
  const inPath = url.includes(':id') ? [{ name: 'id', in: 'path', required: true, schema: text }] : [];
  const inQuery = Object.entries((query && z.toJSONSchema(query, AS_INPUT).properties) ?? {}).map(([key, schema]) => ({
    name: key,
    in: 'query',
    schema,
  }));
  const isStream = answers === 'events';
  const inHeader = isStream ? [{ name: 'Last-Event-ID', in: 'header', schema: text }] : [];
  const success = {
    description: 'Done.',
    ...(isStream ? { content: { 'text/event-stream': { schema: text } } } : json(answers)),
  };
  return {
    operationId: name,
    summary,
    parameters: [...inPath, ...inQuery, ...inHeader],
    requestBody: body && { required: true, ...json(body) },
    responses: {
      200: success,
      201: creates ? success : undefined,
      default: { description: 'Refused.', ...json(OTHER_TYPES.Failure) },
    },
  };
}

function keyless(operationId: string, summary: string): object {
  return { operationId, summary, security: [], responses: { 200: { description: 'Yes.' } } };
}

export function openApiDocument(): object {
  const paths: Record<string, object> = {
    '/healthz': { get: keyless('getHealth', 'Is the process alive?') },
    '/readyz': { get: keyless('getReadiness', 'Can cards be sent and answers stored? 503 if not.') },
  };
  for (const route of ROUTES) {
    const path = route.url.replace(':id', '{id}');
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operation(route) };
  }
  const settled = {
    ...keyless('onApprovalSettled', "Sent to the agent's `notify` address, signed as Standard Webhooks says."),
    requestBody: { required: true, ...json(webhookSchema) },
  };
  const { version } = createRequire(import.meta.url)('../../package.json');
  return {
    openapi: '3.1.0',
    info: { title: 'countersign', version, description: DESCRIPTION },
    components: { schemas: components(), securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
    security: [{ key: [] }],
    paths,
    webhooks: { 'approval.settled': { post: settled } },
  };
}
