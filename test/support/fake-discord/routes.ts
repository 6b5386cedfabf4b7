import type { Answer, FakeKit, FakeRequest } from '../fake-kit.ts';
import type { Gateway } from './gateway.ts';
import type { Interactions } from './interactions.ts';
import type { Messages } from './messages.ts';
import { type CommandBody, check, commandBody, Malformed } from './schemas.ts';
import { BOT, type Channel, IDS, isSnowflake, ROLES, refusal, TOKEN, userOf, type World } from './world.ts';

type Fields = Record<string, unknown>;
type Handler = (fields: Fields, first: string, second: string) => Answer | Promise<Answer>;

interface Parts {
  kit: FakeKit;
  world: World;
  gateway: Gateway;
  messages: Messages;
  interactions: Interactions;
  commands: Map<string, CommandBody>;
  violations: string[];
}

export function createRouter({ kit, world, gateway, messages, interactions, commands, violations }: Parts) {
  const { account, people } = world;

  const inChannel =
    (handle: (channel: Channel, fields: Fields, messageId: string) => ReturnType<Handler>): Handler =>
    (fields, channelId, messageId) => {
      const channel = world.channels.get(channelId);
      return channel ? handle(channel, fields, messageId) : refusal(404, 10003, 'Unknown Channel');
    };

  function register(fields: unknown) {
    const command = check(commandBody, fields);
    commands.set(command.name, command);
    return { ...command, id: world.nextId(), application_id: IDS.application, type: 1 };
  }

  const routes: Record<string, Handler> = {
    'GET /users/@me': () => ({ body: BOT }),
    'GET /users/@me/guilds': () => ({ body: account.inGuild ? [{ id: IDS.guild }] : [] }),
    'GET /applications/@me': () => ({
      body: { id: IDS.application, interactions_endpoint_url: account.interactionsUrl },
    }),
    'GET /gateway/bot': () => {
      const limit = { total: 1000, remaining: account.loginsLeft, reset_after: 3_600_000, max_concurrency: 1 };
      return { body: { url: gateway.settings.url, shards: 1, session_start_limit: limit } };
    },
    [`GET /guilds/${IDS.guild}/roles`]: () => ({ body: ROLES }),
    [`GET /guilds/${IDS.guild}/members/:id`]: (_, id) =>
      kit.withFault('member', () =>
        people.removed.has(id)
          ? refusal(404, 10007, 'Unknown Member')
          : { body: { user: id === IDS.bot ? BOT : userOf(id), roles: people.inRole.includes(id) ? [IDS.role] : [] } },
      ),
    [`POST /applications/${IDS.application}/commands`]: (fields) => ({ body: register(fields) }),
    [`PUT /applications/${IDS.application}/commands`]: (fields) => {
      commands.clear();
      return { body: Object.values(fields).map(register) };
    },
    'POST /users/@me/channels': ({ recipient_id }) => {
      if (typeof recipient_id !== 'string') throw new Malformed('An id must be a string');
      if (!isSnowflake(recipient_id)) return refusal(400, 50033, 'Invalid Recipient(s)');
      return { body: world.channelAt({ userId: recipient_id }) };
    },
    'GET /channels/:id': inChannel((channel) => (channel.guild_id && messages.shutOut(channel)) || { body: channel }),
    'PATCH /channels/:id': inChannel((channel, { archived }) => {
      if (!channel.thread_metadata) return refusal(403, 50013, 'Missing Permissions');
      if (channel.thread_metadata.locked) return refusal(403, 160005, 'Thread is locked');
      channel.thread_metadata.archived = Boolean(archived);
      return { body: channel };
    }),
    'POST /channels/:id/messages': inChannel(messages.send),
    'PATCH /channels/:id/messages/:id': inChannel((channel, fields, id) => messages.edit(channel, id, fields)),
    'DELETE /channels/:id/messages/:id': inChannel((channel, _, id) => messages.remove(channel, id)),
    'POST /interactions/:id/:token/callback': (fields, id, token) => interactions.respond(id, token, fields),
    [`POST /webhooks/${IDS.application}/:token`]: (fields, token) => interactions.followUp(token, fields, false),
    [`PATCH /webhooks/${IDS.application}/:token/messages/@original`]: (fields, token) =>
      interactions.followUp(token, fields, true),
  };
  const table = Object.entries(routes).map(([route, handle]) => ({
    pattern: new RegExp(
      `^${route.replace(' ', ' /api/v10').replaceAll(':id', '(\\d+)').replace(':token', '([^/]+)')}$`,
    ),
    needsToken: !route.includes(':token'),
    handle,
  }));

  return async ({ method, url, headers, fields }: FakeRequest): Promise<Answer> => {
    const line = `${method} ${decodeURIComponent(url.pathname)}`;
    try {
      const route = table.find(({ pattern }) => pattern.test(line));
      if (!route) throw new Malformed('No such route', refusal(404, 0, '404: Not Found'));
      if (!headers['user-agent']?.startsWith('DiscordBot (')) throw new Malformed('No user agent of a bot');
      const authorised = headers.authorization === `Bot ${TOKEN}` && !account.revoked;
      if (route.needsToken && !authorised) return refusal(401, 0, '401: Unauthorized');
      const [, first = '', second = ''] = route.pattern.exec(line) ?? [];
      return await route.handle(await fields(), first, second);
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      violations.push(`${line}: ${error.message}`);
      return error.reply;
    }
  };
}
