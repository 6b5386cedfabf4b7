import { isObject } from '../../base/canonical.ts';
import { type Message, valueAt } from './json-rpc.ts';
import type { ToolList } from './tool-list.ts';

const PLAIN = /^[!-~]([\t -~]*[!-~])?$/;
const ENCODED = /^=\?base64\?.*\?=$/;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** The revision that a message names itself. Since 2026-07-28 each request does, and there are no sessions. */
export function revisionOf({ params }: Message): string | undefined {
  const revision = valueAt(params, '_meta', 'io.modelcontextprotocol/protocolVersion');
  return typeof revision === 'string' ? revision : undefined;
}

/** The parts of such a request that HTTP repeats in headers. A client on stdio sends none, so we derive them. */
export function mirroredHeaders(message: Message, tools: ToolList): Record<string, string> {
  const { method, params } = message;
  const revision = revisionOf(message);
  if (!revision || !method) return {};
  const mirrored: [string, unknown][] = [
    ['mcp-protocol-version', revision],
    ['mcp-method', method],
    ['mcp-name', params[namingParam(method)]],
    ...(method === 'tools/call' ? markedArguments(tools.inputSchemaOf(params.name), params.arguments) : []),
  ];
  return Object.fromEntries(
    mirrored
      .filter(([, value]) => value !== undefined && typeof value !== 'object')
      .map(([name, value]) => [name, encode(String(value))]),
  );
}

function namingParam(method: string): string {
  if (method === 'resources/read') return 'uri';
  return method.startsWith('tasks/') ? 'taskId' : 'name';
}

/** The arguments that the tool's schema marks with `x-mcp-header`, at any depth. */
function markedArguments(schema: unknown, value: unknown): [string, unknown][] {
  if (!isObject(schema)) return [];
  const name = schema['x-mcp-header'];
  if (typeof name === 'string' && HEADER_NAME.test(name)) return [[`mcp-param-${name}`, value]];
  if (!isObject(schema.properties) || !isObject(value)) return [];
  return Object.entries(schema.properties).flatMap(([key, property]) => markedArguments(property, value[key]));
}

function encode(value: string): string {
  return PLAIN.test(value) && !ENCODED.test(value) ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}
