import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../src/client/index.ts';
import { startApi } from '../server/support.ts';
import { KEYS } from '../support/service.ts';

/** A client behind a proxy, which hands each answer to `pass` and notes the requests. */
async function behindProxy(pass = (answer, response) => answer.pipe(response)) {
  const api = await startApi();
  const requests = [];
  const proxy = createServer((incoming, response) => {
    const { method, url, headers } = incoming;
    requests.push(`${method} ${url.replace(/.*\/|\?.*/g, '')}`);
    const onward = request(api.url + url, { method, headers }, (answer) =>
      pass(answer, response.writeHead(answer.statusCode, answer.headers), requests.length),
    );
    incoming.pipe(onward.on('error', () => {}));
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  const client = connect({ url: `http://127.0.0.1:${proxy.address().port}`, key: KEYS.default });
  onTestFinished(() => {
    client.close();
    proxy.close().closeAllConnections();
  });
  const fn = vi.fn(() => 'done');
  const outcomeOf = async ({ id }) => (await api.gate.get(id)).outcome;
  return { ...api, requests, fn, outcomeOf, deploy: client.guard('deploy', fn) };
}

/** Passes on that the request waits, and keeps the rest of that answer for `then`. */
const withholding = (then) => (answer, response, count) => {
  if (count > 1) return answer.pipe(response);
  answer.once('data', (first) => {
    response.write(first);
    answer.once('data', () => then(response));
  });
};

test('an approved call takes two requests and three commits', async () => {
  const { deploy, owner, requests, service } = await behindProxy();
  const { version } = await service.store.head();
  const onPending = vi.fn();
  const call = deploy({}, { onPending, signal: new AbortController().signal });
  await owner.answer(await owner.next());
  expect(await call).toBe('done');
  expect(requests).toEqual(['POST approvals', 'POST finish']);
  expect((await service.store.head()).version).toBe(version + 3);
  expect(onPending).toHaveBeenCalledOnce();
});

test('a client that is cut off from its lease gets it again, and runs the call once', async () => {
  const { deploy, owner, fn, outcomeOf } = await behindProxy(withholding((response) => response.destroy()));
  const heard = vi.fn();
  const call = deploy({}, { onPending: heard });
  const card = await owner.next();
  await vi.waitFor(() => expect(heard).toHaveBeenCalled());
  await owner.answer(card);
  await call;
  expect(fn).toHaveBeenCalledOnce();
  expect(await outcomeOf(card)).toBe('succeeded');
});

test('a call that is aborted while its lease is on the way never ran', async () => {
  const stop = new AbortController();
  const { deploy, owner, fn, outcomeOf } = await behindProxy(withholding(() => stop.abort()));
  const call = deploy({}, { signal: stop.signal }).catch((error) => error);
  const card = await owner.next();
  await owner.answer(card);
  expect(await call).toMatchObject({ source: 'turn-ended' });
  expect(fn).not.toHaveBeenCalled();
  expect(await outcomeOf(card)).toBe('never-ran');
});

test('a proxy that passes on only whole answers costs no approval', async () => {
  const { deploy, owner, requests } = await behindProxy(async (answer, response) =>
    response.end(await text(answer).catch(() => '')),
  );
  const heard = vi.fn();
  const call = deploy({}, { onPending: heard });
  const card = await owner.next();
  await vi.waitFor(() => expect(heard).toHaveBeenCalled(), 15_000);
  await owner.answer(card);
  expect(await call).toBe('done');
  expect(requests.slice(0, 2)).toEqual(['POST approvals', 'POST approvals']);
}, 20_000);
