import { expect, it } from 'vitest';
import { checkJsonSchema } from '../../../src/integrations/frameworks/json-schema.ts';

const of = (env: object, rest = {}) => ({ type: 'object', properties: { env }, ...rest });
const DRAFT_7 = { $schema: 'http://json-schema.org/draft-07/schema#' };

it.each([
  ['definitions', of({ $ref: '#/definitions/env' }, { definitions: { env: { enum: ['dev'] } } }), 'dev', 'mars'],
  ['$defs in draft 7', of({ $ref: '#/$defs/env' }, { ...DRAFT_7, $defs: { env: { enum: ['dev'] } } }), 'dev', 'mars'],
  ['not', of({ not: { const: 'prod' } }), 'dev', 'prod'],
  ['a condition', of({ if: { minLength: 4 }, else: { const: 'dev' } }), 'staging', 'qa'],
  ['nullable', of({ type: 'string', nullable: true }), null, 1],
  ['a pattern of any letters', of({ type: 'string', pattern: '^\\p{L}+$' }), 'zürich', '12'],
  ['no types', { properties: { env: { pattern: '^dev$' } } }, 'dev', 'mars'],
  ['allOf', of({ type: 'string', allOf: [{ maxLength: 3 }] }), 'dev', 'mars'],
  ['a format', of({ type: 'string', format: 'email' }), 'dev@example.com', 'dev'],
  ['an old tuple', of({ items: [{ const: 'dev' }], additionalItems: false }), ['dev'], ['mars']],
  ['a new tuple', of({ prefixItems: [{ const: 'dev' }], items: false }), ['dev'], ['mars']],
])('checks a value against a schema with %s', async (_, schema, good, bad) => {
  await checkJsonSchema(schema, { env: good });
  await expect(checkJsonSchema(schema, { env: bad })).rejects.toThrow('arguments/env');
});
