import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client as ModernClient } from '@modelcontextprotocol/client';
import { StdioClientTransport as ModernTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CreateMessageRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { createServer } from '@modelcontextprotocol/server-everything/dist/server/index.js';
import { describe, expect, it, onTestFinished } from 'vitest';
import example from '../../../examples/mcp.json' with { type: 'json' };
import { BIN, startCli } from '../../support/daemon.ts';
import { tempDir } from '../../support/temp.ts';
import { openDesk } from '../frameworks/desk.ts';
import { EVERYTHING, FILESYSTEM, openClient, proxied, serve, textOf } from './support.ts';

const allowAll = { rules: [{ tool: '*', action: 'allow' }] };
const script = (code) => [process.execPath, '-e', code];
const runMcp = (args, env) => startCli(['mcp', ...args], { env }).exited;

/** All that a client can get from the "everything" server and that does not depend on the time. */
async function tour(argv, env?) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities: { sampling: {} } });
  const sampled = { model: 'm', role: 'assistant', content: { type: 'text', text: 'sampled' } };
  client.setRequestHandler(CreateMessageRequestSchema, () => sampled);
  await openClient(argv, env, client);
  const call = (name, args, options?) => client.callTool({ name, arguments: args }, undefined, options);
  const progress: unknown[] = [];
  const { resources } = await client.listResources();
  return [
    client.getServerCapabilities(),
    await client.listTools(),
    await client.listPrompts(),
    await client.readResource({ uri: resources[0].uri }),
    await call('echo', { message: `é\n😀${'x'.repeat(200_000)}` }),
    await call('get-structured-content', { location: 'Chicago' }),
    await call('get-tiny-image', {}),
    await call('get-sum', { a: 'wrong' }),
    await call('trigger-sampling-request', { prompt: 'hello' }),
    await call(
      'trigger-long-running-operation',
      { duration: 0.4, steps: 2 },
      { onprogress: (step) => progress.push(step) },
    ),
    // The client drops progress that arrives together with the result.
    progress[0],
  ];
}

describe('the "everything" server', () => {
  it('answers through the proxy as it does directly', async () => {
    const { env } = await openDesk(allowAll);
    const [direct, guarded] = await Promise.all([tour(EVERYTHING), tour(proxied(EVERYTHING), env)]);
    expect(JSON.stringify(direct)).toContain('sampled');
    expect(guarded).toEqual(direct);
  });

  it('answers the same over Streamable HTTP, and gets only the headers that we were given', async () => {
    const { env } = await openDesk(allowAll);
    const { server, cleanup } = createServer();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
    await server.connect(transport);
    onTestFinished(() => cleanup(transport.sessionId));
    const credentials = new Set();
    const url = await serve((request, response, body) => {
      credentials.add(request.headers.authorization);
      return transport.handleRequest(request, response, body ? JSON.parse(body) : undefined);
    });
    const argv = [process.execPath, BIN, 'mcp', '--url', url.href, '--header', 'Authorization: Bearer ${THEIRS}'];
    const [direct, guarded] = await Promise.all([tour(EVERYTHING), tour(argv, { ...env, THEIRS: 'theirs' })]);
    expect(guarded).toEqual(direct);
    expect([...credentials]).toEqual(['Bearer theirs']);
  });

  it('starts an approved task', async () => {
    const desk = await openDesk();
    const client = await openClient(proxied(EVERYTHING), desk.env);
    const call = { name: 'simulate-research-query', arguments: { topic: 'owls' } };
    const first = client.experimental.tasks.callToolStream(call, undefined, { task: {} }).next();
    const card = await desk.approve();
    const { task } = (await first).value;
    expect(await client.experimental.tasks.cancelTask(task.taskId)).toMatchObject({ status: 'cancelled' });
    await desk.expectOutcome(card, 'handed-off');
  });
});

