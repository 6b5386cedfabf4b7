// What an agent's `notify` address is sent. See schemas.ts.
import { z } from 'zod';
import { approvalSchema } from './schemas.ts';

export const webhookSchema = z
  .object({
    type: z.literal('approval.settled'),
    timestamp: z.iso.datetime().describe('When it settled.'),
    data: approvalSchema.pick({ id: true, callId: true, sessionId: true, turnId: true, state: true, source: true }),
  })
  .describe('It permits nothing: only a claim does.');

export type WebhookEvent = z.output<typeof webhookSchema>;
