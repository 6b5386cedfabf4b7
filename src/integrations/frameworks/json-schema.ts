/** Throws unless the value fits. A framework leaves a plain JSON Schema to the model's provider, which sees no edit. */
export async function checkJsonSchema(schema: object, value: unknown): Promise<void> {
  const { z } = await import('zod');
  const { error } = z.fromJSONSchema({ ...schema }).safeParse(value);
  if (error) throw new Error(z.prettifyError(error));
}
