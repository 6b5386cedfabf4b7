import { z } from 'zod';
import type { Reply } from '../fake-kit.ts';
import { isSnowflake, refusal } from './world.ts';

export const EPHEMERAL = 1 << 6;

const text = (min: number, max: number) =>
  z.string().refine((value) => {
    const { length } = [...value.trim()];
    return length >= min && length <= max && !/\p{Cs}/u.test(value);
  }, `must be ${min} to ${max} well-formed characters`);
const unique = (values: unknown[]) => new Set(values).size === values.length;

const button = z.strictObject({
  type: z.literal(2),
  style: z.literal([1, 2, 3, 4]),
  label: text(1, 80),
  custom_id: text(1, 100),
});

export const messageBody = z.strictObject({
  content: text(0, 2000).optional(),
  embeds: z
    .array(z.strictObject({ description: text(1, 4096), color: z.int().min(0).max(0xffffff).optional() }))
    .max(10)
    .refine((embeds) => [...embeds.map(({ description }) => description).join('')].length <= 6000, 'over 6000 in all')
    .optional(),
  components: z
    .array(z.strictObject({ type: z.literal(1), components: z.array(button).min(1).max(5) }))
    .max(5)
    .refine((rows) => unique(rows.flatMap((row) => row.components.map((one) => one.custom_id))), 'repeated custom_id')
    .optional(),
  allowed_mentions: z
    .strictObject({
      parse: z.array(z.enum(['users', 'roles', 'everyone'])).optional(),
      users: z.array(z.string().refine(isSnowflake)).max(100).optional(),
      replied_user: z.boolean().optional(),
    })
    .refine(({ parse, users }) => !(parse?.includes('users') && users?.length), 'users are both parsed and listed')
    .optional(),
  attachments: z.array(z.object({ id: z.union([z.int(), z.string()]), filename: z.string().optional() })).optional(),
  flags: z.int().optional(),
  nonce: z.union([text(1, 25), z.int()]).optional(),
  enforce_nonce: z.boolean().optional(),
  tts: z.boolean().optional(),
  message_reference: z.object({ message_id: z.string().refine(isSnowflake) }).optional(),
});
export type MessageBody = z.infer<typeof messageBody>;

const input = z.strictObject({
  type: z.literal(4),
  custom_id: text(1, 100),
  style: z.literal([1, 2]),
  value: text(1, 4000).optional(),
});
const modal = z.strictObject({
  custom_id: text(1, 100),
  title: text(1, 45),
  components: z
    .array(z.strictObject({ type: z.literal(18), label: text(1, 45), component: input }))
    .min(1)
    .max(5),
});
export type Modal = z.infer<typeof modal>;

export const callbackBody = z.discriminatedUnion('type', [
  z.object({ type: z.literal(4), data: messageBody }),
  z.object({ type: z.literal([5, 6]), data: z.strictObject({ flags: z.int().optional() }).optional() }),
  z.object({ type: z.literal(9), data: modal }),
]);

const named = { name: z.string().regex(/^[-_\p{Ll}\p{Lo}\p{N}]{1,32}$/u), description: text(1, 100) };
const argument = z.object({ type: z.literal(3), ...named });
export const commandBody = z.object({
  ...named,
  contexts: z.array(z.literal([0, 1, 2])).optional(),
  options: z
    .array(z.object({ type: z.literal(1), ...named, options: z.array(argument).max(25).optional() }))
    .max(25)
    .refine((options) => unique(options.map(({ name }) => name)), 'repeated name')
    .optional(),
});
export type CommandBody = z.infer<typeof commandBody>;

/** A request that Discord refuses as malformed. The router notes it as a violation and sends the reply. */
export class Malformed extends Error {
  reply: Reply;

  constructor(message: string, reply = refusal(400, 50035, 'Invalid Form Body')) {
    super(message);
    this.reply = reply;
  }
}

export function check<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (!result.success) throw new Malformed(z.prettifyError(result.error));
  return result.data;
}

export function checkNotEmpty({ content, embeds, components }: MessageBody) {
  if (content?.trim() || embeds?.length || components?.length) return;
  throw new Malformed('The message is empty', refusal(400, 50006, 'Cannot send an empty message'));
}
