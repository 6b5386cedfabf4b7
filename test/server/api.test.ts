import { expect, test } from 'vitest';
import { KEYS, OWNER } from '../support/service.ts';
import { CALL, startApi } from './support.ts';

const asOther = { key: KEYS.other };

test('a call is asked, approved, claimed and finished', async () => {
  const { post, get, owner, clock } = await startApi();
  const request = { tool: 'shell', args: { command: 'npm publish', cwd: '/srv/app', tag: 'next' } };
  const asked = await post('/v1/approvals', {
    ...request,
    display: { kind: 'command', command: 'command', cwd: 'cwd' },
  });
  expect(asked).toMatchObject({
    status: 201,
    body: { state: 'pending', source: null, by: null, message: null, outcome: null, expiresAt: clock.now() + 300_000 },
  });
  expect(asked.body.facts).toEqual({ command: 'npm publish', cwd: '/srv/app', params: { tag: 'next' } });
  const path = `/v1/approvals/${asked.body.id}`;

  const waiting = get(`${path}?wait=60`);
  await owner.answer(await owner.next());
  expect((await waiting).body).toMatchObject({ state: 'approved', source: 'answer', by: OWNER });

  const { claimId } = (await post(`${path}/claim`, request)).body;
  expect((await post(`${path}/renew`, { claimId })).status).toBe(200);
  expect((await post(`${path}/finish`, { claimId, result: 'succeeded' })).body.outcome).toBe('succeeded');
  expect((await post(`${path}/claim`, request)).body.error.code).toBe('lease-inactive');
});

test('asking can wait for the answer, and a denial names nobody', async () => {
  const { post, owner } = await startApi();
  const asking = post('/v1/approvals?wait=60', CALL);
  await owner.answer(await owner.next(), 'deny', { note: 'Use staging.', name: 'Owner' });
  const { status, body } = await asking;
  expect(status).toBe(201);
  expect(body).toMatchObject({
    state: 'denied',
    source: 'answer',
    by: null,
    message: expect.stringContaining('Use staging.'),
  });
  expect(JSON.stringify(body)).not.toMatch(/1001|Owner/);
});

test('a wait ends after its seconds, and after a minute at most', async () => {
  const { post, owner, clock, idle } = await startApi();
  const asking = post('/v1/approvals?wait=600', CALL);
  await owner.next();
  await idle();
  clock.advance(60_000);
  expect((await asking).body.state).toBe('pending');
});

test('the same session, turn and call id give the same approval, or a conflict if the call differs', async () => {
  const { post, owner } = await startApi();
  const request = { ...CALL, sessionId: 's', turnId: 't', callId: 'c' };
  const answers = await Promise.all([1, 2, 3].map(() => post('/v1/approvals', request)));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 201]);
  expect(new Set(answers.map(({ body }) => body.id)).size).toBe(1);
  expect(owner.cards).toHaveLength(1);
  expect(await post('/v1/approvals', { ...request, args: { env: 'dev' } })).toMatchObject({
    status: 409,
    body: { error: { code: 'call-conflict' } },
  });
  expect((await post('/v1/approvals', { ...request, turnId: 'u' })).status).toBe(201);
  expect((await post('/v1/approvals', request, asOther)).status).toBe(201);
});

test('a queued request is pending with no expiry yet', async () => {
  const { ask } = await startApi();
  await ask({ sessionId: 's' });
  const queued = await ask({ sessionId: 's', args: {} });
  expect(queued.state).toBe('pending');
  expect(queued).not.toHaveProperty('expiresAt');
});

