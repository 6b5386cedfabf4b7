// Many languages write an unset field as null.
import { z } from 'zod';
import { isPlainObject } from '../base/canonical.ts';

/** The input without its optional fields that are null. It follows the schema, so a call's arguments keep theirs. */
export function withoutNulls(schema: z.core.$ZodType, input: unknown): unknown {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return withoutNulls(schema.unwrap(), input);
  if (schema instanceof z.ZodUnion) return schema.options.reduce((rest, option) => withoutNulls(option, rest), input);
  if (schema instanceof z.ZodArray && Array.isArray(input))
    return input.map((item) => withoutNulls(schema.element, item));
  if (!(schema instanceof z.ZodObject) || !isPlainObject(input)) return input;
  const fields: Record<string, unknown> = { ...input };
  for (const [name, field] of Object.entries<z.ZodType>(schema.shape)) {
    if (fields[name] === null && field.safeParse(undefined).success) delete fields[name];
    else if (fields[name]) fields[name] = withoutNulls(field, fields[name]);
  }
  return fields;
}
