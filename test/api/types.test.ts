import { expect, test } from 'vitest';
import { z } from 'zod';
import { QUESTION_TYPES } from '../../src/api/question-schemas.ts';
import { WIRE_TYPES as APPROVAL_TYPES, BASE_TYPES } from '../../src/api/schemas.ts';
import { SESSION_TYPES } from '../../src/api/session-schemas.ts';

// The types are written out, and not inferred, so that users read plain interfaces and their compiler loads no zod.

const WIRE_TYPES = { ...APPROVAL_TYPES, ...QUESTION_TYPES, ...SESSION_TYPES };
const NAMES = new Map(Object.entries({ ...BASE_TYPES, ...WIRE_TYPES }).map(([name, schema]) => [schema, name]));

function typeOf(schema, indent) {
  if (NAMES.has(schema)) return NAMES.get(schema);
  const { def } = schema;
  switch (def.type) {
    case 'string':
    case 'number':
    case 'boolean':
      return def.type;
    case 'literal':
    case 'enum':
      return [...schema._zod.values].map((value) => JSON.stringify(value).replaceAll('"', "'")).join(' | ');
    case 'optional':
      return typeOf(def.innerType, indent);
    case 'pipe':
      return typeOf(def.out, indent);
    case 'nullable':
      return `${typeOf(def.innerType, indent)} | null`;
    case 'union':
      return `(${def.options.map((option) => typeOf(option, indent)).join(' | ')})`;
    case 'array':
      return `${typeOf(def.element, indent)}[]`;
    case 'object':
      return bodyOf(Object.entries(def.shape), indent);
    case 'record':
      return `Record<string, ${typeOf(def.valueType, indent)}>`;
    default:
      throw new Error(`Name this ${def.type} in BASE_TYPES, or teach typeOf to write it.`);
  }
}

const commentOf = ({ description }, indent) => (description ? `${indent}/** ${description} */\n` : '');

function bodyOf(fields, outer) {
  const indent = `${outer}  `;
  const lines = fields.map(([key, field]) => {
    const mark = z.safeParse(field, undefined).success ? '?' : '';
    return `${commentOf(field, indent)}${indent}${key}${mark}: ${typeOf(field, indent)};\n`;
  });
  return `{\n${lines.join('')}${outer}}`;
}

function interfaceOf([name, schema]) {
  const isParent = (other) =>
    other !== schema && Object.entries(other.shape).every(([key, field]) => schema.shape[key] === field);
  const parent = Object.values(WIRE_TYPES).find(isParent);
  const own = Object.entries(schema.shape).filter(([key]) => !parent?.shape[key]);
  const heading = parent ? `${name} extends ${NAMES.get(parent)}` : name;
  return `${commentOf(schema, '')}export interface ${heading} ${bodyOf(own, '')}\n`;
}

test('types.ts says what the schemas say', async () => {
  const shared = Object.keys(BASE_TYPES).map((name) => `  ${name},\n`);
  const file = [
    '// Made from schemas.ts: change that, then run `npx vitest run test/api -u`.\n' +
      `import type {\n${shared.join('')}} from '../base/types.ts';\n`,
    `export type {\n${shared.join('')}};\n`,
    ...Object.entries(WIRE_TYPES).map(interfaceOf),
  ];
  await expect(file.join('\n')).toMatchFileSnapshot('../../src/api/types.ts');
});
