import {
  type APIChatInputApplicationCommandInteractionData,
  type APIInteraction,
  type APIModalSubmission,
  type APIUser,
  ApplicationCommandOptionType,
  ChannelType,
  ComponentType,
  type GatewayMessageCreateDispatchData,
  MessageType,
} from 'discord-api-types/v10';
import type { Act, Address, Command } from '../../chat-surface/adapter.ts';
import type { HostSource } from './host.ts';

const THREADS = new Set([ChannelType.PublicThread, ChannelType.PrivateThread, ChannelType.AnnouncementThread]);
/** The other types are Discord's own notices, which carry a person's name though nobody typed them. */
const TYPED = new Set([MessageType.Default, MessageType.Reply]);

export function isThread(type: ChannelType): boolean {
  return THREADS.has(type);
}

/** An ordinary channel has a parent too, its category, which is no part of its address. */
export function addressOf(channel: { id: string; type: ChannelType; parent_id?: string | null }): Address {
  const { id, type, parent_id } = channel;
  return isThread(type) && parent_id ? { chatId: parent_id, threadId: id } : { chatId: id };
}

/** Discord promises neither `channel` nor `channel_id`, and of the channel only a part. */
export function actOfInteraction(interaction: APIInteraction): Act | undefined {
  const { member, user = member?.user, channel, guild_id } = interaction;
  const id = channel?.id ?? interaction.channel_id;
  if (!user || user.bot || !id) return undefined;
  const type = channel?.type ?? (guild_id || member ? ChannelType.GuildText : ChannelType.DM);
  return {
    user: personOf(user, member?.nick),
    chat: addressOf({ ...channel, id, type }),
    direct: type === ChannelType.DM,
  };
}

export function writerOf(message: GatewayMessageCreateDispatchData): Act['user'] | undefined {
  const { author, member, webhook_id, type } = message;
  return author.bot || author.system || webhook_id || !TYPED.has(type) ? undefined : personOf(author, member?.nick);
}

/** Reads the objects that a user's own discord.js client hands to its listeners. */
export function actOfSource(
  source: HostSource,
): Pick<Act, 'chat'> & Partial<Pick<Act, 'user'>> & { chatName?: string } {
  const { channel, channelId } = source;
  if (!channelId) throw new TypeError('This Discord interaction did not happen in a channel, so it has no chat.');
  const chat = channel ? addressOf({ ...channel, parent_id: channel.parentId }) : { chatId: channelId };
  const user = 'author' in source ? source.author : source.user;
  const nobodyTyped = user.bot || ('author' in source && (source.webhookId || source.system));
  if (nobodyTyped) return { chat };
  const chatName = channel?.name ? `#${channel.name}` : undefined;
  return { chat, chatName, user: { userId: user.id, name: user.globalName ?? user.username } };
}

export function commandOf(
  { options }: APIChatInputApplicationCommandInteractionData,
  known: string[],
): Pick<Command, 'name' | 'argument'> {
  const [chosen] = options ?? [];
  if (chosen?.type !== ApplicationCommandOptionType.Subcommand || !known.includes(chosen.name)) {
    return { name: 'help', argument: '' };
  }
  return { name: chosen.name, argument: String(chosen.options?.[0]?.value ?? '').trim() };
}

export function noteOf({ components: [first] }: APIModalSubmission): string {
  const input = first && ('component' in first ? first.component : 'components' in first && first.components[0]);
  return input && input.type === ComponentType.TextInput ? input.value : '';
}

function personOf(user: APIUser, nick?: string | null): Act['user'] {
  return { userId: user.id, name: nick ?? user.global_name ?? user.username };
}
