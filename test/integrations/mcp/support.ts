import { once } from 'node:events';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { linesOf } from '../../../src/integrations/mcp/lines.ts';
import { runProxy } from '../../../src/integrations/mcp/proxy.ts';
import { ToolList } from '../../../src/integrations/mcp/tool-list.ts';
import { BIN } from '../../support/daemon.ts';
import { inbox } from '../frameworks/desk.ts';

const { resolve } = createRequire(import.meta.url);

export const FILESYSTEM = [process.execPath, resolve('@modelcontextprotocol/server-filesystem/dist/index.js')];
export const EVERYTHING = [process.execPath, resolve('@modelcontextprotocol/server-everything/dist/index.js'), 'stdio'];
export const HOLD_MS = 45_000;

export const proxied = (argv, ...options) => [process.execPath, BIN, 'mcp', ...options, '--', ...argv];
export const textOf = (result) => result.content[0].text;

/** Connects the SDK's client to a command. */
export async function openClient([command, ...args], env = {}, client = new Client({ name: 'test', version: '1' })) {
  await client.connect(new StdioClientTransport({ command, args, env, stderr: 'ignore' }));
  onTestFinished(() => client.close());
  return client;
}

/** Serves HTTP on loopback for one test. */
export async function serve(handle) {
  const server = createServer(async (request, response) => handle(request, response, await text(request)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return new URL(`http://127.0.0.1:${server.address().port}/mcp`);
}

/** Runs the proxy in this process on a clock that the test moves. Unless `open` makes a server, the test plays it. */
export function startProxy(gate, open?) {
  const [input, output, fromServer] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const [toClient, toServer] = [inbox(), inbox()];
  const timers = new Set<{ at: number; callback(): void }>();
  const tools = new ToolList();
  const warnings: string[] = [];
  const warn = (warning) => warnings.push(warning);
  let now = 0;
  createInterface({ input: output }).on('line', toClient.add);

  const upstream = open?.(tools, warn) ?? {
    lines: linesOf(fromServer),
    send: async ({ line }) => toServer.add(line.toString().slice(0, -1)),
    close: async () => fromServer.end() && 0,
  };
  const clock = {
    now: () => now,
    after(ms, callback) {
      const timer = { at: now + ms, callback };
      timers.add(timer);
      return () => timers.delete(timer);
    },
  };
  const { signal } = new AbortController();
  const exited = runProxy({
    gate,
    upstream,
    tools,
    clock,
    input,
    output,
    warn,
    signal,
    server: 'files',
    holdMs: HOLD_MS,
  });
  const close = () => input.end() && exited;
  onTestFinished(async () => void (await close()));

  const lineOf = (message) =>
    `${typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
  const send = (message) => input.write(lineOf(message));
  return {
    toClient,
    toServer,
    warnings,
    exited,
    close,
    send,
    write: (bytes) => input.write(bytes),
    call: (id, name, args = {}, more = {}) =>
      send({ id, method: 'tools/call', params: { name, arguments: args, ...more } }),
    /** The reply to a request, once the client has it. */
    reply: async (id) => JSON.parse(await toClient.find((line) => JSON.parse(line).id === id)),
    /** A request, once the server has it. */
    forwarded: async (id) => JSON.parse(await toServer.find((line) => JSON.parse(line).id === id)),
    serverSends: (message) => fromServer.write(lineOf(message)),
    serverStops: () => fromServer.end(),
    advance(ms) {
      now += ms;
      for (const timer of [...timers]) if (timer.at <= now && timers.delete(timer)) timer.callback();
    },
  };
}
