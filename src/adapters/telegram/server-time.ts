import { subscribe } from 'node:diagnostics_channel';
import type { ClientRequest, IncomingMessage } from 'node:http';

const BOT_API_CALL = /\/bot\d+:[^/]+\/\w+$/;

let latest: { date: number; heardAt: number } | undefined;

// grammY passes on no headers.
subscribe('http.client.response.finish', (exchange) => {
  const { request, response } = exchange as { request: ClientRequest; response: IncomingMessage };
  const date = BOT_API_CALL.test(request.path) && Date.parse(response.headers.date ?? '');
  if (date) latest = { date, heardAt: performance.now() };
});

/** The time by Telegram's clock, which dates its messages. Ours may be far from it. */
export function telegramNow(): number {
  return latest ? latest.date + performance.now() - latest.heardAt : Date.now();
}