test('each refusal of a claim has its code', async () => {
  const { ask, approved, post, owner, clock } = await startApi();
  const claim = async (id, body = CALL) => {
    const { status, body: answer } = await post(`/v1/approvals/${id}/claim`, body);
    return `${status} ${answer.error?.code}`;
  };
  const id = await approved();
  expect(await claim(id, { ...CALL, args: { env: 'dev' } })).toBe('409 fingerprint-mismatch');
  expect(await claim(id, { ...CALL, tool: 'destroy' })).toBe('409 fingerprint-mismatch');
  expect(await claim(id, { ...CALL, estimate: { usd: 1 } })).toBe('409 fingerprint-mismatch');
  const waiting = await ask();
  await owner.next();
  expect(await claim(waiting.id)).toBe('409 not-approved');
  clock.skip(600_000);
  expect(await claim(id)).toBe('409 lease-expired');
});

test("a caller's own claim id makes its retry safe, and a released call can be claimed again", async () => {
  const { approved, post } = await startApi();
  const path = `/v1/approvals/${await approved()}`;
  const claim = async (claimId) => (await post(`${path}/claim`, { ...CALL, claimId })).status;
  expect([await claim('a'), await claim('a'), await claim('b')]).toEqual([200, 200, 409]);
  for (const step of ['release', 'renew']) expect((await post(`${path}/${step}`, { claimId: 'b' })).status).toBe(409);
  expect((await post(`${path}/release`, { claimId: 'a' })).status).toBe(200);
  expect(await claim('b')).toBe(200);
  expect((await post(`${path}/finish`, { claimId: 'a', result: 'succeeded' })).status).toBe(409);
  expect((await post(`${path}/finish`, { claimId: 'b', result: 'failed' })).body.outcome).toBe('failed');
});

test('a call that a rule allows can be asked, claimed and handed off at once', async () => {
  const { ask, owner } = await startApi({ rules: [{ tool: 'deploy', action: 'allow' }] });
  const answer = await ask({ claim: { claimId: 'mine', result: 'handed-off' } });
  expect(answer).toMatchObject({
    state: 'approved',
    source: 'rule',
    by: null,
    outcome: 'handed-off',
    claimed: { claimId: 'mine' },
  });
  expect(owner.cards).toEqual([]);
  expect(await ask({ tool: 'other', claim: { claimId: 'mine' } })).not.toHaveProperty('claimed');
});

test('cancelling and ending a turn need no body', async () => {
  const { ask, post, get } = await startApi();
  const cancelled = { state: 'cancelled', source: 'turn-ended' };
  expect((await post(`/v1/approvals/${(await ask()).id}/cancel`)).body).toMatchObject(cancelled);

  const turnId = 'turn/1 ?é';
  const [first, second] = [await ask({ sessionId: 'a', turnId }), await ask({ sessionId: 'b', turnId })];
  const end = `/v1/turns/${encodeURIComponent(turnId)}/end`;
  expect((await post(end, undefined, asOther)).body).toEqual({ cancelled: 0 });
  expect((await post(`${end}?sessionId=a`)).body).toEqual({ cancelled: 1 });
  expect((await get(`/v1/approvals/${first.id}`)).body).toMatchObject(cancelled);
  expect((await get(`/v1/approvals/${second.id}`)).body.state).toBe('pending');
});

test('the list is paged newest first, and filtered by state and session', async () => {
  const { ask, get } = await startApi({ rules: [{ tool: 'read', action: 'allow' }] });
  const ids = [];
  for (let n = 0; n < 120; n++)
    ids.unshift((await ask({ tool: n % 40 ? 'read' : 'write', args: { n }, sessionId: `s${n % 2}` })).id);
  const all = async (query) => {
    const found = [];
    for (let cursor = ''; cursor !== null; ) {
      const { body } = await get(`/v1/approvals?${query}&cursor=${cursor}`);
      found.push(...body.items.map(({ id }) => id));
      cursor = body.nextCursor;
    }
    return found;
  };
  expect(await all('state=&sessionId=')).toEqual(ids);
  expect(await all('state=pending')).toEqual([ids[39], ids[79], ids[119]]);
  expect(await all('sessionId=s1')).toEqual(ids.filter((_, n) => n % 2 === 0));
  expect(await all('sessionId=s1&state=pending')).toEqual([]);
  const alone = await ask();
  expect(await all(`sessionId=${alone.sessionId}`)).toEqual([alone.id]);
});