describe('the filesystem server', () => {
  const write = (client, path, options?) =>
    client.callTool({ name: 'write_file', arguments: { path, content: 'hello' } }, undefined, options);

  it('writes only what is approved, as the example sets it up', async () => {
    const [desk, folder] = [await openDesk({ rules: [{ tool: 'read_*', action: 'allow' }] }), tempDir()];
    const { args } = example.mcpServers.files;
    const client = await openClient(
      [process.execPath, BIN, ...args.slice(0, args.indexOf('npx')), ...FILESYSTEM, folder],
      desk.env,
    );
    const direct = await openClient([...FILESYSTEM, folder]);
    expect(await client.listTools()).toEqual(await direct.listTools());

    const denied = write(client, join(folder, 'no'));
    await desk.answer(await desk.card(), 'deny');
    expect(await denied).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('denied') }] });
    const approved = write(client, join(folder, 'yes'));
    expect(await desk.approve(1)).toMatchObject({ server: 'files', effects: expect.arrayContaining(['destructive']) });
    expect(await approved).toEqual(await write(direct, join(folder, 'yes')));
    const read = { name: 'read_text_file', arguments: { path: join(folder, 'yes') } };
    expect(await client.callTool(read)).toEqual(await direct.callTool(read));
    expect(existsSync(join(folder, 'no'))).toBe(false);
  });

  it('writes on the retry that follows a late tap, and not for a call that was aborted', async () => {
    const [desk, folder] = [await openDesk(), tempDir()];
    const client = await openClient(proxied([...FILESYSTEM, folder], '--hold', '1s'), desk.env);
    const path = join(folder, 'late');
    expect(textOf(await write(client, path))).toMatch(/still waiting/);
    await desk.approve();
    await expect.poll(async () => textOf(await write(client, path)), { timeout: 30_000 }).toMatch(/Successfully/);
    expect([readFileSync(path, 'utf8'), desk.cards.length]).toEqual(['hello', 1]);

    const abort = new AbortController();
    const aborted = write(client, join(folder, 'no'), { signal: abort.signal, onprogress: () => abort.abort() });
    await expect(aborted).rejects.toThrow();
    await desk.expectState(await desk.card(1), 'cancelled');
  });

  it("keeps a grant for the same server's next start, and from another server", async () => {
    const [desk, folder, other] = [await openDesk(), tempDir(), tempDir()];
    const [first, again, another] = await Promise.all(
      [folder, folder, other].map((root) => openClient(proxied([...FILESYSTEM, root]), desk.env)),
    );
    const written = write(first, join(folder, 'a'));
    await desk.answer(await desk.card(), 'allow-always');
    await written;
    expect(textOf(await write(again, join(folder, 'a')))).toMatch(/Successfully/);
    const asked = write(another, join(folder, 'a'));
    await desk.answer(await desk.card(1), 'deny');
    expect((await asked).isError).toBe(true);
  });

  it('offers a grant for any arguments only for a tool that its server marks as reading', async () => {
    const [desk, folder] = [await openDesk(), tempDir()];
    const client = await openClient(proxied([...FILESYSTEM, folder]), desk.env);
    await client.listTools();
    const listed = client.callTool({ name: 'list_directory', arguments: { path: folder } });
    expect((await desk.approve(0)).grant).toMatchObject({ kind: 'tool' });
    await listed;
    const written = write(client, join(folder, 'a'));
    expect((await desk.approve(1)).grant).toMatchObject({ kind: 'call' });
    await written;
  });
});

