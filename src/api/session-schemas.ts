// What a coding agent's hook reports of its session. See schemas.ts.
import { z } from 'zod';
import { questionSchema } from './question-schemas.ts';
import { askSchema } from './schemas.ts';

const { sessionId, title, origin, scope, maxWait } = askSchema.shape;

export const sessionReportSchema = z
  .strictObject({
    sessionId: sessionId.unwrap(),
    event: z
      .enum(['typed', 'resumed', 'stuck', 'interrupted', 'finished', 'failed', 'ended'])
      .describe(
        '`typed`: a person began a turn there. `resumed`: anything else did. `stuck`: it asks at its terminal.',
      ),
    text: z.string().optional().describe("The agent's last words, or what went wrong."),
    attended: z.boolean().optional().describe('It runs where a person may be. Without this it counts as headless.'),
    replyWithin: maxWait.describe('A duration for which the agent can wait for a reply, and then go on with it.'),
    replyLimit: z
      .strictObject({ count: z.int().min(1), between: z.enum(['prompts', 'calls']) })
      .optional()
      .describe('The agent drops any reply beyond so many in a row, so the notice then takes none.'),
    title,
    origin,
    scope,
  })
  .describe('The body of `POST /v1/sessions`.');

export const sessionReceiptSchema = z.object({
  notice: questionSchema.optional().describe('Present if the agent should wait for a reply to this.'),
});

export const SESSION_TYPES = { SessionReport: sessionReportSchema, SessionReceipt: sessionReceiptSchema };
