import { setTimeout as sleep } from 'node:timers/promises';
import type { types } from '@slack/bolt';
import { WebClient, type WebClientOptions } from '@slack/web-api';
import { z } from 'zod';
import {
  type Act,
  type Address,
  type Attachment,
  type Destination,
  PlatformError,
  type Posted,
} from '../../chat-surface/adapter.ts';
import { cannotLook, fromStatus, isBadToken, refused, toPlatformError } from './errors.ts';
import type { Content } from './render.ts';
import { CALL_TIMEOUT_MS, createFetch, type Fetch, oneAttempt } from './transport.ts';

/** The pauses between looks for an uploaded file. Slack scans it first, which usually takes a second or two. */
const SHARE_PAUSES_MS = [0, 100, 200, 400, 800, 1500, 2000, 2000, 3000, 5000];
const SHARE_TIMEOUT_MS = 15_000;
/** Keeps Slack from making links of the notification line. `chat.update` has another default than a send. */
const UNPARSED = { parse: 'none' } as const;
const NO_PREVIEWS = { unfurl_links: false, unfurl_media: false };

const postedSchema = z.object({ channel: z.string(), ts: z.string() });
const openedSchema = z.object({ channel: z.object({ id: z.string() }) });
const selfSchema = z.object({ user_id: z.string(), user: z.string().optional(), team_id: z.string().optional() });

export type Self = z.infer<typeof selfSchema> & { scopes?: string[] };

/** The calls that the bot token makes. Each is one attempt, and fails with a `PlatformError`. */
export class Api {
  /** Set while Slack refuses the bot token. The socket has a token of its own, and stays open regardless. */
  tokenProblem?: string;
  private readonly client: WebClient;
  private readonly fetch: Fetch;
  private readonly directChats = new Map<string, string>();

  constructor(botToken: string, options: WebClientOptions) {
    this.fetch = options.fetch ?? createFetch();
    const headers = { ...options.headers, Authorization: `Bearer ${botToken}` };
    this.client = new WebClient(botToken, oneAttempt({ ...options, headers, fetch: this.fetch }));
  }

  self(): Promise<Self> {
    return this.call(async () => {
      const result = await this.client.auth.test();
      return { ...selfSchema.parse(result), scopes: result.response_metadata?.scopes };
    });
  }

  send(to: Destination, content: Content): Promise<Posted> {
    return this.call(async () => {
      const place = 'userId' in to ? { channel: to.userId } : placeOf(to);
      const inert = { ...UNPARSED, ...NO_PREVIEWS, mrkdwn: false };
      const { channel, ts } = postedSchema.parse(
        await this.client.chat.postMessage({ ...place, ...content, ...inert }),
      );
      if ('userId' in to) this.directChats.set(to.userId, channel);
      return { chatId: channel, messageId: ts };
    });
  }

  async edit({ chatId, messageId }: Posted, content: Content): Promise<void> {
    await this.call(() => this.client.chat.update({ channel: chatId, ts: messageId, ...content, ...UNPARSED }));
  }

  sendFile(to: Destination, file: Attachment): Promise<void> {
    return this.call(async () => {
      const chat: Address = 'userId' in to ? { chatId: await this.directChat(to.userId) } : to;
      const { channel, thread_ts } = placeOf(chat);
      const upload = { file: Buffer.from(file.content), filename: file.name, title: file.name };
      const place = thread_ts ? { channel_id: channel, thread_ts } : { channel_id: channel };
      const [completed] = (await this.client.filesUploadV2({ ...upload, ...place })).files;
      const fileId = completed?.files?.[0]?.id;
      if (fileId && completed.response_metadata?.scopes?.includes('files:read')) await this.shared(fileId, channel);
    });
  }

  /** The id of the bot's DM with this person. */
  async directChat(userId: string): Promise<string> {
    const chatId = this.directChats.get(userId) ?? (await this.openDirectChat(userId));
    this.directChats.set(userId, chatId);
    return chatId;
  }

