import {
  type APIChannel,
  type APIGuildMember,
  type APIOverwrite,
  type APIRole,
  type APITextChannel,
  type APIThreadChannel,
  type APIUser,
  ChannelType,
  PermissionFlagsBits,
  Routes,
} from 'discord-api-types/v10';
import { PlatformError } from '../../chat-surface/adapter.ts';
import { ifRefused } from './errors.ts';
import { isThread } from './parse.ts';
import type { Api } from './transport.ts';

const { Administrator, AttachFiles, SendMessages, SendMessagesInThreads, ViewChannel } = PermissionFlagsBits;

const EVERYWHERE = { 'View Channel': ViewChannel, 'Attach Files': AttachFiles };
const IN_CHANNELS = { ...EVERYWHERE, 'Send Messages': SendMessages };
const IN_THREADS = { ...EVERYWHERE, 'Send Messages in Threads': SendMessagesInThreads };

const TAKES_NO_MESSAGES = new Set([ChannelType.GuildCategory, ChannelType.GuildForum, ChannelType.GuildMedia]);

/** Invites the bot to a server with the least permissions that it works with. */
export function inviteLink(applicationId: string): string {
  const permissions = union(Object.values({ ...IN_CHANNELS, ...IN_THREADS }));
  return `https://discord.com/oauth2/authorize?client_id=${applicationId}&scope=bot+applications.commands&permissions=${permissions}`;
}

/** Fails if a card or its file could not be posted in this channel or thread. */
export async function checkChannel(api: Api, channelId: string): Promise<void> {
  const channel = await api<APIChannel>('GET', Routes.channel(channelId));
  if (TAKES_NO_MESSAGES.has(channel.type)) {
    throw new PlatformError(
      'lasting',
      'A Discord category or forum takes no messages. Name a channel or a post in it.',
    );
  }
  if (!('guild_id' in channel) || !channel.guild_id) return;
  const thread = isThread(channel.type) ? (channel as APIThreadChannel) : undefined;
  if (thread?.thread_metadata?.locked) throw new PlatformError('lasting', 'This Discord thread is locked. Unlock it.');

  // A thread has the permissions of its parent.
  const parent = thread?.parent_id ? await api<APIChannel>('GET', Routes.channel(thread.parent_id)) : channel;
  const held = await permissionsOfBot(
    api,
    channel.guild_id,
    (parent as APITextChannel).permission_overwrites ?? [],
  ).catch(ifRefused);
  // Without the roles, only a send can tell.
  if (held === undefined) return;
  const missing = Object.entries(thread ? IN_THREADS : IN_CHANNELS).filter(([, bit]) => !(held & bit));
  if (held & Administrator || missing.length === 0) return;
  const names = missing.map(([name]) => name).join(', ');
  throw new PlatformError(
    'lasting',
    `The bot lacks ${names} in this Discord channel. Allow it in the channel's settings.`,
  );
}

/** Discord's order: the roles together, then the channel's overwrites for everyone, for the roles, for the member. */
async function permissionsOfBot(api: Api, guildId: string, overwrites: APIOverwrite[]): Promise<bigint> {
  const self = await api<APIUser>('GET', Routes.user());
  const member = await api<APIGuildMember>('GET', Routes.guildMember(guildId, self.id));
  const roles = await api<APIRole[]>('GET', Routes.guildRoles(guildId));
  const ownRoles = roles.filter(({ id }) => id === guildId || member.roles.includes(id));
  let held = union(ownRoles.map(({ permissions }) => permissions));
  for (const ids of [[guildId], member.roles, [self.id]]) {
    const layer = overwrites.filter(({ id }) => ids.includes(id));
    held = (held & ~union(layer.map(({ deny }) => deny))) | union(layer.map(({ allow }) => allow));
  }
  return held;
}

function union(bits: (bigint | string)[]): bigint {
  return bits.reduce<bigint>((all, bit) => all | BigInt(bit), 0n);
}
