// The HTTP API's requests and answers, declared once. They check what arrives, and types.ts and the OpenAPI document
// are made from them. A description becomes a doc comment in the one and a description in the other.

import { z } from 'zod';
import { isPlainObject } from '../base/canonical.ts';
import { DURATION_HINT, parseDuration } from '../base/duration.ts';
import { CountersignError } from '../base/errors.ts';
import type * as base from '../base/types.ts';
import { STATES } from '../base/types.ts';
import { withoutNulls } from './nulls.ts';
import { consequenceSchema, driftSchema, previewSchema } from './preview-schema.ts';

/** An enum that misses none of the values of `T`. */
type EnumOf<T extends string> = z.ZodEnum<{ [Value in T]: Value }>;

const name = z.string().min(1, 'must not be empty').max(1024);
const prose = z.string().max(65_536);
const id = z.string('must be a string; quote a numeric id').min(1, 'must not be empty').max(256);
const platform = id.regex(/^[^:]+$/, 'must not hold a colon');

export const identitySchema = z.strictObject({ platform, userId: id });
const shownName = z.string().max(1024).optional().describe('Shown on the card, and never matched.');
const chatSchema = z.strictObject({
  platform,
  chatId: id,
  threadId: id.optional(),
  selfId: id.optional(),
  name: shownName,
});
const estimateSchema = z.record(name, z.number().nonnegative());
// Not copied or walked here: the core does that once, and a copy would drop a `__proto__` key.
const argsSchema = z
  .custom<base.JsonObject>(isPlainObject, 'must be an object')
  .meta({ type: 'object', additionalProperties: true });

const vouched = {
  links: name.optional(),
  home: name.optional(),
  worktree: name.optional(),
  found: name.optional(),
  mayLeaveSandbox: z.boolean().optional(),
};
const displaySchema = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('command'),
    command: name,
    cwd: name.optional(),
    syntax: z.enum(['bash', 'other']).optional(),
    tasks: name.optional(),
    ...vouched,
  }),
  z.strictObject({ kind: z.literal('diff'), path: name, removed: name.optional(), added: name.optional(), ...vouched }),
  z.strictObject({ kind: z.literal('read'), path: name, glob: name.optional(), ...vouched }),
  z.strictObject({ kind: z.literal('list'), path: name, ...vouched }),
  z.strictObject({ kind: z.literal('patch'), patch: name, ...vouched }),
  z.strictObject({ kind: z.literal('plan'), plan: name, ...vouched }),
]);

const originSchema = z.strictObject({
  kind: z.enum(['hand', 'autonomous']),
  participants: z
    .array(identitySchema.extend({ name: shownName }))
    .max(1000)
    .default([]),
});
const sessionSchema = z.strictObject({ id: name, title: prose.optional() });
const factsSchema = z.object({
  command: z.string().optional(),
  cwd: z.string().optional(),
  diff: z.object({ path: z.string(), patch: z.string() }).optional(),
  params: z.record(z.string(), z.any()),
});
const stateSchema = z.enum(STATES);
const sourceSchema: EnumOf<base.Source> = z.enum([
  'answer',
  'rule',
  'grant',
  'ineligible',
  'rate-limit',
  'absent',
  'timeout',
  'turn-ended',
  'terminal',
  'superseded',
  'shutdown',
  'paused',
]);
const kindSchema: EnumOf<base.CallKind> = z.enum(['dispatch', 'spawn']);
const resultSchema: EnumOf<base.RunResult> = z.enum(['succeeded', 'failed', 'handed-off']);
const outcomeSchema: EnumOf<base.CallOutcome> = z.enum([...resultSchema.options, 'never-ran', 'unknown']);
const claimId = id.describe('Random, and new for each attempt to run the call. Never an id that workers share.');

