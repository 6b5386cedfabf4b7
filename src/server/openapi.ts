import { createRequire } from 'node:module';
import { z } from 'zod';
import { failureSchema } from '../api/schemas.ts';
import type { Route } from './route.ts';
import { ROUTES } from './routes.ts';

function jsonSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return rest;
}

function content(schema: z.ZodType, type = 'application/json'): object {
  return { content: { [type]: { schema: jsonSchema(schema) } } };
}

function operation({ url, summary, body, query, answers, creates }: Route): object {
  const inPath = url.includes(':id') ? [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }] : [];
  const inQuery = Object.entries((query && jsonSchema(query).properties) ?? {}).map(([name, schema]) => ({
    name,
    in: 'query',
    schema,
  }));
  const success = {
    description: 'Done.',
    ...(answers === 'events' ? content(z.string(), 'text/event-stream') : content(answers)),
  };
  return {
    summary,
    parameters: [...inPath, ...inQuery],
    requestBody: body && { required: true, ...content(body) },
    responses: {
      200: success,
      201: creates ? success : undefined,
      default: { description: 'Refused.', ...content(failureSchema) },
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
