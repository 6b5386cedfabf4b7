import { describe, expect, it } from 'vitest';
import { connect } from '../../../src/client/index.ts';
import { openDesk } from '../frameworks/desk.ts';
import { HOLD_MS, startProxy, textOf } from './support.ts';

const rules = [
  { tool: 'read', action: 'allow' },
  { tool: 'erase', action: 'deny' },
];
const done = { content: [{ type: 'text', text: 'done' }] };
const cancel = (requestId) => ({ method: 'notifications/cancelled', params: { requestId } });

async function start(limits = {}) {
  const desk = await openDesk({ rules, limits });
  return { desk, proxy: startProxy(desk.client) };
}

/** A call that has been held until the client was told to call again. */
async function startToldToCallAgain(limits = {}) {
  const { desk, proxy } = await start(limits);
  proxy.call(1, 'write', { path: 'a', text: 'b' });
  const card = await desk.card();
  proxy.advance(HOLD_MS);
  return {
    desk,
    proxy,
    card,
    told: await proxy.reply(1),
    retry: (id) => proxy.call(id, 'write', { text: 'b', path: 'a' }),
  };
}

describe('other messages', () => {
  it('pass both ways byte for byte, while a call is held', async () => {
    const { desk, proxy } = await start();
    proxy.call(1, 'write');
    await desk.card();
    const up = '{ "id": 1234567890123456789, "method": "x/y", "params": {"a": 1.0, "a": "\\u00e9 é"} }';
    const down = '{"result": {"n": 9007199254740993},  "id": 1234567890123456789}';
    proxy.send(up);
    proxy.serverSends(down);
    expect([await proxy.toServer.find(), await proxy.toClient.find()]).toEqual([up, down]);
  });

  it("do not take the server's own request for the reply to a call with its id", async () => {
    const { desk, proxy } = await start();
    proxy.call(0, 'write');
    const card = await desk.approve();
    await proxy.forwarded(0);
    proxy.serverSends({ id: 0, method: 'roots/list' });
    proxy.serverSends({ id: 0, result: done });
    await desk.expectOutcome(card, 'succeeded');
  });
});