export const askSchema = z
  .strictObject({
    tool: z.string().regex(/\S/, 'must not be empty').max(1024),
    args: argsSchema,
    display: displaySchema.optional(),
    server: name
      .optional()
      .describe('The MCP server that the tool belongs to. It is shown, and a grant is bound to it.'),
    hints: z
      .strictObject({ readOnly: z.boolean(), destructive: z.boolean(), openWorld: z.boolean() })
      .partial()
      .optional()
      .describe("That server's annotations of the tool. Without `readOnly`, a grant covers only these arguments."),
    reason: prose.optional(),
    sessionId: name.optional(),
    title: prose.optional(),
    parents: z.array(sessionSchema).max(64).optional().describe('The sessions above the asking one, root first.'),
    turnId: name.optional(),
    callId: name.optional(),
    origin: originSchema.optional(),
    chat: chatSchema.optional(),
    kind: kindSchema.optional(),
    effects: z.array(name).max(256).optional(),
    estimate: estimateSchema.optional(),
    scope: z.strictObject({ user: name.optional(), project: z.string().min(1).max(4096).optional() }).optional(),
    maxWait: z
      .string()
      .refine((text) => parseDuration(text) !== undefined, DURATION_HINT)
      .optional()
      .describe('A duration. It only shortens the wait, queueing included.'),
    attached: z
      .boolean()
      .optional()
      .describe('Cancel it, or revoke its unclaimed lease, once nobody has waited on it for the grace period.'),
    detached: z
      .boolean()
      .optional()
      .describe('The asker leaves, and comes back with the same `callId`. An approval then stays claimable for days.'),
    canPass: z
      .boolean()
      .optional()
      .describe(
        'If it is a `read` or `list` of no secret that no rule asks about or denies, store nothing and answer 412 `no-opinion`.',
      ),
    keyboard: z
      .literal([true, false, 'beside'])
      .optional()
      .describe(
        'The asker can show a prompt of its own: with `beside`, while the card is open. The answer says whether it may.',
      ),
    canPreview: z
      .boolean()
      .optional()
      .describe('If it would be a card, store nothing and answer 428 `preview-needed`. Then ask again with `preview`.'),
    preview: previewSchema.optional().describe('What the call would really do. It is shown, and changes no verdict.'),
    acceptsEdits: z
      .boolean()
      .optional()
      .describe('The asker will run edited arguments. Without it there is no `Edit` button.'),
    replaces: name
      .optional()
      .describe("A key. This agent's open request with the same key is cancelled, as `superseded`."),
    claim: z
      .strictObject({
        claimId,
        result: z.literal('handed-off').optional(),
        whenApproved: z
          .boolean()
          .optional()
          .describe(
            'With `wait`: claim it also if it is approved while this call waits. `result` does not apply then.',
          ),
      })
      .optional()
      .describe('Claim it in this same call if a rule or a grant approves it; with `result`, finish it too.'),
  })
  .describe('The body of `POST /v1/approvals`.');

export const claimSchema = z.strictObject({
  tool: name,
  args: argsSchema,
  estimate: estimateSchema.optional(),
  claimId: claimId.optional(),
});

export const holderSchema = z.strictObject({ claimId: id });
export const releaseSchema = holderSchema.extend({
  changed: driftSchema.optional().describe('What is no longer as the card showed it. The call then never runs.'),
});
export const finishSchema = holderSchema.extend({ result: resultSchema });

const blankIsAbsent = <T extends z.ZodType>(schema: T): z.ZodType<z.output<T> | undefined> =>
  z.preprocess((value) => (value === '' ? undefined : value), schema.optional());

export const cancelQuerySchema = z.strictObject({
  answered: z.literal('terminal').optional().describe('The card then says that it was answered at the terminal.'),
  outcome: outcomeSchema.optional().describe('With `answered`: what became of the call.'),
});

export const listQuerySchema = z.strictObject({
  state: blankIsAbsent(stateSchema),
  sessionId: blankIsAbsent(z.string()),
  cursor: blankIsAbsent(z.string()),
});

