import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect, it, onTestFinished, vi } from 'vitest';
import { loadDaemonConfig } from '../../src/config/daemon.ts';
import { applyKeep } from '../../src/core/operations/retention.ts';
import { eventsAfter } from '../../src/library/events.ts';
import { Webhooks } from '../../src/server/webhooks/index.ts';
import { FakeClock } from '../support/clock.ts';
import { serve } from '../support/loopback.ts';
import { startWithOwner } from '../support/owner.ts';
import { startService } from '../support/service.ts';
import { tempDir } from '../support/temp.ts';

const secret = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
const CALL = { tool: 'deploy', args: { env: 'the-argument' } };
const DAY = 86_400_000;
const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

/** `answer` gives the status for an event, or nothing to leave it hanging. */
async function receiver(answer = (_data) => 204, headers = {}) {
  const got = [];
  const { url } = await serve(async (request, response) => {
    const body = await text(request);
    const { data } = JSON.parse(body);
    const status = answer(data);
    got.push({ body, headers: request.headers, callId: data.callId, status });
    if (status) response.writeHead(status, headers).end();
  });
  return { url, got, callIds: () => got.map(({ callId }) => callId) };
}

async function start(urls, { clock = new FakeClock(), dataDir = tempDir(), limits = {} } = {}) {
  const started = await startService({
    clock,
    dataDir,
    settings: { rules: [{ tool: 'deploy', action: 'allow' }], limits },
  });
  const { service, idle } = started;
  const targets = Object.entries(urls).map(([agent, url]) => ({ agent, tenant: 'default', url, secret }));
  const webhooks = new Webhooks(service.engine, targets);
  const stop = () => webhooks.stop().then(() => service.close());
  onTestFinished(stop);
  await idle();
  const settle = (callId, agent = 'fn') => service.gate({ agent, tenant: 'default' }).ask({ ...CALL, callId });
  /** Lets a second pass at a time. */
  const passUntil = (check) =>
    until(() => {
      try {
        check();
      } catch (error) {
        clock.advance(1000);
        throw error;
      }
    });
  return { ...started, clock, webhooks, targets, settle, stop, passUntil };
}

/** Lets the time pass, and `keep` do what it may. */
async function keepAfter({ clock, service }, ms) {
  clock.advance(ms);
  const { store, engine } = service;
  await until(async () => expect(await store.soonestDue(1)).toEqual([]));
  await applyKeep(engine.context);
}

it('tells an agent of a tap, signed and with no arguments, and the claim then runs the call', async () => {
  const { url, got } = await receiver();
  const agents = { fn: { keyEnv: 'FN_KEY', notify: { url: `${url}/hook?token=t`, secretEnv: 'FN_SECRET' } } };
  const { daemon, answer } = await startWithOwner({ agents }, { FN_KEY: 'key-of-fn', FN_SECRET: secret });
  const post = (path, body) => daemon.api('POST', `/v1/approvals${path}`, body, 'key-of-fn');
  const ids = { callId: 'c', sessionId: 's', turnId: 't' };
  expect((await post('', { ...CALL, ...ids, notify: { url } })).status).toBe(400);
  const { id } = (await post('', { ...CALL, ...ids, detached: true })).body;
  await answer('Approve');
  await until(() => expect(got).toHaveLength(1));
  expect(new Webhook(secret).verify(got[0].body, got[0].headers)).toEqual({
    type: 'approval.settled',
    timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
    data: { id, ...ids, state: 'approved', source: 'answer' },
  });
  expect((await post(`/${id}/claim`, CALL)).status).toBe(200);
  expect(await (await fetch(`${daemon.url}/metrics`)).text()).toContain('countersign_webhooks_failing 0');
  expect(await daemon.stop()).toMatchObject({ code: 0 });
});

it('backs off, and delivers in order under the same ids after a restart', async () => {
  let status = 503;
  const clock = new FakeClock();
  const times = [];
  const { url, got, callIds } = await receiver(() => times.push(clock.now()) && status);
  const first = await start({ fn: url }, { clock });
  await first.settle('a');
  for (const [index, callId] of ['b', 'c', 'd'].entries()) {
    await until(() => expect(got).toHaveLength(index + 1));
    await first.settle(callId);
    await first.passUntil(() => expect(got).toHaveLength(index + 2));
    expect(times[index + 1] - times[index]).toBeGreaterThanOrEqual(1000 * 2 ** index);
  }
  expect(first.log.lines.filter(({ message }) => /HTTP 503/.test(message))).toHaveLength(1);
  expect(first.webhooks.failing()).toBe(1);
  await first.stop();
  status = 200;
  await start({ fn: url }, first);
  await until(() => expect(callIds()).toEqual(['a', 'a', 'a', 'a', 'a', 'b', 'c', 'd']));
  expect(new Set(got.slice(0, 4).map(({ headers }) => headers['webhook-id'])).size).toBe(1);
});

it('starts at the present, and sends a backlog whole and once', async () => {
  const { url, callIds } = await receiver();
  const { settle, webhooks, targets, idle, service } = await start({ other: url });
  await settle('before');
  const fn = [{ ...targets[0], agent: 'fn' }];
  webhooks.replace(fn);
  await idle();
  await webhooks.stop();
  const backlog = Array.from({ length: 300 }, (_, index) => `job-${index}`);
  await Promise.all(backlog.map((callId) => settle(callId)));
  await service.gate(fn[0]).questions.put({ question: 'Go?' }, {});
  await settle('last');
  webhooks.replace(fn);
  await until(() => expect(callIds()).toEqual([...backlog, 'last']));
});

