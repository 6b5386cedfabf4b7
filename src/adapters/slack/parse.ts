import { z } from 'zod';
import type { Act, Address, Posted } from '../../chat-surface/adapter.ts';
import { ID_PREFIX } from '../text.ts';
import { NOTE_FIELD, NOTE_VIEW } from './render.ts';

/** The subtypes that are still something a person has just typed. */
const TYPED = new Set([undefined, 'thread_broadcast', 'file_share', 'me_message']);
/** Slackbot writes reminders and canned replies under a user id, with no bot id. */
const SLACKBOT = 'USLACKBOT';

/** The fields of a `message` or `app_mention` event that say who wrote it and where. */
export interface SlackMessage {
  channel: string;
  user?: string;
  ts?: string;
  thread_ts?: string;
  subtype?: string;
  bot_id?: string | null;
  /** Slack sends it with some messages only. */
  user_profile?: { display_name?: string; real_name?: string };
}

/** The same for a slash command. */
export interface SlackCommand {
  channel_id: string;
  user_id: string;
  user_name?: string;
  channel_name?: string;
}

/** What a modal must remember, since its submission names no chat. */
export interface PromptState {
  ref: string;
  chat: Address;
}

export type Incoming =
  | { kind: 'tap'; act: Act; data: string; message?: Posted; triggerId: string; responseUrl?: string }
  | { kind: 'command'; act: Act; text: string; responseUrl?: string }
  | { kind: 'note'; user: Act['user']; text: string; prompt: PromptState }
  | { kind: 'activity'; act: Act; text: string };

const optional = z
  .string()
  .nullish()
  .transform((text) => text ?? undefined);
const user = z
  .object({ id: z.string(), username: optional, name: optional })
  .transform(({ id, username, name }) => ({ userId: id, name: username ?? name }));

const tap = z
  .object({
    type: z.literal('block_actions'),
    user,
    trigger_id: z.string().default(''),
    response_url: optional,
    container: z.object({ channel_id: optional, message_ts: optional, thread_ts: optional }).nullish(),
    channel: z.object({ id: optional }).nullish(),
    message: z.object({ ts: optional, thread_ts: optional }).nullish(),
    actions: z.tuple([z.object({ action_id: z.string().startsWith(ID_PREFIX) })]),
  })
  .transform(({ container, channel, message, ...body }): Incoming | undefined => {
    const chatId = container?.channel_id ?? channel?.id;
    const messageId = container?.message_ts ?? message?.ts;
    if (!chatId) return undefined;
    return {
      kind: 'tap',
      act: actOf(body.user, addressOf(chatId, messageId, container?.thread_ts ?? message?.thread_ts)),
      data: body.actions[0].action_id.slice(ID_PREFIX.length),
      message: messageId ? { chatId, messageId } : undefined,
      triggerId: body.trigger_id,
      responseUrl: body.response_url,
    };
  });

const command = z
  .object({
    // Slack sends an app only its own commands, so whatever name the manifest gives it is ours.
    command: z.string(),
    text: z.string().default(''),
    user_id: z.string(),
    user_name: optional,
    channel_id: z.string(),
    response_url: optional,
  })
  .transform(
    (body): Incoming => ({
      kind: 'command',
      act: actOfCommand(body),
      text: asTyped(body.text),
      responseUrl: body.response_url,
    }),
  );

const note = z
  .object({
    type: z.literal('view_submission'),
    user,
    view: z.object({
      callback_id: z.literal(NOTE_VIEW),
      private_metadata: z.string(),
      state: z.object({
        values: z.object({ [NOTE_FIELD]: z.object({ [NOTE_FIELD]: z.object({ value: z.string().nullish() }) }) }),
      }),
    }),
  })
  .transform(({ user, view }): Incoming => {
    const fields = new URLSearchParams(view.private_metadata);
    const chat = addressOf(fields.get('chatId') ?? '', undefined, fields.get('threadId') ?? undefined);
    const text = view.state.values[NOTE_FIELD][NOTE_FIELD].value ?? '';
    return { kind: 'note', user, text, prompt: { ref: fields.get('ref') ?? '', chat } };
  });

const activity = z
  .object({
    event: z.object({
      type: z.literal('message'),
      channel: z.string(),
      user: optional,
      ts: optional,
      thread_ts: optional,
      subtype: optional,
      bot_id: optional,
      text: optional,
    }),
  })
  .transform(({ event }): Incoming | undefined => {
    const { user, chat } = authorOf(event);
    return user && { kind: 'activity', act: actOf(user, chat), text: asTyped(event.text ?? '') };
  });

const incoming = z.union([tap, command, note, activity]);

/** Undefined for whatever is not ours, or not a person's doing. */
export function parse(body: unknown): Incoming | undefined {
  return incoming.safeParse(body).data;
}

/** Undoes what Slack does to typed text: it wraps each address as `<link|label>`, and escapes three characters. */
function asTyped(text: string): string {
  return text
    .replace(/<((?:https?|mailto|tel):[^|<>]*)(?:\|([^<>]*))?>/g, (_, link: string, label = link) =>
      link.endsWith(label) ? label : `${label} (${link})`,
    )
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&');
}

export function writePromptState({ ref, chat }: PromptState): string {
  return new URLSearchParams({ ref, chatId: chat.chatId, threadId: chat.threadId ?? '' }).toString();
}

export function actOfCommand({ user_id, user_name, channel_id }: SlackCommand): Act {
  return actOf({ userId: user_id, name: user_name }, { chatId: channel_id });
}

/** There is no `user` behind a bot's message, an edit or a notice. */
export function authorOf(message: SlackMessage): { user?: Act['user']; chat: Address } {
  const typed = !message.bot_id && TYPED.has(message.subtype) && message.user !== SLACKBOT;
  const name = message.user_profile?.display_name || message.user_profile?.real_name;
  return {
    user: typed && message.user ? { userId: message.user, ...(name && { name }) } : undefined,
    chat: addressOf(message.channel, message.ts, message.thread_ts),
  };
}

/** Once a message has replies it carries its own `ts` as `thread_ts`, though it still stands in the channel. */
function addressOf(chatId: string, ts: string | undefined, threadId: string | undefined): Address {
  return threadId && threadId !== ts ? { chatId, threadId } : { chatId };
}

function actOf(user: Act['user'], chat: Address): Act {
  return { user, chat, direct: chat.chatId.startsWith('D') };
}