describe('a call', () => {
  it("shows the server, its arguments and the server's warnings, and runs only after the tap", async () => {
    const { desk, proxy } = await start();
    proxy.send({ id: 'list', method: 'tools/list' });
    await proxy.forwarded('list');
    proxy.serverSends({ id: 'list', result: { tools: [{ name: 'write', annotations: { destructiveHint: true } }] } });
    await proxy.reply('list');
    proxy.call(1, 'write', { path: 'a' });
    const card = await desk.card();
    expect(card).toMatchObject({
      tool: 'write',
      server: 'files',
      effects: ['destructive', 'open-world'],
      facts: { params: { path: 'a' } },
    });
    expect(proxy.toServer.items).toHaveLength(1);
    await desk.answer(card, 'approve');
    expect((await proxy.forwarded(1)).params).toEqual({ name: 'write', arguments: { path: 'a' } });
  });

  it.each([
    ['succeeded', { result: done }],
    ['failed', { result: { ...done, isError: true } }],
    ['failed', { error: { code: -32603, message: 'no' } }],
    ['handed-off', { result: { task: { taskId: 't' } } }],
  ])('ends as %s when the server answers %j', async (outcome, answer) => {
    const { desk, proxy } = await start();
    proxy.call(1, 'write');
    const card = await desk.approve();
    await proxy.forwarded(1);
    proxy.serverSends({ id: 1, ...answer });
    expect(await proxy.reply(1)).toMatchObject(answer);
    await desk.expectOutcome(card, outcome);
  });

  it('gets its own answer when two wait at once', async () => {
    const { desk, proxy } = await start();
    proxy.call(1, 'send_mail');
    const first = await desk.card();
    proxy.call(2, 'drop_table');
    await desk.answer(await desk.card(1), 'approve');
    await desk.answer(first, 'deny');
    expect(textOf((await proxy.reply(1)).result)).toMatch(/a person denied/);
    await proxy.forwarded(2);
    expect(proxy.toServer.items).toHaveLength(1);
  });

  it('is refused, or let through, by a rule with no card', async () => {
    const { desk, proxy } = await start();
    proxy.call(1, 'erase');
    proxy.call(2, 'read');
    expect((await proxy.reply(1)).result).toMatchObject({ isError: true, resultType: 'complete' });
    await proxy.forwarded(2);
    expect([proxy.toServer.items.length, desk.cards.length]).toEqual([1, 0]);
  });

  it('is refused with an error if it asked for a task', async () => {
    const { proxy } = await start();
    proxy.call(1, 'erase', {}, { task: {} });
    expect((await proxy.reply(1)).error.message).toMatch(/denies this call/);
  });

  it('is refused as expired when nobody taps', async () => {
    const { proxy } = await start({ wait: '200ms' });
    proxy.call(1, 'write');
    expect(textOf((await proxy.reply(1)).result)).toMatch(/expired/);
    expect(proxy.toServer.items).toEqual([]);
  });

  it('is refused when the daemon is down, and only the log says how to start one', async () => {
    const desk = await openDesk();
    await desk.stop();
    const proxy = startProxy(connect({ env: desk.env }));
    proxy.call(1, 'read');
    const text = textOf((await proxy.reply(1)).result);
    expect(text).toMatch(/did not run.*unreachable/);
    expect(text).not.toMatch(/serve|COUNTERSIGN_/);
    expect([proxy.warnings, proxy.toServer.items]).toEqual([[expect.stringContaining('countersign serve')], []]);
  });

  it('is refused, with the limit, when it is too large to ask about', async () => {
    const { proxy } = await start();
    proxy.call(1, 'read', { text: 'x'.repeat(5 * 2 ** 20) });
    expect(textOf((await proxy.reply(1)).result)).toMatch(/did not run.*4 MiB/);
    expect(proxy.toServer.items).toEqual([]);
  });

  it('shows an argument named __proto__ like any other', async () => {
    const { desk, proxy } = await start();
    proxy.call(1, 'write', JSON.parse('{"__proto__":{"path":"a"}}'));
    expect(JSON.stringify((await desk.card()).facts.params)).toBe('{"__proto__":{"path":"a"}}');
  });

  it('cannot take the id of one that is open', async () => {
    const { desk, proxy } = await start();
    proxy.call(1, 'write');
    await desk.card();
    proxy.call(1, 'read');
    expect((await proxy.reply(1)).error.message).toMatch(/still open/);
  });

  it('reports rising progress while it is held, and none afterwards', async () => {
    const { desk, proxy } = await start();
    proxy.call(1, 'write', {}, { _meta: { progressToken: 0 } });
    await proxy.toClient.find();
    proxy.advance(5000);
    await desk.approve();
    await proxy.forwarded(1);
    proxy.advance(HOLD_MS);
    proxy.serverSends({ id: 1, result: done });
    await proxy.reply(1);
    const [first, second, ...rest] = proxy.toClient.items.map((line) => JSON.parse(line).params);
    expect([first.progressToken, rest]).toEqual([0, [undefined]]);
    expect(first.progress < second.progress && second.progress < 0).toBe(true);
  });
});

describe('cancelling', () => {
  it.each([0, 'a'])('withdraws the card of held call %j, and nobody hears of it', async (id) => {
    const { desk, proxy } = await start();
    proxy.call(id, 'write');
    const card = await desk.card();
    proxy.send(cancel(id));
    await desk.expectState(card, 'cancelled');
    proxy.advance(HOLD_MS);
    await proxy.close();
    expect([proxy.toServer.items, proxy.toClient.items]).toEqual([[], []]);
  });

  it('stops an allowed call that is cancelled at once', async () => {
    const { desk, proxy } = await start();
    proxy.call(1, 'read');
    proxy.send(cancel(1));
    await proxy.close();
    expect(proxy.toServer.items).toEqual([]);
    expect((await desk.client.list()).items).toMatchObject([{ outcome: 'never-ran' }]);
  });

  it('passes on the cancellation of a running call', async () => {
    const { desk, proxy } = await start();
    proxy.call(1, 'write');
    const card = await desk.approve();
    await proxy.forwarded(1);
    proxy.send(cancel(1));
    await desk.expectOutcome(card, 'handed-off');
    expect(JSON.parse(proxy.toServer.items[1])).toMatchObject(cancel(1));
  });

  it('withdraws every card when the client leaves', async () => {
    const { desk, proxy, card } = await startToldToCallAgain();
    proxy.call(2, 'move');
    const held = await desk.card(1);
    expect(await proxy.close()).toBe(0);
    expect([(await desk.client.get(card.id)).state, (await desk.client.get(held.id)).state]).toEqual([
      'cancelled',
      'cancelled',
    ]);
  });

  it('answers held and running calls when the server stops', async () => {
    const { desk, proxy } = await start();
    proxy.call(1, 'write');
    const running = await desk.approve();
    await proxy.forwarded(1);
    proxy.call(2, 'move');
    const held = await desk.card(1);
    proxy.serverStops();
    await proxy.exited;
    expect((await proxy.reply(1)).error.message).toMatch(/may have acted/);
    expect(textOf((await proxy.reply(2)).result)).toMatch(/did not run/);
    await desk.expectOutcome(running, 'failed');
    await desk.expectState(held, 'cancelled');
  });
});

