import { createParser } from 'eventsource-parser';
import type { ApprovalEvent } from '../api/types.ts';
import type { Transport } from './transport.ts';

// The daemon sends a comment now and then, so a longer silence means a dead connection.
const LONGEST_SILENCE_MS = 60_000;

export interface EventOptions {
  /** Resumes after the event with this `id`. `'0'` starts with the oldest that the daemon has. */
  lastEventId?: string;
  signal?: AbortSignal;
}

/** Resolves once subscribed, to the events from then on. They end when the signal aborts or the daemon stops. */
export async function subscribe(transport: Transport, options?: EventOptions): Promise<AsyncIterable<ApprovalEvent>> {
  const chunks = await transport.stream({
    method: 'GET',
    path: '/v1/events',
    holdMs: LONGEST_SILENCE_MS,
    signal: options?.signal,
    lastEventId: options?.lastEventId,
  });
  const parsed: ApprovalEvent[] = [];
  const parser = createParser({
    onEvent({ id = '', event, data }) {
      if (event === 'approval:created' || event === 'approval:settled')
        parsed.push({ id, event, approval: JSON.parse(data) });
    },
  });
  return (async function* () {
    for await (const chunk of chunks) {
      parser.feed(chunk);
      yield* parsed.splice(0);
    }
  })();
}
