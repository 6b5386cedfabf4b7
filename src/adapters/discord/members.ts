import { type APIChannel, type APIGuildMember, RESTJSONErrorCodes, Routes } from 'discord-api-types/v10';
import type { Adapter } from '../../chat-surface/adapter.ts';
import { snowflake } from './messages.ts';
import { type Api, memoize } from './transport.ts';

/** Looks up one member at a time, which unlike listing them takes no privileged intent. */
export function memberCheck(api: Api): NonNullable<Adapter['isMember']> {
  const serverOf = memoize(async (chatId) => {
    const channel = await api<APIChannel>('GET', Routes.channel(snowflake(chatId)));
    return 'guild_id' in channel ? channel.guild_id : undefined;
  });

  return async (userId, group, { chatId }) => {
    const server = await serverOf(chatId);
    if (!server) return false;
    const member = await api<APIGuildMember | undefined>('GET', Routes.guildMember(server, snowflake(userId)), {
      recover: { [RESTJSONErrorCodes.UnknownMember]: () => undefined },
    });
    if (!member) return false;
    // The role @everyone has the server's id, and is listed for nobody.
    return group === 'members' || [server, ...member.roles].some((role) => group === `role/${role}`);
  };
}