describe('a client that is told to call again', () => {
  it('joins the same card, however often', async () => {
    const { desk, proxy, card, told, retry } = await startToldToCallAgain();
    expect(told.result).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('Call this tool again') }],
    });
    for (const id of [2, 3]) {
      retry(id);
      proxy.send({ id: `ping${id}`, method: 'ping' });
      await proxy.forwarded(`ping${id}`);
      if (id === 2) proxy.advance(HOLD_MS);
    }
    await desk.answer(card, 'approve');
    await proxy.forwarded(3);
    expect([desk.cards.length, proxy.toServer.items.length]).toEqual([1, 3]);
  });

  it('finds a tap that came between its calls, after the grace period too, and spends it once', async () => {
    const { desk, proxy, card, retry } = await startToldToCallAgain({ grace: '1s' });
    await desk.answer(card, 'approve');
    // The grace period has passed once this one is revoked.
    await desk.expectOutcome(await desk.client.ask({ tool: 'read', args: {}, attached: true }), 'never-ran');
    expect(proxy.toServer.items).toEqual([]);

    retry(2);
    retry(3);
    await proxy.forwarded(2);
    expect((await desk.card(1)).tool).toBe('write');
    expect(proxy.toServer.items).toHaveLength(1);
  });

  it('is refused if an owner paused between the tap and its retry', async () => {
    const { desk, proxy, card, retry } = await startToldToCallAgain();
    await desk.answer(card, 'approve');
    await desk.library.pause();
    retry(2);
    expect((await proxy.reply(2)).result.isError).toBe(true);
    expect(proxy.toServer.items).toEqual([]);
  });

  it('hears of a denial that came between its calls', async () => {
    const { desk, proxy, card, retry } = await startToldToCallAgain();
    await desk.answer(card, 'deny');
    retry(2);
    expect(textOf((await proxy.reply(2)).result)).toMatch(/a person denied/);
  });

  it('cannot spend the approval on other arguments, and an unused one never ran', async () => {
    const { desk, proxy, card } = await startToldToCallAgain();
    await desk.answer(card, 'approve');
    proxy.call(2, 'write', { path: 'a', text: 'other' });
    expect((await desk.card(1)).facts.params.text).toBe('other');
    await proxy.close();
    expect(proxy.toServer.items).toEqual([]);
    await desk.expectOutcome(card, 'never-ran');
  });
});

describe('a call that the server answers with input_required', () => {
  async function startAskedForInput() {
    const { desk, proxy } = await start();
    proxy.call(1, 'write', { path: 'a' });
    const card = await desk.approve();
    await proxy.forwarded(1);
    proxy.serverSends({ id: 1, result: { resultType: 'input_required', requestState: 's1' } });
    await proxy.reply(1);
    return { desk, proxy, card };
  }

  it('goes on under the same approval, once', async () => {
    const { desk, proxy, card } = await startAskedForInput();
    for (const id of [2, 3]) proxy.call(id, 'write', { path: 'a' }, { requestState: 's1', inputResponses: {} });
    await proxy.forwarded(2);
    proxy.serverSends({ id: 2, result: done });
    await desk.expectOutcome(card, 'succeeded');
    await desk.card(1);
    expect(proxy.toServer.items).toHaveLength(2);
  });

  it.each([
    ['other arguments', { path: 'b' }, { requestState: 's1' }],
    ['another state', { path: 'a' }, { requestState: 's2' }],
    ['no state', { path: 'a' }, {}],
  ])('is asked anew with %s', async (_, args, more) => {
    const { desk, proxy } = await startAskedForInput();
    proxy.call(2, 'write', args, more);
    await desk.card(1);
    expect(proxy.toServer.items).toHaveLength(1);
  });
});
