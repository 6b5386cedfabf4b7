import { Api, type ApiClientOptions, InputFile, type RawApi } from 'grammy';
import type { ChatMember, Update, WebhookInfo } from 'grammy/types';
import { HttpsProxyAgent } from 'https-proxy-agent';
import type { Account, Attachment, Destination, MenuEntry, Message, Posted } from '../../chat-surface/adapter.ts';
import { proxyFor } from '../network.ts';
import { isRefusal, sortError } from './errors.ts';
import { type Rendered, render } from './render.ts';

const CALL_TIMEOUT_SECONDS = 10;
const UPLOAD_TIMEOUT_SECONDS = 30;
/** A poll that outlasts its own wait by this much is on a dead socket. */
const POLL_SLACK_SECONDS = 5;
const GENERAL_TOPIC = '1';
/** A malformed token gets the same status, but has failed `identify` before any other call. */
const NO_SUCH_METHOD = 404;

export const UPDATE_TYPES = ['message', 'callback_query'] as const;

type SendExtras = Pick<Parameters<RawApi['sendMessage']>[0], 'reply_markup' | 'reply_parameters'>;
type GrammySignal = Parameters<Api['getMe']>[0];

/** Client options for this Bot API server, through the proxy that the environment names for it. */
export function clientOptions(apiUrl: string): ApiClientOptions {
  const proxy = proxyFor(apiUrl);
  return {
    apiRoot: apiUrl.replace(/\/+$/, ''),
    baseFetchConfig: proxy ? { agent: new HttpsProxyAgent(proxy, { keepAlive: true }) } : undefined,
  };
}

/** Calls to the Bot API. Each makes one attempt within a deadline, and all but `poll` fail with a `PlatformError`. */
export class Transport {
  readonly #token: string;
  readonly #options: ApiClientOptions | undefined;
  readonly #api: RawApi;
  /** False once the server has shown that it is older than the `date_time` entity. */
  #drawsTimes = true;

  /** Builds clients of its own: on a user's bot, plugins could repeat a send or parse our text as markup. */
  constructor(token: string, options: ApiClientOptions | undefined) {
    this.#token = token;
    this.#options = options;
    this.#api = this.#client(CALL_TIMEOUT_SECONDS);
  }

  async identify(signal?: AbortSignal): Promise<Account> {
    const { id, username } = await this.#sorted(this.#api.getMe(signal as GrammySignal));
    return { selfId: String(id), name: `@${username}`, link: `https://t.me/${username}` };
  }

