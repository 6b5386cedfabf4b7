import { z } from 'zod';
import { DURATION_HINT, parseDuration } from '../base/duration.ts';
import { BEHAVIOURS } from '../base/types.ts';
import { LANGUAGES } from '../chat-surface/views/languages.ts';
import { quote, suggest } from './mistakes.ts';

/** An object whose unknown keys are refused with the nearest known one. */
function section<Shape extends z.ZodRawShape>(shape: Shape, example: string): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => `unknown key ${quote(key)}; ${suggest(key, known)}`).join(' ')
        : `expected keys and values, such as ${example}`,
  });
}

function choice<const Words extends readonly string[]>(words: Words): z.ZodEnum<z.core.util.ToEnum<Words[number]>> {
  return z.enum(words, {
    error: ({ input }) =>
      typeof input === 'string'
        ? `${quote(input)} is not known; ${suggest(input, words)}`
        : `write one of ${words.join(', ')}`,
  });
}

const text = z.string({ error: 'expected text; put it in quotes' }).trim().min(1, 'is empty; fill it in or remove it');
const flag = z.boolean({ error: 'write true or false' });
const count = z.int({ error: 'write a whole number' }).min(1, 'must be 1 or more');
const number = z
  .number()
  .refine(
    (written) => Math.abs(written) <= Number.MAX_SAFE_INTEGER,
    'is too long for a number to hold; put it in quotes',
  );
const value = z.union([z.string(), number, z.boolean()]);

const duration = z.string({ error: DURATION_HINT }).transform((written, context) => {
  const ms = parseDuration(written);
  if (ms === undefined) context.addIssue(`${quote(written)} is not a duration; ${DURATION_HINT}`);
  return ms ?? z.NEVER;
});
const period = duration.refine((ms) => ms > 0, `must be longer than zero; ${DURATION_HINT}`);

const behaviour = choice(BEHAVIOURS);
const patterns = z
  .union([text, z.array(text).min(1, 'is empty; fill it in or remove it')], {
    error: 'expected text or a list of texts; fill it in, in quotes, or remove it',
  })
  .transform((written) => [written].flat());

const ARGUMENT_HINT =
  'expected a pattern, a list of patterns, or numbers under gt, gte, lt and lte; for a nested argument write "outer.inner": pattern';
// YAML's 0.50 arrives as text, since it would not survive as a pattern.
const decimal = z
  .string()
  .regex(/^-?\d+(\.\d+)?$/)
  .transform(Number);
const bound = z.union([z.number(), decimal]).optional();
const range = z.strictObject({ gt: bound, gte: bound, lt: bound, lte: bound }, { error: ARGUMENT_HINT });

const argumentTest = z
  .union([value, z.array(value).min(1, 'is empty; fill it in or remove it'), range], {
    error: ARGUMENT_HINT,
  })
  .transform((written) =>
    typeof written === 'object' && !Array.isArray(written) ? written : [written].flat().map(String),
  );

// A bare number gets this far so that it is refused with advice about ids.
const member = z.union([z.string(), number]);
const members = z
  .union([member, z.array(member)], { error: 'expected a list of people, such as [ana, telegram:123]' })
  .transform((written) => [written].flat().map(String));

const groups = z.record(z.string(), members, {
  error: 'expected names, each with a list, such as ana: [telegram:123]',
});

const escalationSchema = section(
  {
    after: period.describe('How long after the first card.'),
    to: members.describe('The roles and people who may then answer too.'),
    chat: text.optional().describe('Where they are asked. Default: in their DMs.'),
  },
  '{ after: 15m, to: [oncall] }',
);

const budgetSchema = section(
  {
    sum: text.optional().describe('The argument whose numbers are added up. Default: calls are counted.'),
    max: z
      .union([z.number(), decimal], { error: 'write a number, such as 2000' })
      .refine((max) => max > 0, 'must be above 0'),
    per: period.describe('The sliding period.'),
  },
  '{ sum: usd, max: 2000, per: 1d }',
);

const ruleSchema = section(
  {
    name: text.optional().describe('Shown on cards and in the audit.'),
    tool: patterns.optional().describe('The name of the tool. * matches any characters.'),
    agent: patterns.optional().describe('The agent that asks.'),
    server: patterns.optional().describe('The MCP server that the tool belongs to.'),
    command: patterns.optional().describe('The first words of a shell command.'),
    does: z
      .union([behaviour, z.array(behaviour).min(1, 'is empty; fill it in or remove it')], {
        error: ({ input }) => {
          const wrong = [input].flat().find((one) => !BEHAVIOURS.some((known) => known === one));
          return typeof wrong === 'string'
            ? `${quote(wrong)} is not known; ${suggest(wrong, BEHAVIOURS)}`
            : `write one or a list of ${BEHAVIOURS.join(', ')}`;
        },
      })
      .transform((written) => [written].flat())
      .optional()
      .describe('What a part of the call does.'),
    args: z
      .record(z.string(), argumentTest, { error: 'expected arguments with patterns, such as { env: "prod*" }' })
      .optional()
      .describe('For each argument a pattern, or bounds such as { gt: 0, lte: 50 }.'),
    action: choice(['allow', 'ask', 'deny']),
    budget: budgetSchema.optional().describe('For allow: past it, the rule no longer matches.'),
    reason: text.optional().describe('For deny: what the agent is told.'),
    approvers: members.optional().describe('owners (default), participants, or a list of roles and people.'),
    chat: text.optional().describe('Always ask here: platform:chatId or platform:chatId/threadId.'),
    askFrom: choice(['approvers', 'anyone', 'unattended']).optional().describe('Whose turns may raise a card.'),
    quorum: count.optional().describe('How many different people must approve.'),
    selfApproval: flag.optional().describe("false: the turn's participants may not answer."),
    grants: flag
      .optional()
      .describe(
        'false: offer neither Allow 1 hour nor Always allow. true: offer them even for a risky call, for that exact call.',
      ),
    editable: patterns.optional().describe('The text arguments that an approver may change.'),
    wait: period.optional().describe('How long the card waits for an answer.'),
    escalate: z
      .array(escalationSchema, { error: 'expected a list, such as [{ after: 15m, to: [oncall] }]' })
      .max(10, 'has more than 10 steps')
      .optional()
      .describe('Adds approvers after a time, and at once if nobody can be reached.'),
    anyChat: flag
      .optional()
      .describe("true: the admins or members of any chat that asks may approve, even a stranger's."),
    notice: flag.optional().describe('false: a chat is not told that its request waits elsewhere.'),
    remind: period.optional().describe('How often approvers who have not voted are mentioned.'),
    lease: period.optional().describe('How long an approval can be claimed.'),
  },
  '{ tool: deploy, action: ask }',
);