it('follows no redirect', async () => {
  const elsewhere = await receiver();
  const { url, got } = await receiver(() => 307, { location: elsewhere.url });
  const { settle, passUntil, log } = await start({ fn: url });
  await settle('a');
  await passUntil(() => expect(got.length).toBeGreaterThan(1));
  expect(elsewhere.got).toEqual([]);
  expect(log.lines.map(({ message }) => message).join()).toContain('redirects are not followed');
});

it("lets no silent receiver hold up another agent's, nor a stop", async () => {
  const [silent, alive] = [await receiver(() => undefined), await receiver()];
  const { settle, passUntil, stop } = await start({ fn: silent.url, other: alive.url });
  await settle('a');
  await until(() => expect(silent.got).toHaveLength(1));
  await settle('b', 'other');
  await until(() => expect(alive.callIds()).toEqual(['b']));
  await passUntil(() => expect(silent.callIds()).toEqual(['a', 'a']));
  await stop();
});

it('gets past an event that the receiver always fails on, and gives it up after a week', async () => {
  const { url, callIds } = await receiver(({ callId }) => (callId === 'bad' ? 500 : 200));
  const { settle, passUntil, clock, log } = await start({ fn: url });
  await settle('bad');
  await settle('good');
  await passUntil(() => expect(callIds().slice(-2)).toEqual(['good', 'bad']));
  clock.advance(7 * DAY);
  await passUntil(() =>
    expect(log.lines.at(-1)).toMatchObject({ level: 'error', message: expect.stringMatching(/given up/) }),
  );
});

it('sends from one replica, and from the other once that has stopped', async () => {
  const { url, callIds } = await receiver();
  const first = await start({ fn: url });
  const second = await start({ fn: url }, first);
  await second.settle('a');
  await first.passUntil(() => expect(callIds()).toEqual(['a']));
  await until(async () =>
    expect(await first.service.store.documents({ name: 'webhooks' })).toMatchObject([{ seq: 2, owed: [] }]),
  );
  await first.stop();
  await second.settle('b');
  await second.passUntil(() => expect(callIds()).toEqual(['a', 'b']));
});

it('loses no event to `keep` while the receiver is down', async () => {
  let status = 503;
  const { url, got } = await receiver(() => status);
  const { settle, passUntil, clock, service } = await start({ fn: url }, { limits: { keep: '1h' } });
  const backlog = Array.from({ length: 70 }, (_, index) => `job-${index}`);
  await Promise.all(backlog.map((callId) => settle(callId)));
  await keepAfter({ clock, service }, DAY);
  expect(JSON.stringify(await service.store.approvalsAfter(0, 99))).not.toContain('the-argument');
  status = 200;
  const delivered = () => got.filter((each) => each.status === 200).map(({ callId }) => callId);
  await passUntil(() => expect(delivered().sort()).toEqual(backlog.sort()));
  await keepAfter({ clock, service }, DAY);
  expect(await service.store.approvalsAfter(0, 99)).toEqual([]);
});

it.each([
  ['with their audit rows', {}],
  ["while another program's request holds the audit", { library: { agent: 'bot', tenant: 'default' } }],
])('goes on, and says so, when `keep` has deleted unread requests after a week, %s', async (_name, program) => {
  const { url, callIds } = await receiver();
  const started = await start({ fn: url }, { limits: { keep: '1h' } });
  const { settle, webhooks, targets, service, log, dataDir, clock } = started;
  await webhooks.stop();
  await (await startService({ dataDir, clock, ...program })).gate.ask(CALL);
  await settle('deleted');
  await keepAfter(started, 8 * DAY);
  await settle('kept');
  webhooks.replace(targets);
  await until(() => expect(callIds()).toEqual(['kept']));
  expect(log.lines.map(({ message }) => message).join()).toContain('Webhooks may be missing');

  const stop = new AbortController();
  await started.attend();
  await service.gate(targets[0]).ask({ tool: 'asks', args: {}, callId: 'card' });
  const { value } = await eventsAfter(service.engine, targets[0], 1, stop.signal).next();
  stop.abort();
  expect(value).toMatchObject({ event: 'approval:created', approval: { callId: 'card' } });
});

it.each([
  ['fn.example.com/hook', 'S', secret, /notify.url.*whole web address/],
  ['ftp://fn.example.com', 'S', secret, /notify.url.*whole web address/],
  ['https://me:pw@fn.example.com', 'S', secret, /no user or password/],
  ['https://fn.example.com', 'UNSET', secret, /UNSET.* is not set/],
  ['https://fn.example.com', 'whsec_abcd', secret, /name of the environment variable/],
  ['https://fn.example.com', 'S', 'my-secret', /is not whsec_ and base64/],
])('refuses the address %s with %s set to %s', (url, secretEnv, S, cause) => {
  const cwd = tempDir();
  writeFileSync(
    join(cwd, 'countersign.yaml'),
    JSON.stringify({ agents: { fn: { keyEnv: 'K', notify: { url, secretEnv } } } }),
  );
  expect(() => loadDaemonConfig({ cwd, env: { HOME: cwd, K: 'key', S } })).toThrow(cause);
});
