import { Validator } from '@seriousme/openapi-schema-validator';
import { describe, expect, it } from 'vitest';
import { connect } from '../../src/client/index.ts';
import { KEYS } from '../support/service.ts';
import { CALL, startApi } from './support.ts';

describe('the event stream', () => {
  async function take(events, count) {
    const heard = [];
    for await (const event of events) if (heard.push(event) === count) break;
    return heard;
  }
  const brief = (heard) => heard.map(({ event, approval }) => [event.slice(9), approval.id]);

  it('resumes after the last event, with nothing twice, and goes on live', async () => {
    const { url, ask, approved, owner } = await startApi();
    const client = connect({ url, key: KEYS.default });
    const live = await client.events();
    const first = await approved();
    const [created] = await take(live, 1);
    await ask({}, { key: KEYS.other });
    await owner.next();
    const second = await approved();
    const resumed = await client.events({ lastEventId: created.id });
    const { id: third } = await ask();
    expect(brief(await take(resumed, 4))).toEqual([
      ['settled', first],
      ['created', second],
      ['settled', second],
      ['created', third],
    ]);
    expect(brief(await take(await client.events({ lastEventId: '0' }), 1))).toEqual([['created', first]]);
  });

  it('opens with an id, takes one from the future for now, and refuses what is none', async () => {
    const { url, ask } = await startApi();
    const client = connect({ url, key: KEYS.default });
    const { body } = await fetch(`${url}/v1/events`, { headers: { authorization: `Bearer ${KEYS.default}` } });
    expect(await take(body.pipeThrough(new TextDecoderStream()), 1)).toEqual([': open\nid: 0\n\n']);
    const events = await client.events({ lastEventId: '999999' });
    const { id } = await ask();
    expect(brief(await take(events, 1))).toEqual([['created', id]]);
    await expect(client.events({ lastEventId: 'yesterday' })).rejects.toThrow(/Last-Event-ID/);
  });
});

it('has a valid OpenAPI document, in which each operation and body has a name', async () => {
  const document = await (await fetch(`${(await startApi()).url}/openapi.json`)).json();
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(
    validator.resolveRefs().paths['/v1/approvals'].post.requestBody.content['application/json'].schema.required,
  ).toEqual(['tool', 'args']);
  const operations = Object.values(document.paths).flatMap(Object.values);
  expect(new Set(operations.map(({ operationId }) => operationId).filter(Boolean)).size).toBe(operations.length);
  const bodies = operations.flatMap(({ requestBody, responses }) => [requestBody, ...Object.values(responses)]);
  const schemas = bodies.flatMap((body) => body?.content?.['application/json']?.schema ?? []);
  expect(schemas.filter(({ $ref }) => !$ref)).toEqual([]);
  expect(Object.keys(document.components.schemas).filter((name) => !/^[A-Z]\w+$/.test(name))).toEqual([]);
});

describe('null', () => {
  it('counts as absent for an optional field, at any depth and on every route', async () => {
    const { post, owner } = await startApi();
    const call = { tool: 'shell', args: { command: 'make seed', cwd: null } };
    const display = { kind: 'command', command: 'command', cwd: null };
    const ask = {
      ...call,
      callId: 'c',
      display,
      reason: null,
      scope: { user: null },
      parents: [{ id: 'p', title: null }],
    };
    const { status, body } = await post('/v1/approvals', ask);
    expect([status, body.facts.params]).toEqual([201, { cwd: null }]);
    await owner.answer(await owner.next());
    const { claimId } = (await post(`/v1/approvals/${body.id}/claim`, { ...call, estimate: null, claimId: null })).body;
    const others = [
      [`/v1/approvals/${body.id}/release`, { claimId, changed: null }],
      ['/v1/approvals', { ...CALL, origin: { kind: 'autonomous', participants: null } }],
      ['/v1/questions', { question: 'Go?', options: ['a', { label: 'b', description: null }], multiple: null }],
      ['/v1/notices', { text: 'Done', chat: null }],
      ['/v1/sessions', { sessionId: 's', event: 'typed', text: null }],
    ];
    for (const [path, sent] of others) expect((await post(path, sent)).body.error, path).toBeUndefined();
  });

  it.each([
    [{ args: null }, /`args`/],
    [{ tool: null }, /`tool`.*null/],
    [{ resaon: null }, /Unknown field "resaon"/],
    [{ estimate: { usd: null } }, /`estimate.usd`/],
    [{ reason: null, callId: 7 }, /^`callId`[^`]*$/],
  ])('does not excuse %j', async (fields, cause) => {
    const { post } = await startApi();
    expect((await post('/v1/approvals', { ...CALL, ...fields })).body.error.message).toMatch(cause);
  });
});