test("another agent's id answers exactly as one never issued", async () => {
  const { approved, get, post } = await startApi();
  const id = await approved({ sessionId: 's' });
  const steps = {
    cancel: {},
    claim: CALL,
    renew: { claimId: 'x' },
    release: { claimId: 'x' },
    finish: { claimId: 'x', result: 'failed' },
  };
  const attempts = (target) =>
    Promise.all([
      get(`/v1/approvals/${target}`, asOther),
      ...Object.entries(steps).map(([step, body]) => post(`/v1/approvals/${target}/${step}`, body, asOther)),
    ]);
  const answers = await attempts(id);
  expect(answers.map(({ status }) => status)).toEqual([404, 404, 404, 404, 404, 404]);
  expect(await attempts('never%00issued')).toEqual(answers);
  for (const query of ['', 'sessionId=s', `sessionId=${id}`])
    expect((await get(`/v1/approvals?${query}`, asOther)).body.items).toEqual([]);
  expect((await get(`/v1/approvals?cursor=${id}`, asOther)).status).toBe(400);
  expect((await post(`/v1/approvals/${id}/claim`, CALL)).status).toBe(200);
});

test("the event stream carries the two events, for the key's own approvals only", async () => {
  const { url, ask, approved, owner } = await startApi();
  const response = await fetch(`${url}/v1/events`, { headers: { authorization: `Bearer ${KEYS.default}` } });
  expect(response.headers.get('content-type')).toBe('text/event-stream');
  await ask({}, asOther);
  await owner.next();
  const id = await approved();
  let text = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (/settled\ndata: .*\n/.test(text)) break;
  }
  const events = [...text.matchAll(/event: (.*)\ndata: (.*)\n/g)].map(([, name, data]) => [name, JSON.parse(data)]);
  expect(events).toMatchObject([
    ['approval:created', { id, state: 'pending' }],
    ['approval:settled', { id, state: 'approved' }],
  ]);
});

test('health, readiness and the OpenAPI document need no key', async () => {
  const { url, service } = await startApi();
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  expect(await (await fetch(`${url}/readyz`)).json()).toEqual({ ready: true, store: { open: true }, bots: [] });
  const { paths, components } = await (await fetch(`${url}/openapi.json`)).json();
  const { schema } = paths['/v1/approvals'].post.requestBody.content['application/json'];
  expect(schema).toEqual({ $ref: '#/components/schemas/AskRequest' });
  expect(components.schemas.AskRequest).toMatchObject({
    required: ['tool', 'args'],
    additionalProperties: false,
    properties: { args: { $ref: '#/components/schemas/JsonObject' } },
  });
  expect(paths['/v1/approvals'].get.parameters.map(({ name }) => name)).toEqual(['state', 'sessionId', 'cursor']);
  expect(Object.keys(paths)).toContain('/v1/approvals/{id}/claim');

  await service.close();
  expect((await fetch(`${url}/readyz`)).status).toBe(503);
});

test('no route lets a key answer, or choose the rule or the approvers', async () => {
  const { ask, post, get } = await startApi();
  const { id } = await ask();
  for (const step of ['approve', 'respond', 'answer'])
    expect((await post(`/v1/approvals/${id}/${step}`, {})).status).toBe(404);
  for (const field of ['rule', 'approvers', 'ownerOnly', 'agent', 'state', 'awaited']) {
    expect((await post('/v1/approvals', { ...CALL, [field]: 'x' })).body.error.message).toContain(
      `Unknown field "${field}"`,
    );
  }
  expect((await post('/v1/approvals', { ...CALL, scope: { tenant: 'theirs' } })).status).toBe(400);
  expect((await get(`/v1/approvals/${id}`)).body.state).toBe('pending');
});