  async reach(to: Destination): Promise<void> {
    if ('userId' in to) return void (await this.openDirectChat(to.userId));
    await this.call(async () => {
      const info = await this.client.conversations.info({ channel: to.chatId }).catch((error: unknown) => {
        // Without the optional scope, only a send can tell.
        if (!cannotLook(error)) throw error;
      });
      if (info?.channel?.is_archived) throw refused('is_archived');
      if (info?.channel?.is_member === false) throw refused('not_in_channel');
    });
  }

  isInUserGroup(userId: string, usergroup: string): Promise<boolean> {
    return this.call(async () => !!(await this.client.usergroups.users.list({ usergroup })).users?.includes(userId));
  }

  /** Anyone in the workspace can tap a card in a public channel without having joined it. A DM has no members. */
  async isInChannel(userId: string, channel: string): Promise<boolean> {
    if (channel.startsWith('D')) return false;
    let cursor: string | undefined;
    do {
      const page = await this.call(() => this.client.conversations.members({ channel, cursor, limit: 1000 }));
      if (page.members?.includes(userId)) return true;
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
    return false;
  }

  async openModal(triggerId: string, view: types.ModalView): Promise<void> {
    await this.call(() => this.client.views.open({ trigger_id: triggerId, view }));
  }

  /** Shows this to one person. A response URL works even where the bot is not a member. */
  async whisper(
    { user, chat }: Pick<Act, 'user' | 'chat'>,
    content: Pick<Content, 'text'>,
    responseUrl?: string,
  ): Promise<void> {
    if (responseUrl) return this.respond(responseUrl, chat, content);
    await this.call(() => this.client.chat.postEphemeral({ ...placeOf(chat), user: user.userId, ...content }));
  }

  /** Without `replace_original: false` it would overwrite the card. */
  private async respond(responseUrl: string, chat: Address, content: Pick<Content, 'text'>): Promise<void> {
    const reply = { ...content, response_type: 'ephemeral', replace_original: false, thread_ts: chat.threadId };
    try {
      const response = await this.fetch(responseUrl, {
        method: 'POST',
        headers: { 'Content-Type': 'application/json' },
        body: JSON.stringify({ ...reply, ...NO_PREVIEWS }),
        signal: AbortSignal.timeout(CALL_TIMEOUT_MS),
      });
      await response.text();
      if (!response.ok) throw fromStatus(response.status);
    } catch (error) {
      throw toPlatformError(error, 'bot');
    }
  }

  private async call<T>(request: () => Promise<T>): Promise<T> {
    try {
      const result = await request();
      this.tokenProblem = undefined;
      return result;
    } catch (error) {
      const failure = toPlatformError(error, 'bot');
      if (isBadToken(error)) this.tokenProblem = failure.message;
      throw failure;
    }
  }

  private openDirectChat(userId: string): Promise<string> {
    return this.call(
      async () => openedSchema.parse(await this.client.conversations.open({ users: userId })).channel.id,
    );
  }

  /**
   * An upload is accepted before the file is in the chat, and now and then it never gets there. Where Slack does
   * not say, its word for the upload stands.
   */
  private async shared(fileId: string, channel: string): Promise<void> {
    const deadline = performance.now() + SHARE_TIMEOUT_MS;
    for (const pauseMs of SHARE_PAUSES_MS) {
      if (performance.now() > deadline) break;
      await sleep(pauseMs);
      const done = await this.client.files
        .info({ file: fileId })
        .then(
          ({ file }) => !file?.shares || !!(file.shares.public?.[channel] ?? file.shares.private?.[channel]),
          cannotLook,
        );
      if (done) return;
    }
    throw new PlatformError('unknown', 'Slack accepted the file, but has not shown it in the chat.');
  }
}

function placeOf(chat: Address): { channel: string; thread_ts?: string } {
  return { channel: chat.chatId, thread_ts: chat.threadId };
}
