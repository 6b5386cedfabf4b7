import type { Api, Input, Output } from '../server/console/protocol.ts';
import { say } from './words.ts';

// Storage belongs to this origin alone, port included. A cookie would reach every program on the host.
const SESSION = 'countersign-session';
const PATIENCE_MS = 10_000;

/** The daemon does not, or no longer, know this browser as an owner's. */
export class SignedOut extends Error {}

interface Options {
  signal?: AbortSignal;
  /** A network can swallow a request without ever closing its connection. */
  patienceMs?: number;
  keepalive?: boolean;
}

/** Whatever goes wrong, the error's message is fit to show. */
async function post<Answer>(name: string, input: object, options: Options = {}): Promise<Answer> {
  const { signal, patienceMs = PATIENCE_MS, keepalive } = options;
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), patienceMs);
  let response: Response;
  let text: string;
  try {
    response = await fetch(`api/${name}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${localStorage.getItem(SESSION)}`, 'content-type': 'application/json' },
      body: JSON.stringify(input),
      signal: AbortSignal.any(signal ? [signal, late.signal] : [late.signal]),
      keepalive,
    });
    text = await response.text();
  } catch {
    throw new Error(say(late.signal.aborted ? 'page.failure.silent' : 'page.failure.unreachable'));
  } finally {
    clearTimeout(timer);
  }
  const { ok, status, headers } = response;
  // A proxy's error page may be JSON too, but lacks the policy that is on every answer of the console.
  const isOurs = headers.get('content-type')?.includes('json') && (ok || headers.has('content-security-policy'));
  if (!isOurs) throw new Error(say('page.failure.proxy', { status }));
  const answer = JSON.parse(text);
  if (ok) return answer;
  if (status === 401) throw new SignedOut(say(name === 'sign-in' ? 'page.link-spent' : 'page.not-signed-in'));
  if (status === 404) throw new Error(say('page.not-found'));
  throw new Error(say('page.failure.daemon', { message: answer.error?.message ?? status }));
}

export function call<Name extends keyof Api>(name: Name, input: Input<Name>, options?: Options): Promise<Output<Name>> {
  return post(name, input, options);
}

export async function signIn(link: string): Promise<void> {
  localStorage.setItem(SESSION, (await post<{ session: string }>('sign-in', { link })).session);
}

export async function signOut(everywhere: boolean): Promise<void> {
  await call('sign-out', { everywhere });
  localStorage.removeItem(SESSION);
}
