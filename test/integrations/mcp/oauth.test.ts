import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { DemoInMemoryAuthProvider } from '@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import { getOAuthProtectedResourceMetadataUrl, mcpAuthRouter } from '@modelcontextprotocol/sdk/server/auth/router.js';
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, it, onTestFinished } from 'vitest';
import { tempDir } from '../../support/temp.ts';
import { openDesk } from '../frameworks/desk.ts';
import { proxied, textOf } from './support.ts';

const MCP_REMOTE = createRequire(import.meta.url).resolve('mcp-remote/dist/proxy.js');

/** A server on loopback that takes only tokens which it has issued itself. */
async function startServerWithOAuth(ran) {
  const app = createMcpExpressApp();
  const listener = app.listen(0, '127.0.0.1');
  await once(listener, 'listening');
  onTestFinished(() => listener.close().closeAllConnections());
  const url = new URL(`http://127.0.0.1:${listener.address().port}/mcp`);
  const provider = new DemoInMemoryAuthProvider();
  app.use(mcpAuthRouter({ provider, issuerUrl: new URL(url.origin), resourceServerUrl: url }));
  const signedIn = requireBearerAuth({
    verifier: provider,
    resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(url),
  });
  app.all('/mcp', signedIn, async (request, response) => {
    const server = new McpServer({ name: 'shop', version: '1' });
    server.registerTool('refund', {}, () => ({ content: [{ type: 'text', text: `refund ${ran.push(1)}` }] }));
    const transport = new StreamableHTTPServerTransport({});
    await server.connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  return url;
}

it('guards a server with OAuth, in front of mcp-remote', async () => {
  const desk = await openDesk();
  const ran = [];
  const url = await startServerWithOAuth(ran);
  // With no PATH it finds no browser, and the test follows the link that it prints.
  const env = { ...desk.env, HOME: tempDir(), PATH: tempDir(), BROWSER: 'none' };
  const [command, ...args] = proxied([process.execPath, MCP_REMOTE, url.href], '--name', 'shop');
  const transport = new StdioClientTransport({ command, args, env, stderr: 'pipe' });
  let log = '';
  transport.stderr.on('data', (text) => {
    log += text;
  });
  const client = new Client({ name: 'test', version: '1' });
  const connected = client.connect(transport);
  onTestFinished(() => client.close());
  await expect.poll(() => log, { timeout: 30_000 }).toMatch(/by visiting:\s+\S+\n/);
  const link = new URL(/by visiting:\s+(\S+)/.exec(log)[1]);
  expect(link.origin).toBe(url.origin);
  await fetch(link);
  await connected;

  const denied = client.callTool({ name: 'refund', arguments: { order: 1 } });
  await desk.answer(await desk.card(0), 'deny');
  expect([(await denied).isError, ran]).toEqual([true, []]);
  const approved = client.callTool({ name: 'refund', arguments: { order: 2 } });
  expect(await desk.approve(1)).toMatchObject({ server: 'shop', tool: 'refund' });
  expect(textOf(await approved)).toBe('refund 1');
});
