import { DiscordAPIError, HTTPError, RateLimitError } from '@discordjs/rest';
import { PlatformError } from '../../chat-surface/adapter.ts';
import { networkFailure, throughProxy } from '../network.ts';

export const BAD_TOKEN =
  'Discord refused the bot token. Reset it under Bot in the Developer Portal, and put it in DISCORD_BOT_TOKEN.';

const EXPLAINED: Record<number | string, string> = {
  10003: 'Discord knows no such channel. Copy the id of the channel, not of its server',
  10008: 'The message was deleted on Discord',
  10013: 'Discord knows no such user. Copy the user id again',
  10062: 'Discord no longer waits for an answer to this tap or command',
  50001: 'The bot cannot see this Discord channel. Invite it to the server and give it View Channel there',
  50007: 'This person takes no DMs from the bot. They must unblock it and allow DMs from a server that it is in',
  50008: 'This Discord channel takes no messages. Name a text channel or a thread',
  50013:
    'The bot lacks a permission in this Discord channel. ' +
    'It needs Send Messages (in a thread, Send Messages in Threads) and Attach Files',
  50033: 'The bot cannot write to this Discord user. Check that the id belongs to a person',
  50278: 'This person shares no Discord server with the bot. Invite the bot to one of theirs',
  160005: 'This Discord thread is locked. Unlock it',
  200000: "The server's AutoMod blocked the message. Exempt the bot's role from that rule",
};

/** Too many edits of old messages, and DMs opened too fast. Neither names a wait. */
const SLOW_DOWN = new Set<number | string>([30046, 40003]);
const SLOW_DOWN_MS = 5000;

/** This 401 is about the token of one tap or command, not the bot's. */
const EXPIRED_INTERACTION = 50027;

/** Sorts what the SDK threw. No cause is kept: the SDK's errors hold the request, and URLs with tokens in them. */
export function toPlatformError(error: unknown, proxy?: string): PlatformError {
  if (error instanceof PlatformError) return error;
  if (error instanceof RateLimitError) {
    const retryAfterMs = Math.ceil(Math.max(error.retryAfter, error.timeToReset));
    return new PlatformError('passing', 'Discord asks the bot to slow down.', { retryAfterMs });
  }
  if (error instanceof DiscordAPIError) return fromRefusal(error);
  if (error instanceof HTTPError) return new PlatformError('unknown', `Discord answered with HTTP ${error.status}.`);
  const cause = causeOf(error);
  if (cause.startsWith('Proxy response')) {
    return new PlatformError(
      'passing',
      `Calls to Discord are not let${throughProxy(proxy) || ' through the proxy'}: ${cause}.`,
    );
  }
  return networkFailure('Discord', cause, proxy);
}

/** For `catch` on a look-up that we can do without: only a refusal for good becomes undefined. */
export function ifRefused(error: PlatformError): undefined {
  if (error.kind !== 'lasting') throw error;
}

function fromRefusal({ status, code, message }: DiscordAPIError): PlatformError {
  if (status === 401 && code !== EXPIRED_INTERACTION) return new PlatformError('credentials', BAD_TOKEN);
  const text = `${EXPLAINED[code] ?? `Discord refused the call: ${message}`} (${code ? `code ${code}` : `HTTP ${status}`}).`;
  return SLOW_DOWN.has(code)
    ? new PlatformError('passing', text, { retryAfterMs: SLOW_DOWN_MS })
    : new PlatformError('lasting', text);
}

/** A short name for a network failure, free of addresses. */
function causeOf(error: unknown): string {
  const { code, name, message } = error as NodeJS.ErrnoException;
  // undici reports a refused tunnel as an abort.
  if (name === 'AbortError') return /^Proxy response \(\d+\)/.exec(message)?.[0] ?? 'timed out';
  return typeof code === 'string' ? code : name;
}
