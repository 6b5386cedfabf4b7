import { describe, expect, it, onTestFinished } from 'vitest';
import { connect } from '../../src/client/index.ts';
import { ANA, startChat } from '../chat-surface/kit.ts';
import { KEYS } from '../support/service.ts';
import { startApi } from './support.ts';

describe('questions over HTTP', () => {
  it.each([
    ['/v1/questions', {}, '`question`: is missing'],
    ['/v1/questions', { question: ' ' }, '`question`: must not be empty'],
    [
      '/v1/questions',
      { question: 'q', options: Array.from({ length: 50 }, (_, i) => `${i}`) },
      '`options`: must be at most 10',
    ],
    ['/v1/questions', { question: 'q', options: ['a', { label: 'a ' }] }, 'the same label twice'],
    ['/v1/questions', { question: 'q', options: [''] }, '`options.0`: must not be empty'],
    ['/v1/questions', { question: 'q', options: [1] }, '`options.0`: must be a text, or { label, description }'],
    ['/v1/questions', { question: 'q', options: 'a' }, '`options`: must be a list'],
    ['/v1/questions', { question: 'q', choices: [] }, 'Unknown field "choices"'],
    ['/v1/notices', { text: 'x'.repeat(70_000) }, '`text`: must be at most 65,536'],
  ])('names what is wrong with %s %#', async (path, body, message) => {
    const { post } = await startApi();
    expect(await post(path, body)).toMatchObject({
      status: 400,
      body: { error: { message: expect.stringContaining(message) } },
    });
  });

  it('joins a repeated callId, refuses another question under it, and hides it from other agents', async () => {
    const { post, get } = await startApi();
    const { status, body } = await post('/v1/questions', { question: 'q', callId: 'c' });
    expect(status).toBe(201);
    // The one surface here cannot show questions.
    expect(body).toMatchObject({ state: 'expired', source: 'absent', answer: null });
    expect(await post('/v1/questions', { question: 'q', callId: 'c' })).toEqual({ status: 200, body });
    expect((await post('/v1/questions', { question: 'r', callId: 'c' })).status).toBe(409);
    expect((await get(`/v1/questions/${body.id}`, { key: KEYS.other })).status).toBe(404);
    expect((await get(`/v1/approvals/${body.id}`)).status).toBe(404);
  });

  it('lets the client ask, notify and abort', async () => {
    const { listen, bot } = await startChat();
    const client = connect({ url: await listen(), key: KEYS.default });
    onTestFinished(() => client.close());
    const asking = client.ask('Which?', { options: [{ label: 'eu', description: 'Frankfurt' }] });
    await bot.tap(ANA, await bot.until(() => bot.messages[0]), 'eu');
    expect((await asking).answer).toEqual({ choices: ['eu'], text: null });
    expect((await client.notify('Done')).state).toBe('delivered');

    const abort = new AbortController();
    const aborted = client.ask('Still?', { signal: abort.signal });
    const card = await bot.until(() => bot.messages[2]);
    abort.abort(new Error('enough'));
    await expect(aborted).rejects.toThrow('enough');
    await bot.until(() => card.buttons.length === 0);
  });
});