export const approvalSchema = z
  .object({
    id: z.string(),
    state: stateSchema,
    source: sourceSchema.nullable(),
    by: identitySchema.nullable().describe('Null unless approved by a person or their grant.'),
    message: z
      .string()
      .nullable()
      .describe('For the model: why the call was refused and whether to ask again, or what was edited.'),
    tool: z.string(),
    sessionId: z.string(),
    turnId: z.string().optional(),
    callId: z.string().optional(),
    facts: factsSchema,
    preview: previewSchema.optional(),
    contentHash: z.string(),
    createdAt: z.number().describe('Milliseconds since 1970, as are the other times.'),
    expiresAt: z.number().optional().describe('Absent while it is queued.'),
    noteUntil: z
      .number()
      .optional()
      .describe('While set, the denier is typing a note: wait again to get it in `message`.'),
    edits: z
      .record(z.string(), z.string())
      .optional()
      .describe('New values of arguments. Only the call with these applied can be claimed.'),
    outcome: outcomeSchema.nullable(),
  })
  .describe('An approval as its asker sees it.');

export const claimedSchema = z.object({
  claimId: z.string(),
  renewEveryMs: z.number().describe('Call `renew` at least this often while the call runs.'),
  repeated: z
    .literal(true)
    .optional()
    .describe(
      'This `claimId` held the lease already. Run the call only if you are retrying a claim that got no answer.',
    ),
});

export const askedSchema = approvalSchema
  .extend({
    claimed: claimedSchema.optional().describe("Present if the request's `claim` took the lease."),
    keyboard: z.literal(true).optional().describe("The person at the asker's own prompt may answer there."),
  })
  .describe('The answer to `POST /v1/approvals`.');

export const pageSchema = z.object({ items: z.array(approvalSchema), nextCursor: z.string().nullable() });
export const endedSchema = z.object({ cancelled: z.number() });
const failureSchema = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

/** The interfaces of types.ts. After a change here, `npx vitest run test/api -u` writes that file again. */
export const WIRE_TYPES = {
  AskRequest: askSchema,
  ApprovalView: approvalSchema,
  Claimed: claimedSchema,
  Asked: askedSchema,
  ClaimRequest: claimSchema,
  ListQuery: listQuerySchema,
  ApprovalPage: pageSchema,
  ApprovalEvent: z.object({
    id: z.string().describe('Pass it as `lastEventId` to resume after this event.'),
    event: z.enum(['approval:created', 'approval:settled']),
    approval: approvalSchema,
  }),
};

/** These have a name only in the OpenAPI document. */
export const OTHER_TYPES = {
  RenewRequest: holderSchema,
  ReleaseRequest: releaseSchema,
  FinishRequest: finishSchema,
  Drift: driftSchema,
  EndedTurn: endedSchema,
  Failure: failureSchema,
};

/** The parts that the whole product uses. types.ts imports these by name. */
export const BASE_TYPES = {
  CallKind: kindSchema,
  CallOutcome: outcomeSchema,
  Chat: chatSchema satisfies z.ZodType<base.Chat>,
  Consequence: consequenceSchema,
  Display: displaySchema satisfies z.ZodType<base.Display>,
  Estimate: estimateSchema satisfies z.ZodType<base.Estimate>,
  Facts: factsSchema satisfies z.ZodType<base.Facts>,
  Identity: identitySchema satisfies z.ZodType<base.Identity>,
  JsonObject: argsSchema,
  Origin: originSchema satisfies z.ZodType<base.Origin>,
  RunResult: resultSchema,
  Session: sessionSchema satisfies z.ZodType<base.Session>,
  Source: sourceSchema,
  State: stateSchema,
};

const ISSUES_SHOWN = 5;

function describe(issue: z.core.$ZodIssue): string {
  const field = issue.path.join('.');
  if (issue.code !== 'unrecognized_keys') return field ? `\`${field}\`: ${issue.message}` : issue.message;
  const keys = issue.keys.slice(0, ISSUES_SHOWN).map((key) => JSON.stringify(key.slice(0, 64)));
  return `Unknown field ${keys.join(', ')}${field && ` in \`${field}\``}: check its spelling, or remove it`;
}

/** The input in its checked form, or a `bad-request` that names each field at fault. */
export function parseExactly<T>(schema: z.ZodType<T>, input: unknown): T {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  throw new CountersignError('bad-request', `${error.issues.slice(0, ISSUES_SHOWN).map(describe).join('. ')}.`);
}

/** The same for a request, in which `null` for an optional field counts as absent. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const { success, data } = schema.safeParse(input);
  // Only input that has failed pays for the search for nulls.
  return success ? data : parseExactly(schema, withoutNulls(schema, input));
}
