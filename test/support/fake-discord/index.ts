import { discord } from '../../../src/adapters/discord/index.ts';
import type { Address, Destination } from '../../../src/chat-surface/adapter.ts';
import { type FaultReplies, startFakeKit } from '../fake-kit.ts';
import type { FakePlatform, Seen } from '../platform.ts';
import { startGateway } from './gateway.ts';
import { createInteractions, type Delivery } from './interactions.ts';
import { createMessages, wireMessage } from './messages.ts';
import { createRouter } from './routes.ts';
import type { CommandBody } from './schemas.ts';
import { createWorld, IDS, PERMISSIONS, refusal, TOKEN, USERS, userOf } from './world.ts';

const FAULTS: FaultReplies = {
  'rate-limit': {
    status: 429,
    headers: {
      'retry-after': '1',
      'x-ratelimit-limit': '5',
      'x-ratelimit-remaining': '0',
      'x-ratelimit-reset-after': '1',
      'x-ratelimit-scope': 'user',
    },
    body: { message: 'You are being rate limited.', retry_after: 1, global: false },
  },
  'server-error': { status: 502, body: 'Bad Gateway' },
  refuse: refusal(403, 50013, 'Missing Permissions'),
};

type TapOptions = NonNullable<Parameters<FakePlatform['tap']>[3]> & Delivery;

/** Discord's REST API and gateway on loopback. A silent socket is noticed within two heartbeats. */
export async function startFakeDiscord({ heartbeatMs = 3000 } = {}) {
  const world = createWorld();
  const commands = new Map<string, CommandBody>();
  const kit = await startFakeKit((request) => route(request), FAULTS);
  const gateway = startGateway(kit, world, heartbeatMs);
  const messages = createMessages(kit, world, gateway);
  const interactions = createInteractions(world, gateway);
  const { violations } = kit.shared;
  const route: ReturnType<typeof createRouter> = createRouter({
    kit,
    world,
    gateway,
    messages,
    interactions,
    commands,
    violations,
  });
  const apiUrl = `${kit.url}/api`;
  const subcommands = () => commands.get('countersign')?.options ?? [];

  const fake = {
    ...kit.shared,
    platform: 'discord',
    selfId: IDS.bot,
    env: { DISCORD_BOT_TOKEN: TOKEN, DISCORD_API_URL: apiUrl },
    users: USERS,
    group: { chatId: IDS.group },
    thread: { chatId: IDS.group, threadId: IDS.thread },
    otherGroup: { chatId: IDS.otherGroup },
    directChat: (userId: string) => ({ chatId: world.channelAt({ userId }).id }),
    adapter: () => discord({ token: TOKEN, apiUrl }),
    menu: () => subcommands().map(({ name }) => name),
    team: `discord:role/${IDS.role}`,
    setTeam(userIds: string[]) {
      world.people.inRole = userIds;
    },
    removeMember: (userId: string) => void world.people.removed.add(userId),
    listening: gateway.listening,
    dropConnection: gateway.drop,

    async tap(userId: string, message: Seen, label: string, options: TapOptions = {}) {
      const stored = messages.find(message);
      const customId = [...(stored?.buttons ?? [])].find(([text]) => text.endsWith(label))?.[1];
      if (!stored || !customId) throw new Error(`This message never had a button "${label}"`);
      const channel = options.in ? world.channelAt(options.in) : stored.channel;
      const actor = { user: userOf(userId, options.name), channel };
      return interactions.tap(actor, wireMessage({ ...stored, channel }), customId, options);
    },

    /** `name` is a subcommand of ours, or with a slash before it another command of the bot. */
    command(userId: string, where: Destination, name: string, argument?: string) {
      const declared = subcommands().find((subcommand) => subcommand.name === name)?.options?.[0];
      const options = argument ? [{ type: 3, name: declared?.name ?? 'text', value: argument }] : [];
      const data = name.startsWith('/')
        ? { name: name.slice(1) }
        : { name: 'countersign', options: [{ type: 1, name, options }] };
      const actor = { user: userOf(userId), channel: world.channelAt(where) };
      return interactions.command(actor, { id: world.nextId(), type: 1, ...data });
    },

    /** `fields` are laid over the message as Discord sends it. */
    async say(userId: string, where: Destination, text: string, options: { replyTo?: Seen; fields?: object } = {}) {
      const target = options.replyTo && messages.find(options.replyTo);
      const reply = target && { type: 19, message_reference: { message_id: target.id, channel_id: target.channel.id } };
      messages.say(userId, world.channelAt(where), text, { ...reply, ...options.fields });
    },
  } satisfies FakePlatform;

  return {
    ...fake,
    token: TOKEN,
    apiUrl,
    applicationId: IDS.application,
    category: { chatId: IDS.category },
    account: world.account,
    commands,
    /** How often the bot has connected, logged in and resumed. */
    counts: gateway.counts,
    /** While `accepting` is false, the gateway turns sockets away. `url` is where the bot is told to connect. */
    gateway: gateway.settings,
    revokeToken() {
      world.account.revoked = true;
    },
    /** Takes a permission from the bot in this channel and its threads. */
    deny({ chatId }: Address, permission: keyof typeof PERMISSIONS) {
      const overwrite = { id: IDS.bot, type: 1, allow: '0', deny: String(PERMISSIONS[permission]) };
      world.channelAt({ chatId }).permission_overwrites?.push(overwrite);
    },
    archiveThread({ locked = false } = {}) {
      world.channelAt(fake.thread).thread_metadata = { archived: true, locked };
    },
  };
}

export type FakeDiscord = Awaited<ReturnType<typeof startFakeDiscord>>;
