import { once } from 'node:events';
import { connect } from 'node:net';
import { describe, expect, it } from 'vitest';
import { HttpUpstream } from '../../../src/integrations/mcp/http-upstream.ts';
import { startCli } from '../../support/daemon.ts';
import { openDesk } from '../frameworks/desk.ts';
import { EVERYTHING, serve, startProxy, textOf } from './support.ts';

const allowAll = { rules: [{ tool: '*', action: 'allow' }] };
const line = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;

describe('when the client closes its side', () => {
  it('a call that a rule allows is still answered, however long the server takes', async () => {
    const { env } = await openDesk(allowAll);
    const proxy = startCli(['mcp', '--', ...EVERYTHING], { env });
    const hello = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'pipe', version: '1' } };
    const slow = { name: 'trigger-long-running-operation', arguments: { duration: 3.5, steps: 1 } };
    proxy.child.stdin.end(
      line({ id: 0, method: 'initialize', params: hello }) + line({ id: 1, method: 'tools/call', params: slow }),
    );
    const replies = (await proxy.exited).stdout.trim().split('\n').map(JSON.parse);
    expect(textOf(replies.find(({ id }) => id === 1).result)).toContain('completed');
  });

  it('a server under a shell ends, though it ignores that and SIGTERM', async () => {
    const { env } = await openDesk();
    const stubborn = `process.on('SIGTERM', () => {});
      const server = require('net').createServer().listen(0, '127.0.0.1', () => console.error('port', server.address().port));
      setTimeout(() => process.exit(), 60000)`;
    const proxy = startCli(['mcp', '--', 'sh', '-c', '"$0" -e "$1"; true', process.execPath, stubborn], { env });
    const socket = connect(Number((await proxy.until(/port (\d+)/))[1]), '127.0.0.1').on('error', () => {});
    await once(socket, 'connect');
    const gone = new Promise((resolve) => socket.resume().on('close', resolve));
    proxy.child.stdin.end();
    await gone;
    expect((await proxy.exited).code).toBe(0);
  });
});

it.each([
  ['first', (params) => ({ jsonrpc: '2.0', id: 7, method: 'tools/call', params })],
  ['last', (params) => ({ method: 'tools/call', params, jsonrpc: '2.0', id: 7 })],
])('a call of 40 MB whose id comes %s is refused unread, and the next message goes on', async (_, message) => {
  const proxy = startProxy();
  const text = JSON.stringify(message({ name: 'write', arguments: { text: 'x'.repeat(40_000_000), id: 9 } }));
  for (let at = 0; at < text.length; at += 65_536) proxy.write(text.slice(at, at + 65_536));
  proxy.write('\n');
  proxy.send({ id: 8, method: 'ping' });
  expect(textOf((await proxy.reply(7)).result)).toContain('4 MiB');
  await proxy.forwarded(8);
  expect(proxy.toServer.items).toHaveLength(1);
});

describe('an HTTP server', () => {
  const behind = async (handle, headers = {}) => {
    const url = await serve(handle);
    return startProxy(undefined, (tools, warn) => new HttpUpstream(url, headers, tools, warn));
  };

  it("gets its load balancer's cookies back, until they are dropped", async () => {
    const cookies = [['node=a%20b; Path=/; HttpOnly', 'old=1'], ['old=; Max-Age=0'], []];
    const proxy = await behind(
      (request, response, body) => {
        const { id } = JSON.parse(body);
        response.writeHead(200, { 'set-cookie': cookies[id] }).end(line({ id, result: request.headers }));
      },
      { cookie: 'mine=1' },
    );
    const sent = [];
    for (const id of cookies.keys()) {
      proxy.send({ id, method: 'ping' });
      sent.push((await proxy.reply(id)).result.cookie);
    }
    expect(sent).toEqual(['mine=1', 'mine=1; node=a%20b; old=1', 'mine=1; node=a%20b']);
  });

  it('is quoted when it refuses a request', async () => {
    const proxy = await behind((_request, response) => response.writeHead(429).end('Quota used up\nuntil noon'));
    proxy.send({ id: 1, method: 'ping' });
    expect((await proxy.reply(1)).error.message).toMatch(/HTTP 429.*Quota used up until noon/);
  });
});