  async send(to: Destination, message: Message, extras?: SendExtras): Promise<Posted> {
    const sent = await this.#sendTo(to, (place) =>
      this.#draw(message, (text) => this.#api.sendMessage({ ...place, ...text, ...extras })),
    );
    return { chatId: String(sent.chat.id), messageId: String(sent.message_id) };
  }

  async sendFile(to: Destination, { name, content }: Attachment): Promise<void> {
    // The card that follows the file is the one to ring.
    const upload = { document: new InputFile(Buffer.from(content), name), disable_notification: true };
    await this.#sendTo(to, (place) => this.#client(UPLOAD_TIMEOUT_SECONDS).sendDocument({ ...place, ...upload }));
  }

  async edit({ chatId, messageId }: Posted, message: Message): Promise<void> {
    const edit = { chat_id: chatId, message_id: Number(messageId) };
    const editing = this.#draw({ ...message, ping: false }, (text) => this.#api.editMessageText({ ...edit, ...text }));
    await this.#unless(editing, 400, /message is not modified/);
  }

  /** A tap that waited in the queue, or came twice, can no longer be answered. That is no failure. */
  async answerTap(queryId: string, text?: string): Promise<void> {
    const answer = this.#api.answerCallbackQuery({ callback_query_id: queryId, text });
    await this.#unless(answer, 400, /query is too old/);
  }

  /** Unlike `getChat`, "typing" needs the right to write there. */
  async reach(to: Destination): Promise<void> {
    await this.#unless(this.#api.sendChatAction({ ...target(to), action: 'typing' }), NO_SUCH_METHOD);
  }

  admins(chatId: string): Promise<ChatMember[]> {
    return this.#sorted(this.#api.getChatAdministrators({ chat_id: chatId }));
  }

  /** Undefined for someone whom the group has never had. */
  member(chatId: string, userId: string): Promise<ChatMember | undefined> {
    const asking = this.#api.getChatMember({ chat_id: chatId, user_id: Number(userId) });
    return this.#unless(asking, 400, /(user|member) not found|PARTICIPANT_ID_INVALID/i);
  }

  async setMenu(menu: MenuEntry[], signal: AbortSignal): Promise<void> {
    const set = (type: 'default' | 'all_private_chats', entries: MenuEntry[]): Promise<true> => {
      const commands = entries.map(({ name, description }) => ({ command: name, description }));
      return this.#api.setMyCommands({ commands, scope: { type } }, signal as GrammySignal);
    };
    const everywhere = menu.filter((entry) => !entry.directOnly);
    await this.#sorted(Promise.all([set('default', everywhere), set('all_private_chats', menu)]));
  }

  async webhook(): Promise<Partial<WebhookInfo>> {
    return (await this.#unless(this.#api.getWebhookInfo(), NO_SUCH_METHOD)) ?? {};
  }

  /** Confirms every update before `offset`. Rejects with grammY's own error, for `sort` and `isRefusal`. */
  poll(request: { offset?: number; limit: number; timeout: number }, signal: AbortSignal): Promise<Update[]> {
    const api = this.#client(request.timeout + POLL_SLACK_SECONDS);
    return api.getUpdates({ ...request, allowed_updates: UPDATE_TYPES }, signal as GrammySignal);
  }

  sort(error: unknown): ReturnType<typeof sortError> {
    const agent = (this.#options?.baseFetchConfig as { agent?: unknown } | undefined)?.agent;
    return sortError(error, this.#token, agent instanceof HttpsProxyAgent ? agent.proxy.href : undefined);
  }

  #client(timeoutSeconds: number): RawApi {
    return new Api(this.#token, { ...this.#options, timeoutSeconds }).raw;
  }

  #sorted<T>(call: Promise<T>): Promise<T> {
    return call.catch((error) => Promise.reject(this.sort(error)));
  }

  /** A person who has deleted a topic of their DM is still reached outside it. */
  #sendTo<T>(to: Destination, send: (place: ReturnType<typeof target>) => Promise<T>): Promise<T> {
    const outsideTopic = (error: unknown): Promise<T> =>
      'userId' in to && to.threadId && isRefusal(error, 400, /thread not found|TOPIC_/i)
        ? send(target({ userId: to.userId }))
        : Promise.reject(error);
    return this.#sorted(send(target(to)).catch(outsideTopic));
  }

  /** Resolves to undefined at this refusal. */
  #unless<T>(call: Promise<T>, status: number, wording?: RegExp): Promise<T | undefined> {
    return this.#sorted(call.catch((error) => (isRefusal(error, status, wording) ? undefined : Promise.reject(error))));
  }

  /** An older self-hosted server refuses a whole message for its times. They then stay as their fallback text. */
  async #draw<T>(message: Message, call: (text: Rendered) => Promise<T>): Promise<T> {
    const drawn = render(message);
    const timeless = { ...drawn, entities: drawn.entities.filter(({ type }) => type !== 'date_time') };
    if (!this.#drawsTimes || timeless.entities.length === drawn.entities.length) return call(timeless);
    return call(drawn).catch(async (error) => {
      if (!isRefusal(error, 400, /entit|date.time/i)) throw error;
      const result = await call(timeless);
      this.#drawsTimes = false;
      return result;
    });
  }
}

/** A DM's chat id is the person's id. */
export function chatIdOf(to: Destination): string {
  return 'userId' in to ? to.userId : to.chatId;
}

function target(to: Destination): { chat_id: string; message_thread_id?: number } {
  const threadId = to.threadId !== GENERAL_TOPIC ? to.threadId : undefined;
  return { chat_id: chatIdOf(to), message_thread_id: threadId ? Number(threadId) : undefined };
}
