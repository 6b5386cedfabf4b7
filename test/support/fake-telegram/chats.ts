import type { ForceReply, InlineKeyboardButton, MessageEntity } from 'grammy/types';
import type { Address, Destination } from '../../../src/chat-surface/adapter.ts';
import type { FakeKit } from '../fake-kit.ts';
import type { Seen } from '../platform.ts';
import { demand, Refusal, readButtons, readText } from './text.ts';

export interface Body {
  chat_id?: string | number;
  message_id?: number;
  message_thread_id?: string | number;
  text?: string;
  entities?: MessageEntity[];
  parse_mode?: string;
  link_preview_options?: { is_disabled?: boolean };
  reply_parameters?: { message_id: number };
  reply_markup?: { inline_keyboard?: InlineKeyboardButton.CallbackButton[][] } & Partial<ForceReply>;
  document?: string;
}

/** A message of the bot, with what only Telegram knows of it. */
export interface Held {
  seen: Seen;
  id: number;
  address: Address;
  body: Body;
  /** Every button that it ever had. */
  buttons: { label: string; data: string }[];
}

export const GROUP = { chatId: '-1002000000001' };
export const THREAD = { ...GROUP, threadId: '42' };
export const OTHER_GROUP = { chatId: '-1002000000002' };

export const addressOf = (where: Destination): Address => ('userId' in where ? { chatId: where.userId } : where);
export const isGroup = ({ chatId }: Address) => chatId.startsWith('-');
const now = () => Math.floor(Date.now() / 1000);

/** The chats, and the methods by which the bot writes in them. Any well-formed id is a chat. */
export function createChats(kit: FakeKit, me: object) {
  const held = new Map<string, Held>();
  const bySeen = new Map<Seen, Held>();
  const lastIds = new Map<string, number>();
  const moves = new Map<string, string>();

  function nextId(chatId: string) {
    const id = (lastIds.get(chatId) ?? 100) + 1;
    lastIds.set(chatId, id);
    return id;
  }

  /** The fields that every message has. */
  function envelope(address: Address, id: number) {
    const { chatId, threadId } = address;
    const type = chatId.startsWith('-100') ? 'supergroup' : isGroup(address) ? 'group' : 'private';
    return {
      message_id: id,
      date: now(),
      chat: { id: Number(chatId), type, ...(isGroup(address) ? { title: 'Group' } : { first_name: 'Person' }) },
      ...(threadId && { message_thread_id: Number(threadId), is_topic_message: true }),
    };
  }

  const wire = ({ address, id, seen, body }: Held) => ({
    ...envelope(address, id),
    from: me,
    text: seen.text,
    ...(body.reply_markup?.inline_keyboard && { reply_markup: body.reply_markup }),
  });

  function admit({ chat_id, message_thread_id }: Body) {
    demand(chat_id, 'chat_id is empty');
    const chatId = String(chat_id);
    if (!/^-?[1-9]\d*$/.test(chatId)) throw new Refusal(400, 'Bad Request: chat not found');
    if (moves.has(chatId)) {
      const parameters = { migrate_to_chat_id: Number(moves.get(chatId)) };
      throw new Refusal(400, 'Bad Request: group chat was upgraded to a supergroup chat', { parameters });
    }
    const address: Address = { chatId, ...(message_thread_id !== undefined && { threadId: `${message_thread_id}` }) };
    if (address.threadId && ((isGroup(address) && !chatId.startsWith('-100')) || !(Number(address.threadId) > 1))) {
      throw new Refusal(400, 'Bad Request: message thread not found');
    }
    const where = isGroup(address) || address.threadId ? address : { userId: chatId };
    if (!kit.isBlocked(where)) return { address, where };
    const cause = isGroup(address) ? 'bot was kicked from the supergroup chat' : 'bot was blocked by the user';
    throw new Refusal(403, `Forbidden: ${cause}`);
  }

  function read(body: Body) {
    demand(!body.parse_mode, 'this fake reads entities, and no parse mode');
    const { text, pinged, linked } = readText(body.text, body.entities);
    const previewed = body.link_preview_options?.is_disabled ? [] : (text.match(/https?:\/\/\S+/g) ?? []);
    return {
      text,
      pinged,
      linked: [...linked, ...previewed],
      buttons: readButtons(body.reply_markup?.inline_keyboard),
    };
  }

  function hold(address: Address, seen: Seen, body: Body, buttons: Held['buttons']) {
    const message = { seen, id: nextId(address.chatId), address, body, buttons };
    held.set(`${address.chatId} ${message.id}`, message);
    bySeen.set(seen, message);
    return wire(message);
  }

  return {
    moves,
    nextId,
    envelope,
    wire,
    admit,
    heldOf(seen: Seen) {
      const message = bySeen.get(seen);
      if (!message) throw new Error('This fake holds no such message.');
      return message;
    },
    remove({ address, id }: Held) {
      held.delete(`${address.chatId} ${id}`);
    },
    sendMessage(body: Body) {
      const { address, where } = admit(body);
      const { buttons, ...shown } = read(body);
      demand((body.reply_markup?.input_field_placeholder ?? '').length <= 64, 'placeholder is too long');
      const seen = kit.post({ where, ...shown, buttons: buttons.map(({ label }) => label), payload: body });
      return hold(address, seen, body, buttons);
    },
    sendDocument(body: Body, file: Seen['file']) {
      const { address, where } = admit(body);
      demand(file?.content, 'file must be non-empty');
      demand(Buffer.byteLength(file.content) <= 50_000_000, 'file is too big');
      return hold(address, kit.post({ where, file, payload: body }), body, []);
    },
    editMessageText(body: Body) {
      demand(body.message_thread_id === undefined, 'an edit takes no message_thread_id');
      const message = held.get(`${admit(body).address.chatId} ${body.message_id}`);
      if (!message) throw new Refusal(400, 'Bad Request: message to edit not found');
      demand(!message.seen.file, 'there is no text in the message to edit');
      const { buttons, pinged, ...shown } = read(body);
      const look = ({ text, entities, reply_markup }: Body) => JSON.stringify([text, entities, reply_markup]);
      if (look(body) === look(message.body)) throw new Refusal(400, 'Bad Request: message is not modified');
      const { seen } = message;
      Object.assign(seen, shown, { buttons: buttons.map(({ label }) => label), edits: seen.edits + 1, payload: body });
      seen.pinged = [...new Set([...seen.pinged, ...pinged])];
      Object.assign(message, { body, buttons: [...buttons, ...message.buttons] });
      return wire(message);
    },
  };
}

export type Chats = ReturnType<typeof createChats>;