const limitsSchema = section(
  {
    wait: period.optional().describe('How long a card waits for an answer.'),
    presence: period.optional().describe('How long someone counts as present after their last activity.'),
    grace: duration.optional().describe('How long a request outlasts everyone who could answer it.'),
    lease: period.optional().describe('How long an approval can be claimed.'),
    cards: count.optional().describe('Cards that one session may raise in each period.'),
    per: period.optional().describe('The period of cards.'),
    cooldown: duration.optional().describe('How long a denied call is refused without a card.'),
    open: count.optional().describe('Unsettled requests that one agent may have.'),
    keep: period.optional().describe('How long a settled request and its audit rows are kept. Default: for ever.'),
    keepAudit: period.optional().describe('Keeps the audit, and requests without their facts, for longer than keep.'),
  },
  '{ wait: 5m }',
);

const KEY_HINT = "name the environment variable that holds this agent's key";
const keyVariable = z
  .string({ error: KEY_HINT })
  .trim()
  .regex(/^[A-Za-z_]\w*$/, 'write the name of an environment variable, such as CI_AGENT_KEY, and not the key');

const URL_HINT = 'write a whole web address, such as https://fn.example.com/hook';
const SECRET_HINT = 'write the name of the environment variable that holds the secret, such as FN_HOOK_SECRET';
const notifySchema = section(
  {
    url: z
      .url({ protocol: /^https?$/, error: URL_HINT })
      .refine(
        (url) => !/^[^/]*\/\/[^/?#]*@/.test(url),
        'must hold no user or password; the signature proves the sender',
      )
      .describe('Gets a POST when a request of this agent settles.'),
    secretEnv: z
      .string({ error: SECRET_HINT })
      .trim()
      .regex(/^(?!whsec_)[A-Za-z_]\w*$/, SECRET_HINT)
      .describe('The environment variable that holds the secret with which it is signed.'),
  },
  '{ url: "https://fn.example.com/hook", secretEnv: FN_HOOK_SECRET }',
);

const agentSchema = section(
  {
    keyEnv: z
      .union([keyVariable, z.array(keyVariable).min(1, KEY_HINT)], { error: KEY_HINT })
      .transform((written) => [...new Set([written].flat())])
      .describe("The environment variable that holds the agent's key, or several while keys are changed."),
    tenant: text.default('default'),
    by: member.transform(String).optional().describe("Every request of this agent is this person's own turn."),
    unattended: flag.optional().describe('true: every request of this agent is autonomous.'),
    notify: notifySchema.optional().describe('A webhook for an agent that does not wait.'),
  },
  '{ keyEnv: CI_AGENT_KEY }',
);

export const settingsSchema = section(
  {
    owners: members.default([]).describe('Who is asked when no rule says otherwise.'),
    people: groups.default({}).describe('One name for the identities of one person.'),
    roles: groups.default({}).describe('Named groups of people.'),
    agents: z
      .record(z.string(), agentSchema, { error: 'expected names of agents, such as ci: { keyEnv: CI_AGENT_KEY }' })
      .default({})
      .describe('Agents that have a key of their own.'),
    language: choice(LANGUAGES).default('en').describe('The language of cards and chat replies.'),
    turnNotices: z
      .union([flag, duration], { error: 'write false, or how long to wait, such as 1m' })
      .optional()
      .describe(
        "How long a coding agent's terminal stays untouched before you hear that its turn ended. false: never.",
      ),
    limits: limitsSchema.default({}),
    rules: z
      .array(ruleSchema, { error: 'expected a list; start each rule with "- "' })
      .default([])
      .describe('A matching deny always wins; otherwise the first match; otherwise the owners are asked.'),
  },
  'owners: [telegram:123]',
).meta({ title: 'countersign.yaml' });

/** The keys of `countersign.yaml`, as a library user writes them. */
export type SettingsInput = z.input<typeof settingsSchema>;
export type WrittenSettings = z.output<typeof settingsSchema>;
export type WrittenRule = z.output<typeof ruleSchema>;
