/** Throws unless the value fits. A framework leaves a plain JSON Schema to the model's provider, which sees no edit. */
export async function checkJsonSchema(schema: object, value: unknown): Promise<void> {
  // Few tools name their draft, and the drafts disagree only on how a tuple is written.
  const Ajv = JSON.stringify(schema).includes('"prefixItems"')
    ? (await import('ajv/dist/2020.js')).Ajv2020
    : (await import('ajv/dist/2019.js')).Ajv2019;
  const ajv = new Ajv({ strict: false, validateSchema: false, logger: false });
  (await import('ajv-formats')).default.default(ajv);
  if (ajv.validate(schema, value)) return;
  const faults = ajv.errors?.map((it) => `arguments${it.instancePath} ${it.message} ${JSON.stringify(it.params)}`);
  throw new Error(faults?.join('; '));
}
