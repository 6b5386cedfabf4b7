import { Client as ModernClient } from '@modelcontextprotocol/client';
import { StdioClientTransport as ModernTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, it, onTestFinished } from 'vitest';
import { ANA, startChat } from '../../chat-surface/kit.ts';
import { BIN, startCli } from '../../support/daemon.ts';
import { KEYS } from '../../support/service.ts';
import { EVERYTHING, openClient, textOf } from './support.ts';

const WHICH = { name: 'ask_user', arguments: { question: 'Which?', options: ['eu', 'us'] } };
const mcp = (...args) => [process.execPath, BIN, 'mcp', '--ask', ...args];

async function start() {
  const { listen, bot } = await startChat();
  const env = { COUNTERSIGN_URL: await listen(), COUNTERSIGN_API_KEY: KEYS.default };
  return { env, bot, card: () => bot.until(() => bot.messages[0]) };
}

describe('ask_user', () => {
  it('is the only tool where there is no server, and joins a call that is sent again', async () => {
    const { env, bot, card } = await start();
    const client = await openClient(mcp('--hold', '1s'), env);
    expect((await client.listTools()).tools).toMatchObject([{ name: 'ask_user' }]);
    expect(textOf(await client.callTool(WHICH))).toContain('Call this tool again');
    await bot.tap(ANA, await card(), 'us');
    expect(textOf(await client.callTool(WHICH))).toBe('us');
    expect(bot.messages).toHaveLength(1);
    const empty = await client.callTool({ name: 'ask_user', arguments: {} });
    expect([empty.isError, textOf(empty)]).toEqual([true, 'Not asked. `question`: is missing.']);
    await expect(client.callTool({ name: 'other', arguments: {} })).rejects.toThrow('No such');
    expect(bot.messages).toHaveLength(1);
  });

  it('stands beside a server’s tools, and closes its card when the call is cancelled', async () => {
    const { env, bot, card } = await start();
    const client = await openClient(mcp('--', ...EVERYTHING), env);
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['echo', 'ask_user']),
    );
    const abort = new AbortController();
    const calling = client.callTool(WHICH, undefined, { signal: abort.signal }).catch(() => 'cancelled');
    const shown = await card();
    abort.abort();
    expect(await calling).toBe('cancelled');
    await bot.until(() => shown.buttons.length === 0);
  });

  it('serves a client that first probes for a newer revision', async () => {
    const { env, bot, card } = await start();
    const [command, ...args] = mcp();
    const client = new ModernClient({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } });
    await client.connect(new ModernTransport({ command, args, env }));
    onTestFinished(() => client.close());
    const calling = client.callTool(WHICH);
    await bot.tap(ANA, await card(), 'eu');
    expect(textOf(await calling)).toBe('eu');
  });
});

describe('countersign ask', () => {
  it('prints the answer alone', async () => {
    const { env, bot, card } = await start();
    const { exited } = startCli(['ask', 'Which?', '--option', 'eu', '--option', 'us'], { env });
    await bot.tap(ANA, await card(), 'us');
    expect(await exited).toMatchObject({ code: 0, stdout: 'us\n', stderr: '' });
  });

  it('prints nothing and fails when there is no answer', async () => {
    const { env, bot } = await start();
    await bot.command(ANA, { userId: ANA }, 'away');
    const ended = await startCli(['ask', 'Which?'], { env }).exited;
    expect(ended).toMatchObject({ code: 77, stdout: '', stderr: expect.stringContaining('No answer') });
    expect(await startCli(['ask', ' '], { env }).exited).toMatchObject({ code: 64 });
  });
});
