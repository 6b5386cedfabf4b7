import { GrammyError, HttpError } from 'grammy';
import { PlatformError } from '../../chat-surface/adapter.ts';
import { networkFailure } from '../network.ts';

/** Telegram tells these refusals apart only by their wording. */
const FIXES: [RegExp, string][] = [
  [/blocked by the user/i, 'That person must unblock the bot.'],
  [/initiate conversation/i, 'That person must open the bot and press Start.'],
  [/chat not found/i, 'Check the id. A person must press Start first, and a group must have the bot as a member.'],
  [/kicked|not a member/i, 'Add the bot to that group.'],
  [/thread not found|TOPIC_/i, 'Check that the topic exists and is open.'],
  [/rights|write access/i, 'Let the bot send messages and files in that group.'],
  [/webhook/i, 'This bot has a webhook. Remove it with deleteWebhook if nothing uses it, or use a bot of its own.'],
  [/^409/, 'A second poller is using this token. Stop it, or give each process a bot of its own.'],
];

/** Whether Telegram itself refused the call, with this status and, if given, this wording. */
export function isRefusal(error: unknown, status: number, wording = /(?:)/): boolean {
  return error instanceof GrammyError && error.error_code === status && wording.test(error.description);
}

/** Sorts what grammY threw. The original is not kept as a cause, because it holds the token. */
export function sortError(error: unknown, token: string, proxy?: string): PlatformError {
  if (error instanceof PlatformError) return error;
  if (error instanceof GrammyError) return sortRefusal(error, token);
  const code = error instanceof HttpError ? (error.error as NodeJS.ErrnoException | undefined)?.code : undefined;
  return networkFailure('Telegram', code ?? 'timed out or unreadable', proxy);
}

function sortRefusal({ error_code: status, description, parameters }: GrammyError, token: string): PlatformError {
  const said = `${status} ${String(description).replaceAll(token.slice(token.indexOf(':') + 1), '[token]')}`;
  if (status === 401 || status === 404) {
    return new PlatformError('credentials', `Telegram refused the bot token (${said}). Copy it again from @BotFather.`);
  }
  if (status === 429) {
    const retryAfterMs = (parameters.retry_after ?? 1) * 1000;
    return new PlatformError('passing', `Telegram asks the bot to slow down (${said}).`, { retryAfterMs });
  }
  if (status >= 500) return new PlatformError('unknown', `Telegram has a fault (${said}).`);
  if (parameters.migrate_to_chat_id) {
    const movedTo = String(parameters.migrate_to_chat_id);
    return new PlatformError('lasting', `The group became a supergroup. Use its new id, ${movedTo}.`, { movedTo });
  }
  const fix = FIXES.find(([wording]) => wording.test(said))?.[1] ?? '';
  return new PlatformError('lasting', `Telegram refused the call (${said}). ${fix}`.trimEnd());
}
