import { once } from 'node:events';
import type { FastifyReply } from 'fastify';
import type { ApprovalEvent } from '../api/types.ts';

const PING_EVERY_MS = 20_000;

export interface EventStream {
  /** The id from which to resume if no event has come yet. */
  startId: string;
  /** They end when the signal aborts. */
  events: AsyncIterable<ApprovalEvent>;
  signal: AbortSignal;
}

/** Answers with server-sent events, as fast as the reader takes them. A failure cuts the stream, which can be resumed. */
export async function streamEvents(reply: FastifyReply, stream: EventStream): Promise<void> {
  const { startId, events, signal } = stream;
  const response = reply.hijack().raw;
  response.writeHead(200, {
    'content-type': 'text/event-stream',
    'cache-control': 'no-store',
    'x-accel-buffering': 'no',
  });
  response.write(`: open\nid: ${startId}\n\n`);
  const ping = setInterval(() => response.writableNeedDrain || response.write(': ping\n\n'), PING_EVERY_MS);
  try {
    for await (const { id, event, approval } of events) {
      const hasRoom = response.write(`id: ${id}\nevent: ${event}\ndata: ${JSON.stringify(approval)}\n\n`);
      if (!hasRoom) await once(response, 'drain', { signal });
    }
    response.end();
  } catch {
    response.destroy();
  } finally {
    clearInterval(ping);
  }
}
