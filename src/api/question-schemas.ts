// The requests and answers of questions and notices. See schemas.ts.
import { z } from 'zod';
import { approvalSchema, askSchema, cancelQuerySchema } from './schemas.ts';

const MAX_OPTIONS = 10;

function words(most: number): z.ZodString {
  return z
    .string({ error: ({ input }) => (input === undefined ? 'is missing' : 'must be text') })
    .regex(/\S/, 'must not be empty')
    .max(most, `must be at most ${most.toLocaleString('en')} characters`);
}

const text = words(65_536);
const label = words(200);
const optionSchema = z.strictObject({ label, description: z.string().max(1000).optional() });
type Option = string | z.output<typeof optionSchema>;

function hasNoTwins(options: Option[]): boolean {
  return new Set(options.map((each) => (typeof each === 'string' ? each : each.label).trim())).size === options.length;
}

const provenance = askSchema.pick({
  sessionId: true,
  title: true,
  parents: true,
  turnId: true,
  callId: true,
  origin: true,
  chat: true,
  maxWait: true,
}).shape;
const attached = z.boolean().optional().describe('Cancel it once nobody has waited on it for the grace period.');

export const askQuestionSchema = z
  .strictObject({
    question: text,
    options: z
      .array(z.union([label, optionSchema], 'must be a text, or { label, description }'), 'must be a list')
      .max(MAX_OPTIONS, `must be at most ${MAX_OPTIONS}; the person can always type another answer`)
      .refine(hasNoTwins, 'must not hold the same label twice')
      .optional(),
    multiple: z.boolean().optional().describe('Several options may be chosen.'),
    ...provenance,
    attached,
  })
  .describe('The body of `POST /v1/questions`.');

export const noticeSchema = z
  .strictObject({
    text,
    reply: z.boolean().optional().describe('Keep it open for a reply, like a question with no options.'),
    ...provenance,
    attached,
  })
  .describe('The body of `POST /v1/notices`.');

export const closeQuerySchema = cancelQuerySchema.pick({ answered: true });

const { id, source, by, createdAt, expiresAt } = approvalSchema.shape;

export const questionSchema = z
  .object({
    id,
    state: z
      .enum(['pending', 'answered', 'delivered', 'expired', 'cancelled'])
      .describe('`delivered`: a notice that takes no reply has reached somebody.'),
    answer: z
      .object({
        choices: z.array(z.string()).describe('The labels of the chosen options.'),
        text: z.string().nullable().describe('What the person typed.'),
      })
      .nullable(),
    by: by.describe('Who answered.'),
    source,
    message: z.string().nullable().describe('For the model: why there is no answer.'),
    createdAt,
    expiresAt,
  })
  .describe('A question or a notice as its asker sees it.');

export const QUESTION_TYPES = {
  QuestionOption: optionSchema,
  QuestionRequest: askQuestionSchema,
  NoticeRequest: noticeSchema,
  QuestionView: questionSchema,
};
