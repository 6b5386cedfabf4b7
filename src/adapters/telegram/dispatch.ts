import type { CallbackQuery, Message as TelegramMessage, Update } from 'grammy/types';
import type {
  Account,
  Act,
  AdapterEvents,
  Command,
  Message,
  Span,
  Tap,
  TextPrompt,
} from '../../chat-surface/adapter.ts';
import { replyRef } from '../../chat-surface/adapter.ts';
import { COMMAND, ID_PREFIX, subcommandOf } from '../text.ts';
import { actIn, authorOf, commandIn, hasButton, personOf } from './parse.ts';
import { telegramNow } from './server-time.ts';
import type { Transport } from './transport.ts';

/**
 * Messages wait a day for a bot that is down. Older than this, one is no sign that its author is there. One that comes
 * while we are connected is new, and only looks old if our clock is fast.
 */
const STALE_AFTER_MS = { waited: 5 * 60_000, live: 45 * 60_000 };
/** Every bot has these of its own. */
const THEIR_COMMANDS = ['start', 'help'];
/** Never offered to a user's bot: one must work while a handler of theirs waits, and the other holds a secret. */
const OUR_COMMANDS = ['pending', 'pair'];

/** A command of ours that a user's bot may have too. */
export interface SharedCommand {
  name: string;
  run(): void;
}

export interface Receiver {
  transport: Transport;
  events: AdapterEvents;
  me: Account;
  /** The commands that are ours. */
  commands: string[];
  /** The bot has handlers of its own, which get whatever is not ours. */
  attached?: { shortCommands: boolean };
  /** The update may have waited while the bot was down. */
  waited?: boolean;
}

/**
 * Turns an update into an event, and resolves to whether the update was ours alone. It waits for the handlers of what
 * a crash must not lose (taps, notes and moves), and not for those of commands and activity. A command that a user's bot
 * may have too is not run, but returned.
 */
export async function dispatch(update: Update, receiver: Receiver): Promise<boolean | SharedCommand> {
  if (update.callback_query) return onTap(update.callback_query, receiver);
  return update.message ? onMessage(update.message, receiver) : false;
}

async function onTap({ id, from, data, message }: CallbackQuery, receiver: Receiver): Promise<boolean> {
  const { transport, events } = receiver;
  const ours = data?.startsWith(ID_PREFIX) === true;
  if (!ours && receiver.attached) return false;
  const user = personOf(from);
  // Without its message a tap has no chat to be checked against.
  if (!ours || !data || !user || !message) {
    await transport.answerTap(id);
    return true;
  }
  const act = actIn(message, user);
  const tap: Tap = {
    ...act,
    data: data.slice(ID_PREFIX.length),
    message: { chatId: act.chat.chatId, messageId: String(message.message_id) },
    vouched: hasButton(message, data),
    // The one answer is also the private reply, so it cannot be spent early.
    defer: async () => {},
    answer: (text) => transport.answerTap(id, text),
    async promptText(asked) {
      const extras = {
        reply_parameters: replyTo(message.message_id),
        reply_markup: { force_reply: true, selective: true, input_field_placeholder: asked.label },
      } as const;
      // The spinner turns until the prompt is there. The prompt works even if the spinner is left to time out.
      const prompt = await transport
        .send(act.chat, promptFor(act, asked), extras)
        .finally(() => transport.answerTap(id).catch(() => {}));
      return replyRef(prompt);
    },
  };
  await events.tap(tap);
  return true;
}

async function onMessage(message: TelegramMessage, receiver: Receiver): Promise<boolean | SharedCommand> {
  const { transport, events, me } = receiver;
  if (message.migrate_to_chat_id) {
    await events.moved(String(message.chat.id), String(message.migrate_to_chat_id));
    return false;
  }
  const user = authorOf(message);
  if (!user) return false;
  const act = actIn(message, user);
  const reply = async (answer: Message): Promise<void> => {
    await transport.send(act.chat, answer, act.direct ? {} : { reply_parameters: replyTo(message.message_id) });
  };

  // Before commands, because a note may begin with a slash.
  const { reply_to_message: repliedTo, text = message.caption } = message;
  if (text && repliedTo && String(repliedTo.from?.id) === me.selfId) {
    const ref = replyRef({ chatId: act.chat.chatId, messageId: String(repliedTo.message_id) });
    const answer = (words: string): Promise<void> => reply(lineOf([{ kind: 'text', text: words }]));
    if (await events.note({ user, ref, text, answer })) return true;
  }

  const found = ourCommand(message, act, receiver);
  const isFresh = telegramNow() - message.date * 1000 < STALE_AFTER_MS[receiver.waited ? 'waited' : 'live'];
  if (!isFresh) return found !== undefined && !found.shared;
  if (!found || found.shared) void events.activity(act);
  if (!found) return false;
  const { shared, ...command } = found;
  const run = (): void => void events.command({ ...act, ...command, defer: async () => {}, reply });
  if (shared) return { name: command.name, run };
  run();
  return true;
}

/** `shared`: a user's own bot may have a command of this name too. */
function ourCommand(
  message: TelegramMessage,
  act: Act,
  { me, commands, attached }: Receiver,
): (Pick<Command, 'name' | 'argument'> & { shared?: boolean }) | undefined {
  const typed = commandIn(message, me.name);
  if (!typed) return undefined;
  const { name, argument } = typed;
  if (name === COMMAND) return subcommandOf(argument, commands);
  if (attached && (!attached.shortCommands || THEIR_COMMANDS.includes(name))) return undefined;
  if (commands.includes(name)) return { name, argument, shared: attached && !OUR_COMMANDS.includes(name) };
  // In a group, an unknown command that names no bot is probably for another one.
  return !attached && (act.direct || typed.addressed) ? { name: 'help', argument: '' } : undefined;
}

/** In a group, the mention is what opens the reply box for the tapper alone. */
function promptFor({ user, direct }: Act, { title, label, initial }: TextPrompt): Message {
  const heading: Span = direct
    ? { kind: 'text', text: title, bold: true }
    : { kind: 'mention', userId: user.userId, label: title };
  const message = lineOf([heading, { kind: 'text', text: `\n${label}` }]);
  // A reply box cannot be filled in, but a tap on a code block copies it.
  if (initial) message.blocks.push({ kind: 'code', text: initial });
  return { ...message, ping: true };
}

function lineOf(spans: Span[]): Message {
  return { summary: '', tone: 'neutral', blocks: [{ kind: 'line', spans }], buttons: [] };
}

function replyTo(messageId: number): { message_id: number; allow_sending_without_reply: true } {
  return { message_id: messageId, allow_sending_without_reply: true };
}
