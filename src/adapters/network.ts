import { getDefaultAutoSelectFamilyAttemptTimeout, setDefaultAutoSelectFamilyAttemptTimeout } from 'node:net';
import { getProxyForUrl } from 'proxy-from-env';
import { PlatformError } from '../chat-surface/adapter.ts';

/** These come before any byte of a request has left, so the call was surely not made. */
const NEVER_CONNECTED = new Set([
  'ECONNREFUSED',
  'ENOTFOUND',
  'EAI_AGAIN',
  'ENETUNREACH',
  'EHOSTUNREACH',
  'UND_ERR_CONNECT_TIMEOUT',
]);

const HANDSHAKE_MS = 2500;

/**
 * Node gives each address of a name 250 ms, so on a slow link with no IPv6 it gives up the one that works. The limit is
 * raised for the process, because Discord's socket and a user's own bot take no option for it.
 */
export function allowSlowHandshakes(): void {
  setDefaultAutoSelectFamilyAttemptTimeout(Math.max(getDefaultAutoSelectFamilyAttemptTimeout(), HANDSHAKE_MS));
}

/** Words that name the proxy, if there is one, without the password that its URL may hold. */
export function throughProxy(proxy: string | undefined): string {
  if (!proxy) return '';
  return ` through the proxy ${URL.canParse(proxy) ? new URL(proxy).host : 'in HTTPS_PROXY'}`;
}

/** Sorts a call that got no answer. `cause` is an error code or a few words, never a text that may hold a URL. */
export function networkFailure(platform: string, cause: string, proxy?: string): PlatformError {
  const how = `${throughProxy(proxy)} (${cause}).`;
  const fix = proxy ? 'Check that proxy, and HTTPS_PROXY.' : 'Check the network, any proxy and the API URL.';
  return NEVER_CONNECTED.has(cause)
    ? new PlatformError('passing', `${platform} cannot be reached${how} ${fix}`)
    : new PlatformError('unknown', `The call to ${platform} ended without an answer${how}`);
}

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY` name for this URL. A socket counts as HTTP. */
export function proxyFor(url: string): string | undefined {
  return getProxyForUrl(url.replace(/^ws/, 'http')) || undefined;
}
