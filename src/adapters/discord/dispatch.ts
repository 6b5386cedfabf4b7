import {
  type APIChannel,
  type APIInteraction,
  type APIMessageComponentInteraction,
  ApplicationCommandType,
  ComponentType,
  GatewayDispatchEvents,
  type GatewayDispatchPayload,
  type GatewayMessageCreateDispatchData,
  InteractionType,
  MessageType,
  Routes,
} from 'discord-api-types/v10';
import { type Act, replyRef } from '../../chat-surface/adapter.ts';
import type { Listening } from '../listener.ts';
import { COMMAND, subcommandOf } from '../text.ts';
import { ifRefused } from './errors.ts';
import { drawPlain } from './markdown.ts';
import { actOfInteraction, addressOf, commandOf, noteOf, writerOf } from './parse.ts';
import { NO_PINGS, readCustomId, renderMenu, renderMessage, renderPrivateText, renderReply } from './render.ts';
import { createResponder, type Responder } from './respond.ts';
import { type Api, memoize } from './transport.ts';

/** Half of the time that Discord gives for a first response. */
const DEFER_NOTE_AFTER_MS = 1500;

/** A command that is pasted, or sent before Discord has offered it, arrives as an ordinary message. */
const TYPED_COMMAND = new RegExp(`^\\s*/${COMMAND}(\\s.*)?$`, 'is');

export interface Receiver {
  dispatch(payload: GatewayDispatchPayload): void;
  /** Called after each login and each resumed session. It never rejects. */
  connected(applicationId: string): Promise<void>;
}

/** Turns gateway events into the surface's. What is not ours is left unanswered, for the bot's other listeners. */
export function createReceiver(api: Api, { events, menu, log }: Listening): Receiver {
  const commands = menu.map(({ name }) => name);
  // A message does not name its thread's parent. A refusal is remembered too: Discord bans those who repeat one.
  const locate = memoize(async (chatId) => {
    const channel = await api<APIChannel>('GET', Routes.channel(chatId)).catch(ifRefused);
    return channel ? addressOf(channel) : { chatId };
  });

  async function onMessage(message: GatewayMessageCreateDispatchData): Promise<void> {
    const user = writerOf(message);
    if (!user) return;
    if (await onReply(message, user)) return;
    const direct = !message.guild_id;
    const chat = direct ? { chatId: message.channel_id } : await locate(message.channel_id);
    const typed = direct && TYPED_COMMAND.exec(message.content);
    if (!typed) return events.activity({ user, chat, direct });
    const { name, argument } = subcommandOf(typed[1] ?? '', commands);
    await events.command({
      user,
      chat,
      direct,
      name,
      // A command that is copied from Discord has its option's name in it.
      argument: argument.replace(/^\w+:\s*/, ''),
      defer: async () => {},
      async reply(answer) {
        await api('POST', Routes.channelMessages(chat.chatId), { body: renderMessage(answer) });
      },
    });
  }

  /** In a server, a reply has its text only if it pings the bot, as it does unless its writer turns that off. */
  async function onReply(message: GatewayMessageCreateDispatchData, user: Act['user']): Promise<boolean> {
    const { channel_id: chatId, content: text } = message;
    const messageId = message.type === MessageType.Reply && message.message_reference?.message_id;
    if (!messageId || !text) return false;
    const answer = async (words: string): Promise<void> => {
      // Not itself a reply, which would take the Read Message History permission.
      const body = { content: drawPlain(words), allowed_mentions: NO_PINGS };
      await api('POST', Routes.channelMessages(chatId), { body });
    };
    return events.note({ user, ref: replyRef({ chatId, messageId }), text, answer });
  }

  async function onInteraction(interaction: APIInteraction): Promise<void> {
    const act = actOfInteraction(interaction);
    if (!act) return;
    const responder = createResponder(api, interaction);
    if (interaction.type === InteractionType.MessageComponent) return onButton(interaction, act, responder);
    if (interaction.type === InteractionType.ModalSubmit) {
      const ref = readCustomId(interaction.data.custom_id, 'note');
      if (ref) await onNote(ref, noteOf(interaction.data), act, responder);
    } else if (interaction.type === InteractionType.ApplicationCommand) {
      const { data } = interaction;
      if (data.type !== ApplicationCommandType.ChatInput || data.name !== COMMAND) return;
      await events.command({
        ...act,
        ...commandOf(data, commands),
        defer: responder.defer,
        reply: (message) => responder.reply(renderReply(message)),
      });
    }
  }

  async function onButton(tapped: APIMessageComponentInteraction, act: Act, responder: Responder): Promise<void> {
    const prompt = readCustomId(tapped.data.custom_id, 'ask');
    if (prompt) return responder.prompt({ ...splitPrompt(prompt), label: firstLabel(tapped) });
    const data = readCustomId(tapped.data.custom_id, 'tap');
    if (!data) return;
    await events.tap({
      ...act,
      data,
      vouched: true,
      message: tapped.message && { chatId: act.chat.threadId ?? act.chat.chatId, messageId: tapped.message.id },
      defer: responder.defer,
      answer: (text, options) =>
        text && !options?.toastOnly ? responder.reply(renderPrivateText(text)) : responder.defer(),
      promptText: (prompt) => responder.prompt(prompt).then(() => prompt.id),
    });
  }

  async function onNote(ref: string, text: string, { user }: Act, responder: Responder): Promise<void> {
    const slow = setTimeout(() => responder.defer().catch(report), DEFER_NOTE_AFTER_MS);
    await events.note({ user, ref, text, answer: (answer) => responder.reply(renderPrivateText(answer)) });
    clearTimeout(slow);
    // Closes the modal if nobody took the note.
    await responder.defer();
  }

  function report(error: Error): void {
    log.warn({ platform: 'discord' }, `A Discord event could not be handled. ${error.message}`);
  }

  let registering: Promise<unknown> | undefined;
  return {
    dispatch(payload) {
      if (payload.t === GatewayDispatchEvents.InteractionCreate) onInteraction(payload.d).catch(report);
      else if (payload.t === GatewayDispatchEvents.MessageCreate) onMessage(payload.d).catch(report);
    },
    // Registers the menu at the first connection, and after a failure at the next. Cards work without it.
    async connected(applicationId) {
      // POST replaces the command of this name alone. PUT would wipe the application's others.
      registering ??= api('POST', Routes.applicationCommands(applicationId), { body: renderMenu(menu) }).catch(
        (error) => {
          registering = undefined;
          log.warn({ platform: 'discord' }, `/${COMMAND} could not be registered. ${error.message}`);
        },
      );
      await registering;
    },
  };
}

function splitPrompt(data: string): { id: string; title: string } {
  const [id = '', ...words] = data.split(' ');
  return { id, title: words.join(' ') };
}

function firstLabel({ message }: APIMessageComponentInteraction): string {
  const [row] = message.components ?? [];
  const button = row?.type === ComponentType.ActionRow ? row.components[0] : undefined;
  return (button && 'label' in button && button.label) || '…';
}
