import { z } from 'zod';

/** The part of Block Kit that the fake knows, with Slack's limits. Anything else is refused. */
const text = (max: number) => z.string().min(1).max(max);
const blockId = text(255).optional();
const flag = z.boolean().optional();
const plain = (max: number) => z.strictObject({ type: z.literal('plain_text'), text: text(max), emoji: flag });
const mrkdwn = z.strictObject({ type: z.literal('mrkdwn'), text: text(3000), verbatim: flag });
const textObject = z.union([plain(3000), mrkdwn]);

const style = z.strictObject({ bold: flag, italic: flag, strike: flag }).optional();
const literal = z.strictObject({
  type: z.literal('text'),
  text: z.string().min(1),
  style: z.strictObject({ bold: flag, italic: flag, strike: flag, code: flag }).optional(),
});
const inline = z.discriminatedUnion('type', [
  literal,
  z.strictObject({ type: z.literal('user'), user_id: z.string().regex(/^[UW][A-Z0-9]+$/), style }),
  z.strictObject({ type: z.literal('broadcast'), range: z.enum(['here', 'channel', 'everyone']) }),
  z.strictObject({ type: z.literal('link'), url: z.string(), text: z.string().optional(), style }),
  z.strictObject({ type: z.literal('date'), timestamp: z.int(), format: text(3000), fallback: text(3000), style }),
]);
const richPart = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('rich_text_section'), elements: z.array(inline).min(1) }),
  z.strictObject({
    type: z.literal('rich_text_preformatted'),
    elements: z.array(literal).min(1),
    language: z.string().optional(),
  }),
]);

const button = z.strictObject({
  type: z.literal('button'),
  text: plain(75),
  action_id: text(255),
  value: text(2000).optional(),
  style: z.enum(['primary', 'danger']).optional(),
});
const buttons = z
  .array(button)
  .min(1)
  .max(25)
  .refine((row) => new Set(row.map(({ action_id }) => action_id)).size === row.length, 'action_id must be unique');

const block = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('rich_text'), block_id: blockId, elements: z.array(richPart).min(1) }),
  z.strictObject({ type: z.literal('section'), block_id: blockId, text: textObject, expand: flag }),
  z.strictObject({ type: z.literal('header'), block_id: blockId, text: plain(150) }),
  z.strictObject({ type: z.literal('context'), block_id: blockId, elements: z.array(textObject).min(1).max(10) }),
  z.strictObject({ type: z.literal('actions'), block_id: blockId, elements: buttons }),
]);

export const blocksSchema = z
  .array(block)
  .max(50)
  .refine((blocks) => {
    const ids = blocks.flatMap(({ block_id }) => block_id ?? []);
    return new Set(ids).size === ids.length;
  }, 'block_id must be unique');

const input = z.strictObject({
  type: z.literal('input'),
  block_id: text(255),
  label: plain(2000),
  element: z.strictObject({
    type: z.literal('plain_text_input'),
    action_id: text(255),
    multiline: flag,
    focus_on_load: flag,
    initial_value: text(3000).optional(),
    max_length: z.int().min(1).max(3000).optional(),
  }),
});

export const modalSchema = z.strictObject({
  type: z.literal('modal'),
  callback_id: text(255),
  private_metadata: z.string().max(3000).optional(),
  title: plain(24),
  submit: plain(24),
  close: plain(24).optional(),
  blocks: z.tuple([input]),
});

export type Block = z.infer<typeof block>;
export type Button = z.infer<typeof button>;
export type Inline = z.infer<typeof inline>;
export type Modal = z.infer<typeof modalSchema>;
export type TextObject = z.infer<typeof textObject>;
