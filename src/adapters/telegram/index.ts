// `countersign/telegram`: the adapter for Telegram, on a token of its own or on the user's bot.

import type { ApiClientOptions, Context } from 'grammy';
import { type Adapter, type Destination, type Pace, PlatformError } from '../../chat-surface/adapter.ts';
import { allowSlowHandshakes } from '../network.ts';
import { COMMAND } from '../text.ts';
import { type Turn, turnOf } from '../turn.ts';
import { attach } from './attach.ts';
import { diagnoseAttached, diagnosePolling } from './diagnose.ts';
import { TELEGRAM } from './entry.ts';
import type { HostBot, HostContext } from './host.ts';
import { memberCheck } from './members.ts';
import { addressOf, authorOf, personOf } from './parse.ts';
import { createPoller } from './poller.ts';
import { format } from './render.ts';
import { chatIdOf, clientOptions, Transport } from './transport.ts';

export type { Turn } from '../turn.ts';

const PLATFORM = 'telegram';
const TELEGRAM_API_URL = 'https://api.telegram.org';

/** Telegram allows about 30 calls a second in all, one a second in a DM, and 20 a minute in a group, with bursts. */
const RATES = {
  overall: { burst: 30, everyMs: 34 },
  direct: { burst: 20, everyMs: 1000 },
  group: { burst: 10, everyMs: 3000 },
};

/** A bot that countersign runs itself, by long polling. */
export interface TelegramTokenOptions {
  /** From @BotFather. */
  token: string;
  /** Another Bot API server. Default: `TELEGRAM_API_URL`, then Telegram's own. */
  apiUrl?: string;
}

/** Your own grammY bot, which you start and stop: by polling, the runner or a webhook. */
export interface TelegramBotOptions {
  bot: HostBot;
  /** False leaves `/pending` and every other bare command to your bot. Ours are then only `/countersign …`. */
  shortCommands?: boolean;
}

export interface TelegramAdapter extends Adapter {
  /** Who wrote this update and where, as a guarded call takes it: `await deploy(args, adapter.turn(ctx))`. */
  turn(ctx: HostContext): Turn;
}

/**
 * Asks for approvals in Telegram.
 *
 * @example
 * const cs = await createCountersign({ owners: ['telegram:123'], adapters: [telegram({ token })] });
 */
export function telegram(options: TelegramTokenOptions | TelegramBotOptions): TelegramAdapter {
  const attached = 'bot' in options;
  const { token } = attached ? options.bot : options;
  if (!token) throw new PlatformError('credentials', 'telegram() needs a token from @BotFather, or a grammY bot.');
  allowSlowHandshakes();
  const client = attached ? (options.bot.api.options as ApiClientOptions) : clientOptions(apiUrlOf(options));
  const transport = new Transport(token, client);

  return {
    platform: PLATFORM,
    attached,
    ...format,
    ...(attached ? attach(options.bot, transport, options.shortCommands ?? true) : createPoller(transport)),
    spell: attached ? (command) => `/${COMMAND} ${command}` : TELEGRAM.spell,
    pace,
    identify: () => transport.identify(),
    // Telegram cannot drop a repeated send, so the key goes unused.
    send: (to, message) => transport.send(to, message),
    sendFile: (to, file) => transport.sendFile(to, file),
    edit: (posted, message) => transport.edit(posted, message),
    reach: (to) => transport.reach(to),
    isMember: memberCheck(transport),
    diagnose: () => transport.webhook().then(attached ? diagnoseAttached : diagnosePolling),
    turn: (ctx) => turn(ctx as Context),
  };
}

function apiUrlOf({ apiUrl }: TelegramTokenOptions): string {
  const url = apiUrl || process.env.TELEGRAM_API_URL || TELEGRAM_API_URL;
  if (/^https?:/i.test(url) && URL.canParse(url)) return url;
  throw new PlatformError('credentials', `The Telegram API URL must be a web address, such as ${TELEGRAM_API_URL}.`);
}

/** The topics of a group share its rate. */
function pace(call: 'send' | 'edit', to: Destination): Pace[] {
  const chatId = chatIdOf(to);
  return [
    { key: call, ...RATES.overall },
    { key: `${call}:${chatId}`, ...(chatId.startsWith('-') ? RATES.group : RATES.direct) },
  ];
}

function turn({ chat, msg, from, me, callbackQuery }: Context): Turn {
  if (!chat) throw new TypeError('turn(ctx) needs an update from a chat, such as a message or a tap.');
  // The message of a tap is the bot's own.
  const user = msg && !callbackQuery ? authorOf(msg) : personOf(from);
  return turnOf(PLATFORM, String(me.id), { user, chat: addressOf(chat, msg), chatName: chat.title });
}
