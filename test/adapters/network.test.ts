import dns from 'node:dns';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, setDefaultAutoSelectFamilyAttemptTimeout } from 'node:net';
import { Worker } from 'node:worker_threads';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { PLATFORMS as ENTRIES } from '../../src/adapters/platforms.ts';
import { PLATFORMS } from '../e2e/kit.ts';
import { listenOnLoopback } from '../support/fake-kit.ts';
import type { FakePlatform } from '../support/platform.ts';
import { useFake } from '../support/use-fake.ts';
import { failureOf, listenTo } from './kit.ts';

const STALLED_RELAY = `
  const { parentPort, workerData: { port, gate } } = require('node:worker_threads');
  const net = require('node:net');
  const server = net.createServer((near) => near.on('error', () => {}).pipe(net.connect(port, '127.0.0.1')).pipe(near));
  server.listen({ host: '127.0.0.1', port: 0, backlog: 1 }, () => {
    parentPort.postMessage(server.address().port);
    Atomics.wait(gate, 0, 0);
  });`;

/** A relay whose queue is full, so that Linux drops the next handshake, and repeats it after a second. */
async function slowRelay(port: number) {
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(STALLED_RELAY, { eval: true, workerData: { port, gate } });
  onTestFinished(async () => void (await worker.terminate()));
  const [relayPort] = await once(worker, 'message');
  const fillers = [0, 1].map(() => connect(relayPort, '127.0.0.1').on('error', () => {}));
  await Promise.all(fillers.map((socket) => once(socket, 'connect')));
  return { port: String(relayPort), open: () => Atomics.store(gate, 0, 1) && Atomics.notify(gate, 0) };
}

const apiUrlOf = ({ platform, env }: FakePlatform) => new URL(env[ENTRIES[platform].urlVariable] as string);

describe.each(PLATFORMS)('the way to %s', (_, startFake) => {
  it.runIf(process.platform === 'linux')('waits for a slow handshake where the second address is dead', async () => {
    const fake = await useFake(startFake);
    const url = apiUrlOf(fake);
    const relay = await slowRelay(Number(url.port));
    const addresses = ['127.0.0.1', '127.0.0.2'].map((address) => ({ address, family: 4 }));
    const lookup = vi.spyOn(dns, 'lookup').mockImplementation(((
      _: string,
      __: object,
      done: (...result: unknown[]) => void,
    ) => {
      setImmediate(done, null, addresses);
      setTimeout(relay.open, 500);
    }) as never);
    onTestFinished(() => lookup.mockRestore());
    setDefaultAutoSelectFamilyAttemptTimeout(250);

    const { options, load } = ENTRIES[fake.platform];
    const slowUrl = `http://localhost:${relay.port}${url.pathname}`.replace(/\/$/, '');
    const adapter = (await load(options(({ variable }) => fake.env[variable] as string, slowUrl)))();
    expect(await adapter.identify()).toMatchObject({ selfId: fake.selfId });
    expect(lookup).toHaveBeenCalled();
  });

  it.each(['is down', 'refuses'])('names a proxy that %s, without its password', async (fault) => {
    const fake = await useFake(startFake);
    const server = createServer().on('connect', (_, socket) => socket.end('HTTP/1.1 407 Who Are You\r\n\r\n'));
    const proxy = await listenOnLoopback(server);
    if (fault === 'is down') await proxy.close();
    else onTestFinished(proxy.close);
    for (const name of ['http_proxy', 'HTTP_PROXY']) vi.stubEnv(name, proxy.url.replace('//', '//me:hunter2@'));
    for (const name of ['no_proxy', 'NO_PROXY', 'npm_config_no_proxy']) vi.stubEnv(name, '');
    onTestFinished(() => void vi.unstubAllEnvs());

    const adapter = fake.adapter();
    const { message } = await failureOf(fake, adapter.identify());
    await listenTo(adapter);
    for (const text of [message, adapter.health().problem]) {
      expect(text).toContain(`the proxy ${new URL(proxy.url).host}`);
      expect(text).not.toContain('hunter2');
    }
  });
});
