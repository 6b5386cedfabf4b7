// `countersign/discord`: the adapter for Discord, on a connection of its own or on the user's client.

import { type Adapter, PlatformError } from '../../chat-surface/adapter.ts';
import { createListener, type Link, type Listening } from '../listener.ts';
import { allowSlowHandshakes } from '../network.ts';
import { type Turn, turnOf } from '../turn.ts';
import { diagnose, identify } from './account.ts';
import { attachTo } from './attach.ts';
import { createReceiver, type Receiver } from './dispatch.ts';
import { DISCORD } from './entry.ts';
import { openGateway } from './gateway.ts';
import type { HostClient, HostSource } from './host.ts';
import { alters } from './markdown.ts';
import { memberCheck } from './members.ts';
import { createMessages } from './messages.ts';
import { actOfSource } from './parse.ts';
import { fits } from './render.ts';
import { type Api, createApi, type Network } from './transport.ts';

export type DiscordOptions =
  | {
      token: string;
      /** Ends in `/api`. Default: `DISCORD_API_URL`, then Discord's own. */
      apiUrl?: string;
    }
  | {
      /** Your own discord.js client, which you log in and destroy. */
      client: HostClient;
    };

export interface DiscordAdapter extends Adapter {
  /** Who wrote this and where, as a guarded call takes it: `await deploy(args, adapter.turn(message))`. */
  turn(source: HostSource): Turn;
}

/**
 * A Discord bot, run from its token or riding on your own client. On your client it takes only its own buttons, its
 * modal and `/countersign`.
 *
 * @example
 * const cs = await createCountersign({ owners: ['discord:123'], adapters: [discord({ client })] });
 */
export function discord(options: DiscordOptions): DiscordAdapter {
  allowSlowHandshakes();
  const { api, open } = 'client' in options ? onClient(options.client) : fromToken(options.token, options.apiUrl);
  return {
    platform: 'discord',
    attached: 'client' in options,
    threadsAreChats: true,
    spell: DISCORD.spell,
    fits,
    takesReplies: true,
    alters,
    ...createMessages(api),
    identify: () => identify(api),
    isMember: memberCheck(api),
    diagnose: () => diagnose(api),
    turn: (source) => turnOf('discord', source.client.user.id, actOfSource(source)),
    ...createListener('Discord', (listening) => open(createReceiver(api, listening), listening), api),
  };
}

interface Source {
  api: Api;
  open(receiver: Receiver, listening: Listening): Link;
}

function fromToken(pasted: string | undefined, apiUrl = process.env.DISCORD_API_URL): Source {
  const token = (pasted ?? '').trim().replace(/^Bot\s+/, '');
  if (!/^[!-~]+$/.test(token)) {
    throw new PlatformError(
      'credentials',
      'The Discord bot token is empty or malformed. Copy it again from the Developer Portal.',
    );
  }
  const api = createApi(() => token, { api: apiUrl?.replace(/\/+$/, '') || undefined });
  return { api, open: (receiver, listening) => openGateway(api, token, receiver, listening) };
}

/** Calls go the client's way, but not through its queue, which would repeat them and wait out rate limits. */
function onClient(client: HostClient): Source {
  function token(): string {
    if (client.token) return client.token;
    // Looking again costs no call.
    throw new PlatformError('passing', 'The Discord client has not logged in. Call client.login().', {
      retryAfterMs: 250,
    });
  }
  const api = createApi(token, { ...client.rest.options, agent: client.rest.agent } as Network);
  return { api, open: (receiver) => attachTo(client, receiver) };
}
