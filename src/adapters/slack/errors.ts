import { ErrorCode, type WebAPICallError, type WebAPIPlatformError } from '@slack/web-api';
import { PlatformError } from '../../chat-surface/adapter.ts';
import { networkFailure } from '../network.ts';

type Token = 'bot' | 'app';

const INVITE = 'Check the channel id, and add the bot there with /invite.';
const CHECK_PERSON = 'Check the member id: /countersign whoami shows it.';
const ALLOW_FILES = 'Ask a workspace admin to let the app upload text files.';

/** Codes that only a person can mend, where we know how. */
const FIXES = new Map([
  ['channel_not_found', INVITE],
  ['not_in_channel', INVITE],
  ['is_archived', 'Unarchive the channel, or ask in another.'],
  ['restricted_action', 'Ask a workspace admin to let the app post there.'],
  ['user_not_found', CHECK_PERSON],
  ['user_not_visible', CHECK_PERSON],
  ['no_such_subteam', "Check the user group's id, which starts with S."],
  ['user_disabled', 'That account is deactivated.'],
  ['messages_tab_disabled', "Turn on the Messages tab under App Home in the app's settings."],
  ['file_uploads_disabled', ALLOW_FILES],
  ['file_type_not_allowed', ALLOW_FILES],
  ['storage_limit_reached', 'Free some file storage in the workspace.'],
]);

const TOKEN_FIXES: Record<Token, string> = {
  bot: 'Set SLACK_BOT_TOKEN to the Bot User OAuth Token (xoxb-…) under OAuth & Permissions.',
  app: 'Set SLACK_APP_TOKEN to an app-level token (xapp-…) with connections:write, made under Basic Information.',
};

const BAD_TOKEN = new Set([
  'invalid_auth',
  'not_authed',
  'token_revoked',
  'token_expired',
  'account_inactive',
  'not_allowed_token_type',
  'team_disabled',
]);
const CANNOT_LOOK = new Set(['missing_scope', 'no_permission', 'access_denied', 'unknown_method']);
const RATE_LIMITED = new Set(['ratelimited', 'rate_limited']);
const NOT_DONE = new Set(['team_added_to_org', 'org_login_required', 'request_timeout']);
const MAYBE_DONE = new Set(['internal_error', 'fatal_error', 'service_unavailable']);

/** Slack's own code for a refusal, such as `channel_not_found`. */
function refusalCode(error: unknown): string | undefined {
  return (error as Partial<WebAPIPlatformError> | undefined)?.data?.error;
}

/** The app may not make this look-up, or the server does not have it. */
export function cannotLook(error: unknown): boolean {
  const status = (error as { statusCode?: number } | undefined)?.statusCode;
  return status === 404 || CANNOT_LOOK.has(refusalCode(error) ?? '');
}

export function isBadToken(error: unknown): boolean {
  return BAD_TOKEN.has(refusalCode(error) ?? '');
}

/** Only codes reach the message: the SDK's and the network's own texts may hold a token or a URL with a ticket. */
export function toPlatformError(thrown: unknown, token: Token): PlatformError {
  if (thrown instanceof PlatformError) return thrown;
  const error = thrown as WebAPICallError | undefined;
  switch (error?.code) {
    case ErrorCode.PlatformError:
      return fromRefusal(error.data, token);
    case ErrorCode.RateLimitedError:
      return rateLimited(error.retryAfter);
    case ErrorCode.HTTPError:
      return fromStatus(error.statusCode);
    case ErrorCode.RequestError:
      return fromNetwork(error.original);
    default:
      return fromNetwork(thrown);
  }
}

export function fromStatus(status: number): PlatformError {
  if (status === 429) return rateLimited();
  if (status >= 500) return new PlatformError('unknown', `Slack answered with HTTP ${status}.`);
  return new PlatformError('lasting', `Slack answered with HTTP ${status}. Check SLACK_API_URL and any proxy.`);
}

export function refused(code: string, detail = FIXES.get(code)): PlatformError {
  return new PlatformError('lasting', `Slack refused: ${code}.${detail ? ` ${detail}` : ''}`);
}

function fromRefusal(data: WebAPIPlatformError['data'] & { needed?: string }, token: Token): PlatformError {
  const code = data.error;
  // The SDK puts a whole body that is not JSON, such as a proxy's error page, in place of the code.
  if (!/^\w{1,64}$/.test(code)) return new PlatformError('unknown', "The answer was not Slack's. Check any proxy.");
  if (BAD_TOKEN.has(code) || (code === 'missing_scope' && token === 'app')) {
    return new PlatformError('credentials', `Slack refused the ${token} token: ${code}. ${TOKEN_FIXES[token]}`);
  }
  if (code === 'missing_scope') {
    const fix = 'Add it under OAuth & Permissions, then reinstall the app.';
    return new PlatformError('credentials', `The Slack app lacks the scope ${data.needed ?? 'for this call'}. ${fix}`);
  }
  if (RATE_LIMITED.has(code)) return rateLimited(data.response_metadata?.retryAfter);
  if (NOT_DONE.has(code)) return new PlatformError('passing', `Slack is not ready: ${code}.`);
  if (MAYBE_DONE.has(code)) return new PlatformError('unknown', `Slack failed: ${code}.`);
  return refused(code, FIXES.get(code) ?? data.response_metadata?.messages?.[0]);
}

function rateLimited(retryAfterSeconds = 1): PlatformError {
  return new PlatformError('passing', 'Slack is rate-limiting the bot.', { retryAfterMs: retryAfterSeconds * 1000 });
}

export function fromNetwork(thrown: unknown, proxy?: string): PlatformError {
  if (thrown instanceof PlatformError) return thrown;
  const error = thrown as { name?: string; cause?: { code?: string } } | undefined;
  return networkFailure(
    'Slack',
    error?.cause?.code ?? (error?.name === 'TimeoutError' ? 'timed out' : 'unreadable'),
    proxy,
  );
}