it("takes a 2026-07-28 client through a server's question on one approval, and gives it a refusal that it accepts", async () => {
  const desk = await openDesk({ rules: [{ tool: 'erase', action: 'deny' }] });
  const url = await serve((_, response, body) => {
    const { id, method, params } = JSON.parse(body);
    const question = {
      method: 'elicitation/create',
      params: { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } },
    };
    const result =
      method === 'server/discover'
        ? { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } }
        : params.inputResponses
          ? { content: [{ type: 'text', text: params.inputResponses.sure.action }] }
          : { resultType: 'input_required', requestState: 's1', inputRequests: { sure: question } };
    response.end(JSON.stringify({ jsonrpc: '2.0', id, result: { resultType: 'complete', ...result } }));
  });
  const versionNegotiation = { mode: { pin: '2026-07-28' } };
  const client = new ModernClient(
    { name: 'test', version: '1' },
    { versionNegotiation, capabilities: { elicitation: {} } },
  );
  client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: {} }));
  await client.connect(
    new ModernTransport({ command: process.execPath, args: [BIN, 'mcp', '--url', url.href], env: desk.env }),
  );
  onTestFinished(() => client.close());

  const called = client.callTool({ name: 'deploy', arguments: { env: 'prod' } });
  const card = await desk.approve();
  expect([textOf(await called), desk.cards.length]).toEqual(['accept', 1]);
  await desk.expectOutcome(card, 'succeeded');
  expect(textOf(await client.callTool({ name: 'erase', arguments: {} }))).toMatch(/denies this call/);
});

describe('the process', () => {
  it('gives the server its own settings and none of our secrets, and exits with its code', async () => {
    const ours = [
      'COUNTERSIGN_DATABASE_URL',
      'TELEGRAM_BOT_TOKEN',
      'SLACK_BOT_TOKEN',
      'SLACK_APP_TOKEN',
      'DISCORD_BOT_TOKEN',
    ];
    const env = {
      ...Object.fromEntries(ours.map((name) => [name, 'secret-1'])),
      COUNTERSIGN_API_KEY: 'secret-2',
      CI_AGENT_KEY: 'secret-2',
      GITHUB_TOKEN: 'theirs',
    };
    const { code, stdout } = await runMcp(
      ['--', ...script('console.log(JSON.stringify(process.env)); process.exitCode = 3')],
      env,
    );
    expect(stdout).not.toContain('secret-');
    expect([JSON.parse(stdout).GITHUB_TOKEN, code]).toEqual(['theirs', 3]);
  });

  it.each(['SIGTERM', 'SIGKILL'])('has its card withdrawn after %s', async (signal) => {
    const desk = await openDesk({ limits: { grace: signal === 'SIGKILL' ? '1s' : '5m' } });
    const { child, exited } = startCli(['mcp', '--', ...script('process.stdin.resume()')], { env: desk.env });
    child.stdin.write('{"id":1,"method":"tools/call","params":{"name":"write"}}\n');
    const card = await desk.card();
    child.kill(signal);
    await exited;
    await desk.expectState(card, 'cancelled');
  });

  it('stops a server that ignores the end of its input', async () => {
    const { child, exited } = startCli(['mcp', '--', ...script('setInterval(() => {}, 1000)')]);
    child.stdin.end();
    // Its stderr closes only when the server, which shares it, has gone too.
    expect((await exited).code).toBe(0);
  });

  it.each([
    [[], 64, /Name one server/],
    [['--url', 'http://127.0.0.1/', '--', 'server'], 64, /Name one server/],
    [['--url', 'hunter2'], 64, /--url must start/],
    [['--url', 'http://ana:hunter2@127.0.0.1/'], 64, /cannot hold a password/],
    [['--url', 'http://127.0.0.1/', '--header', 'Bearer hunter2'], 64, /Name: value/],
    [['--url', 'http://127.0.0.1/', '--header', 'A: ${COUNTERSIGN_API_KEY}'], 64, /countersign's own/],
    [['--header', 'A: hunter2', '--', 'server'], 64, /goes with --url/],
    [['--hold', '10', '--', 'server'], 64, /--hold/],
    [['--', join('no', 'such', 'server'), 'hunter2'], 78, /Cannot start the MCP server/],
  ])('refuses %j with code %i and quotes no secret', async (args, code, message) => {
    const ended = await runMcp(args, { COUNTERSIGN_API_KEY: 'hunter2' });
    expect(ended).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(message) });
    expect(ended.stderr).not.toMatch(/hunter2|\n +at /);
  });
});
