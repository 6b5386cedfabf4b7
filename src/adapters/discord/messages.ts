import { createHash } from 'node:crypto';
import type { RawFile } from '@discordjs/rest';
import { type APIChannel, type APIMessage, RESTJSONErrorCodes, Routes } from 'discord-api-types/v10';
import { type Adapter, type Destination, PlatformError } from '../../chat-surface/adapter.ts';
import { checkChannel } from './permissions.ts';
import { NO_PINGS, renderMessage } from './render.ts';
import { type Api, memoize } from './transport.ts';

const NONCE_LENGTH = 25;

type Messages = Pick<Adapter, 'send' | 'sendFile' | 'edit' | 'reach' | 'pace'>;

export function createMessages(api: Api): Messages {
  const openDirect = memoize(async (userId) => {
    return (await api<APIChannel>('POST', Routes.userChannels(), { body: { recipient_id: userId } })).id;
  });

  async function channelOf(to: Destination): Promise<string> {
    return 'userId' in to ? openDirect(snowflake(to.userId)) : snowflake(to.threadId ?? to.chatId);
  }

  function post(channelId: string, key: string, body: object, files?: RawFile[]): Promise<APIMessage> {
    // Discord matches a nonce across all of the bot's channels, and would answer with the other channel's message.
    const nonce = createHash('sha256').update(`${channelId} ${!files} ${key}`).digest('hex').slice(0, NONCE_LENGTH);
    return api('POST', Routes.channelMessages(channelId), { body: { ...body, nonce, enforce_nonce: true }, files });
  }

  return {
    pace(call, to) {
      const place = 'userId' in to ? `user:${to.userId}` : (to.threadId ?? to.chatId);
      return [
        { key: `${call}:${place}`, burst: 5, everyMs: 1000 },
        // Together these stay under 50 calls in any second. Edits have their own share, so no backlog holds them up.
        call === 'send' ? { key: call, burst: 10, everyMs: 50 } : { key: call, burst: 5, everyMs: 75 },
      ];
    },

    async send(to, message, key) {
      const chatId = await channelOf(to);
      const sent = await post(chatId, key, renderMessage(message));
      return { chatId, messageId: sent.id };
    },

    async sendFile(to, { name, content }, key) {
      const file = { name, data: Buffer.from(content), contentType: 'text/plain; charset=utf-8' };
      await post(await channelOf(to), key, { attachments: [{ id: 0, filename: name }], allowed_mentions: NO_PINGS }, [
        file,
      ]);
    },

    async edit({ chatId, messageId }, message) {
      const route = Routes.channelMessage(chatId, messageId);
      // A card that an earlier version sent has an embed, which would stay.
      const body = { ...renderMessage({ ...message, ping: false }), embeds: [] };
      async function reopenThread(): Promise<void> {
        await api('PATCH', Routes.channel(chatId), { body: { archived: false } });
        await api('PATCH', route, { body });
      }
      await api('PATCH', route, {
        body,
        recover: { [RESTJSONErrorCodes.InvalidActionOnArchivedThread]: reopenThread },
      });
    },

    async reach(to) {
      const channelId = await channelOf(to);
      if ('chatId' in to) await checkChannel(api, channelId);
    },
  };
}

/** An id becomes part of a URL, so nothing else may pass for one. */
export function snowflake(id: string): string {
  if (/^\d{1,20}$/.test(id)) return id;
  throw new PlatformError('lasting', 'A Discord id is all digits. Turn on Developer Mode, right-click, and Copy ID.');
}
