import { createRequire } from 'node:module';
import { PassThrough } from 'node:stream';
import type { JsonObject } from '../../api/types.ts';
import { errorLine, METHOD_NOT_FOUND, type Message, resultLine } from './json-rpc.ts';
import { linesOf, writeLine } from './lines.ts';
import type { Upstream } from './upstream.ts';

/** The revisions that open with `initialize`, newest first. A newer client falls back to them. */
const REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];

function resultOf({ method, params }: Message): JsonObject | undefined {
  if (method === 'ping') return {};
  if (method === 'tools/list') return { tools: [] };
  if (method !== 'initialize') return undefined;
  const { name, version } = createRequire(import.meta.url)('../../../package.json');
  const protocolVersion = REVISIONS.find((revision) => revision === params.protocolVersion) ?? REVISIONS[0] ?? '';
  return { protocolVersion, capabilities: { tools: {} }, serverInfo: { name, version } };
}

/** Stands in for the server where there is none: it shakes hands, and has no tools. */
export function noUpstream(): Upstream {
  const replies = new PassThrough();
  return {
    toolless: true,
    lines: linesOf(replies),
    async send(message) {
      const { id, method } = message;
      if (id === undefined || method === undefined) return;
      const result = resultOf(message);
      await writeLine(
        replies,
        result ? resultLine(id, result) : errorLine(id, METHOD_NOT_FOUND, 'No such tool or method.'),
      );
    },
    async close() {
      replies.end();
      return 0;
    },
  };
}
