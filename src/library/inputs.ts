import { z } from 'zod';
import { askSchema, claimSchema, finishSchema, identitySchema, parseExactly } from '../api/schemas.ts';
import { parseIdentity } from '../base/identity.ts';
import { MAX_BATCH } from '../base/limits.ts';
import type { CanAnswer } from '../core/engine.ts';

const { shape } = askSchema;
const name = z.string().min(1, 'must not be empty');

function callback<F>(): z.ZodType<F> {
  return z.custom<F>((value) => typeof value === 'function', 'must be a function');
}

/** `telegram:123`, as in the configuration, is as good as the object. */
const identity = z.preprocess(
  (who) => (typeof who === 'string' && parseIdentity(who)) || who,
  z.object(identitySchema.shape),
);

const shown = z.object({ approvalId: z.string(), contentHash: z.string() });

/** What programs pass to the library, by the name of the parameter. */
const SCHEMAS = {
  id: z.string(),
  name,
  registrant: name.optional(),
  turnId: name,
  sessionId: name.optional(),
  tool: shape.tool,
  fn: callback(),
  listener: callback(),
  event: z.enum(['approval:created', 'approval:settled']),
  signal: z.instanceof(AbortSignal).optional(),
  who: identity,
  sink: z.object({ requested: callback(), settled: callback(), updated: callback().optional() }),
  seatScope: z
    .union(
      [z.strictObject({ window: z.union([name, shape.chat.unwrap()]) }), z.strictObject({ selfId: name.optional() })],
      'must be { window: a chat or a session id }, or { selfId }',
    )
    .optional(),
  answer: z.object({
    // The core has its own refusals for a wrong one of these three.
    approvalId: z.string().catch(''),
    decision: z.string().catch(''),
    contentHash: z.string().catch(''),
    note: z.string().optional(),
    noteFollows: z.boolean().optional(),
    name: z.string().optional(),
  }),
  editing: shown.extend({ argument: z.string(), value: z.string(), name: z.string().optional() }),
  batchAnswer: z.object({
    listed: z.array(shown).max(MAX_BATCH),
    decision: z.enum(['approve', 'deny']),
    name: z.string().optional(),
  }),
  scope: z.object({ tenant: name, user: name, agent: name.optional(), project: name.optional() }),
  replay: z.object(claimSchema.omit({ claimId: true }).shape).extend({ kind: shape.kind }),
  result: finishSchema.shape.result,
  terms: z.strictObject({
    capability: name,
    grantee: name,
    issuer: identity.optional(),
    expiresAt: z.number('must be a time in milliseconds, as from Date.now()').optional(),
    uses: z.int().positive('must be above 0; leave it out for no limit').optional(),
    effects: shape.effects,
    constraints: z
      .strictObject({
        mounts: z.array(name).optional(),
        network: z.array(name).optional(),
        secrets: z.array(name).optional(),
        ceiling: shape.estimate,
      })
      .optional(),
  }),
  use: z.strictObject({ capability: name, principal: name, effects: shape.effects, estimate: shape.estimate }),
};

type Schemas = typeof SCHEMAS;

export const requestSchema = askSchema
  .omit({ claim: true, attached: true, detached: true, canPreview: true, canPass: true })
  .extend({
    rule: z.string().max(1024).optional(),
    canAnswer: callback<CanAnswer>().optional(),
    ownerOnly: z.boolean().optional(),
  });

/** A private, checked copy of one parameter, or a `bad-request` that names it. */
export function checked<Name extends keyof Schemas>(parameter: Name, value: unknown): z.output<Schemas[Name]> {
  const schema: z.ZodType = SCHEMAS[parameter];
  const { success, data } = schema.safeParse(value);
  // Here an absent parameter can be the widest, such as a seat's scope, so null does not stand for it.
  if (!success) parseExactly(z.object({ [parameter]: schema }), { [parameter]: value });
  return data as z.output<Schemas[Name]>;
}
