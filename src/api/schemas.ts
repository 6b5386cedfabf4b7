import { z } from 'zod';
import { isPlainObject } from '../base/canonical.ts';
import { DURATION_HINT, parseDuration } from '../base/duration.ts';
import { CountersignError } from '../base/errors.ts';
import type { AskRequest, ClaimRequest, JsonObject } from './types.ts';

const name = z.string().min(1, 'must not be empty').max(1024);
const prose = z.string().max(65_536);
const id = z.string('must be a string; quote a numeric id').min(1, 'must not be empty').max(256);
const platform = id.regex(/^[^:]+$/, 'must not hold a colon');

export const identitySchema = z.strictObject({ platform, userId: id });
const chatSchema = z.strictObject({ platform, chatId: id, threadId: id.optional(), selfId: id.optional() });
const estimateSchema = z.record(name, z.number().nonnegative());
// Not copied or walked here: the core does that once, and a copy would drop a `__proto__` key.
const argsSchema = z
  .custom<JsonObject>(isPlainObject, 'must be an object')
  .meta({ type: 'object', additionalProperties: true });

const displaySchema = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('command'),
    command: name,
    cwd: name.optional(),
    syntax: z.enum(['bash', 'other']).optional(),
  }),
  z.strictObject({ kind: z.literal('diff'), path: name, removed: name.optional(), added: name.optional() }),
]);

export const askSchema = z.strictObject({
  tool: z.string().regex(/\S/, 'must not be empty').max(1024),
  args: argsSchema,
  display: displaySchema.optional(),
  server: name.optional(),
  reason: prose.optional(),
  sessionId: name.optional(),
  title: prose.optional(),
  parents: z
    .array(z.strictObject({ id: name, title: prose.optional() }))
    .max(64)
    .optional(),
  turnId: name.optional(),
  callId: name.optional(),
  origin: z
    .strictObject({ kind: z.enum(['hand', 'autonomous']), participants: z.array(identitySchema).max(1000).default([]) })
    .optional(),
  chat: chatSchema.optional(),
  kind: z.enum(['dispatch', 'spawn']).optional(),
  effects: z.array(name).max(256).optional(),
  estimate: estimateSchema.optional(),
  scope: z.strictObject({ user: name.optional(), project: z.string().min(1).max(4096).optional() }).optional(),
  maxWait: z
    .string()
    .refine((text) => parseDuration(text) !== undefined, DURATION_HINT)
    .optional(),
  attached: z.boolean().optional(),
  claim: z.strictObject({ claimId: id, result: z.literal('handed-off').optional() }).optional(),
}) satisfies z.ZodType<AskRequest>;

export const claimSchema = z.strictObject({
  tool: name,
  args: argsSchema,
  estimate: estimateSchema.optional(),
  claimId: id.optional(),
}) satisfies z.ZodType<ClaimRequest>;

export const holderSchema = z.strictObject({ claimId: id });
export const finishSchema = holderSchema.extend({ result: z.enum(['succeeded', 'failed', 'handed-off']) });

const ISSUES_SHOWN = 5;

function describe(issue: z.core.$ZodIssue): string {
  const place = issue.path.join('.');
  if (issue.code !== 'unrecognized_keys') return place ? `\`${place}\`: ${issue.message}` : issue.message;
  const keys = issue.keys.slice(0, ISSUES_SHOWN).map((key) => JSON.stringify(key.slice(0, 64)));
  return `Unknown field ${keys.join(', ')}${place && ` in \`${place}\``}: check its spelling, or remove it`;
}

/** The input in its checked form, or a `bad-request` that names each field at fault. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  throw new CountersignError('bad-request', `${error.issues.slice(0, ISSUES_SHOWN).map(describe).join('. ')}.`);
}
