import type { WebhookEvent } from '../../api/webhook-schema.ts';
import type { Clock } from '../../base/clock.ts';
import { messageOf } from '../../base/errors.ts';

const ANSWER_WITHIN_MS = 15_000;

export interface Receiver {
  url: string;
  secret: string;
}

/** Makes one attempt. Resolves to what went wrong, if anything did. */
export async function post(
  { url, secret }: Receiver,
  event: WebhookEvent,
  clock: Clock,
  stopping: AbortSignal,
): Promise<string | undefined> {
  const { Webhook } = await import('standardwebhooks');
  // An approval settles once, so a receiver can tell a repeat by this.
  const id = `msg_${event.data.id}`;
  const body = JSON.stringify(event);
  const now = new Date(clock.now());
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Webhook(secret).sign(id, now, body),
  };
  const attempt = new AbortController();
  const giveUp = (): void => attempt.abort(new Error(`no answer within ${ANSWER_WITHIN_MS / 1000} s`));
  const cancel = clock.after(ANSWER_WITHIN_MS, giveUp);
  stopping.addEventListener('abort', giveUp);
  try {
    stopping.throwIfAborted();
    const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal: attempt.signal });
    await response.body?.cancel();
    if (response.ok) return undefined;
    return `HTTP ${response.status}${response.headers.has('location') ? ', and redirects are not followed' : ''}`;
  } catch (error) {
    const { cause = error } = error as Error;
    return (cause as NodeJS.ErrnoException).code ?? messageOf(cause);
  } finally {
    cancel();
    stopping.removeEventListener('abort', giveUp);
  }
}
