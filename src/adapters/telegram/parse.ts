import type { Chat, MaybeInaccessibleMessage, Message, User } from 'grammy/types';
import type { Act, Address } from '../../chat-surface/adapter.ts';

/** Telegram's own account, which relays the posts of a linked channel. It is not marked as a bot. */
const TELEGRAM_SERVICE_ID = 777000;
const COMMAND = /^\/(\w+)(?:@(\w+))?(?:\s+|$)/;

export interface TypedCommand {
  name: string;
  argument: string;
  /** It ends in `@thisbot`. */
  addressed: boolean;
}

export function addressOf(chat: Chat, message?: MaybeInaccessibleMessage): Address {
  // A plain reply chain has a `message_thread_id` too.
  const inTopic = message && 'is_topic_message' in message && message.is_topic_message;
  return { chatId: String(chat.id), ...(inTopic && { threadId: String(message.message_thread_id) }) };
}

/** Undefined for a bot. */
export function personOf(from: User | undefined): Act['user'] | undefined {
  if (!from || from.is_bot || from.id === TELEGRAM_SERVICE_ID) return undefined;
  return { userId: String(from.id), name: [from.first_name, from.last_name].filter(Boolean).join(' ') };
}

/** Undefined for a bot, an anonymous admin or a channel: those share one stand-in as `from`. */
export function authorOf(message: Message): Act['user'] | undefined {
  return message.sender_chat ? undefined : personOf(message.from);
}

export function actIn(message: MaybeInaccessibleMessage, user: Act['user']): Act {
  const chat = addressOf(message.chat, message);
  return { user, chat, direct: chat.chatId === user.userId };
}

/** A client can send any data for any message, but the keyboard comes from Telegram. */
export function hasButton(message: MaybeInaccessibleMessage, data: string): boolean {
  const rows = ('reply_markup' in message && message.reply_markup?.inline_keyboard) || [];
  return rows.flat().some((button) => 'callback_data' in button && button.callback_data === data);
}

/** Undefined for ordinary text, for another bot's command, and for one that was only forwarded. */
export function commandIn({ text = '', forward_origin }: Message, botName: string): TypedCommand | undefined {
  const [typed, name, addressee] = COMMAND.exec(text) ?? [];
  if (!typed || !name || forward_origin) return undefined;
  if (addressee && `@${addressee}`.toLowerCase() !== botName.toLowerCase()) return undefined;
  return { name: name.toLowerCase(), argument: text.slice(typed.length).trim(), addressed: addressee !== undefined };
}
