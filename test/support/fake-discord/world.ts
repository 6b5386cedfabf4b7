import type { Destination } from '../../../src/chat-surface/adapter.ts';
import type { Reply } from '../fake-kit.ts';

export const IDS = {
  bot: '900000000000000001',
  application: '900000000000000002',
  guild: '800000000000000001',
  role: '600000000000000001',
  category: '700000000000000001',
  group: '700000000000000002',
  otherGroup: '700000000000000003',
  thread: '700000000000000004',
};
export const USERS: [string, string, string, string] = [
  '1100000000000000001',
  '1100000000000000002',
  '1100000000000000003',
  '1100000000000000004',
];
export const TOKEN = [Buffer.from(IDS.bot).toString('base64url'), 'fake00', 'x'.repeat(38)].join('.');
export const BOT = { id: IDS.bot, username: 'countersign', discriminator: '0', avatar: null, bot: true };

export const PERMISSIONS = {
  view: 1n << 10n,
  send: 1n << 11n,
  embed: 1n << 14n,
  attach: 1n << 15n,
  sendInThreads: 1n << 38n,
};
export const ROLES = [
  { id: IDS.guild, name: '@everyone', permissions: String(Object.values(PERMISSIONS).reduce((all, bit) => all | bit)) },
];

export const CHANNEL = { text: 0, dm: 1, category: 4, thread: 11 };

export interface Channel {
  id: string;
  type: number;
  name?: string;
  guild_id?: string;
  parent_id?: string;
  recipients?: { id: string }[];
  permission_overwrites?: { id: string; type: number; allow: string; deny: string }[];
  thread_metadata?: { archived: boolean; locked: boolean };
}

export const isSnowflake = (id: unknown): id is string => typeof id === 'string' && /^\d{17,20}$/.test(id);

export const refusal = (status: number, code: number, message: string): Reply => ({ status, body: { code, message } });

export function userOf(id: string, name = `user${id.slice(-2)}`) {
  return { id, username: name, global_name: name, discriminator: '0', avatar: null };
}

/** One server with a category, two channels and a thread, and a DM for whoever needs one. */
export function createWorld() {
  const inGuild = { guild_id: IDS.guild, parent_id: IDS.category };
  const initial: Channel[] = [
    { id: IDS.category, type: CHANNEL.category, name: 'Work', guild_id: IDS.guild },
    { id: IDS.group, type: CHANNEL.text, name: 'deploys', ...inGuild, permission_overwrites: [] },
    { id: IDS.otherGroup, type: CHANNEL.text, name: 'general', ...inGuild, permission_overwrites: [] },
    {
      id: IDS.thread,
      type: CHANNEL.thread,
      name: 'release',
      ...inGuild,
      parent_id: IDS.group,
      thread_metadata: { archived: false, locked: false },
    },
  ];
  const channels = new Map(initial.map((channel) => [channel.id, channel]));
  const directs = new Map<string, Channel>();
  let lastId = 1_200_000_000_000_000_000n;
  const nextId = () => String(++lastId);

  function channelAt(where: Destination): Channel {
    if ('chatId' in where) {
      const channel = channels.get(where.threadId ?? where.chatId);
      if (!channel) throw new Error(`The fake has no channel ${JSON.stringify(where)}`);
      return channel;
    }
    const direct = directs.get(where.userId) ?? { id: nextId(), type: CHANNEL.dm, recipients: [userOf(where.userId)] };
    directs.set(where.userId, direct);
    channels.set(direct.id, direct);
    return direct;
  }

  function placeOf({ id, type, parent_id = '', recipients }: Channel): Destination {
    if (recipients?.[0]) return { userId: recipients[0].id };
    return type === CHANNEL.thread ? { chatId: parent_id, threadId: id } : { chatId: id };
  }

  return {
    channels,
    nextId,
    channelAt,
    placeOf,
    people: { inRole: [] as string[], removed: new Set<string>() },
    /** What tests may change of the account. */
    account: { revoked: false, loginsLeft: 1000, inGuild: true, interactionsUrl: null as string | null },
    denies(channel: Channel, permission: bigint) {
      const ruling = channel.type === CHANNEL.thread ? channels.get(channel.parent_id ?? '') : channel;
      return ruling?.permission_overwrites?.some(({ deny }) => BigInt(deny) & permission) ?? false;
    },
  };
}

export type World = ReturnType<typeof createWorld>;

/** Where an event happened and who caused it, as Discord gives them in a server and in a DM. */
export function membership(channel: Channel, user?: object) {
  if (!channel.guild_id) return { user };
  const member = { user, roles: [], nick: null, joined_at: '2025-01-01T00:00:00Z', permissions: ROLES[0]?.permissions };
  return { guild_id: channel.guild_id, member };
}
