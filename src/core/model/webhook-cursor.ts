import type { Collection } from './store-port.ts';

/** Each settlement up to `seq` in the audit has been delivered, or is owed. */
export interface WebhookCursor<Event> {
  seq: number;
  owed: Event[];
}

/** How long an event is tried, and how long `keep` waits for one to be read. */
export const WEBHOOK_DAYS = 7;

/** By agent. */
export function webhookCursors<Event>(): Collection<WebhookCursor<Event>> {
  return { name: 'webhooks' };
}
