import { describe, expect, it } from 'vitest';
import { replyRef } from '../../src/chat-surface/adapter.ts';
import { heardBy } from '../support/events.ts';
import { ANA, BO, CY, DM, GROUP, MINUTE, person, startChat, typedIn } from './kit.ts';

const TOKEN = `ghp_${'x7Kq2Mz9Lw4B'.repeat(3)}`;

function withQuestions(chat) {
  const { gate, idle, bot } = chat;
  async function put(request) {
    const { view } = await gate.questions.put(request);
    await idle();
    return view.id;
  }
  const reply = (userId, shown, text) =>
    bot.events.note({ user: { userId }, ref: replyRef(shown), text, answer: async () => {} });
  return { ...chat, put, reply, view: (id) => gate.questions.get(id) };
}

const start = async (settings = {}) => withQuestions(await startChat({ settings }));

describe('a question', () => {
  it('is no approval to any route, list, event, lease or surface', async () => {
    const { put, view, gate, cs, bot, attend, ask, service } = await start();
    const desk = await attend();
    const events = await heardBy(gate);
    const id = await put({ question: 'Go?', options: ['Approve'], sessionId: 's', callId: 'c' });
    const [card] = bot.messages;
    const { contentHash } = (await service.store.approval(id)).ask;
    expect(await desk.answer({ id, contentHash })).toMatchObject({ refusal: 'not-found' });
    await bot.tap(ANA, card, '', { data: card.offered[0].data.replace(/^o/, 'a') });
    expect((await view(id)).state).toBe('pending');
    expect([await cs.approvals.list(), (await gate.list({})).items]).toEqual([[], []]);

    await bot.tap(ANA, card, 'Approve');
    for (const step of [gate.get(id), gate.cancel(id), gate.claim(id, { tool: 'question', args: {} })]) {
      await expect(step).rejects.toMatchObject({ code: 'not-found' });
    }
    expect([await cs.leases.gate(id), await cs.leases.ofApproval(id)]).toEqual([undefined, undefined]);
    expect([events, desk.cards, (await gate.list({ sessionId: 's' })).items]).toEqual([[], [], []]);
    expect(await bot.command(ANA, DM, 'history')).not.toContain('question');
    const audit = await service.store.auditAfter(0, 10);
    expect(audit.at(-1)).toMatchObject({ kind: 'question', state: 'answered', actor: `telegram:${ANA}` });

    const approval = await ask({ sessionId: 's', callId: 'c' });
    await expect(view(approval)).rejects.toMatchObject({ code: 'not-found' });
    const [{ offered }] = bot.cards;
    await bot.tap(ANA, bot.cards[0], '', { data: `${offered[0].data.replace(/^a/, 'o')}:0` });
    expect((await gate.get(approval)).state).toBe('pending');
  });

  it('is judged by no rule, and goes to the owners when nobody typed', async () => {
    const { put, bot } = await start({ rules: [{ tool: '*', action: 'allow' }] });
    await put({ question: 'Go?', origin: { kind: 'autonomous', participants: [person(BO)] } });
    expect(bot.messages).toMatchObject([{ where: DM, buttons: ['✏️ Other'] }]);
  });

  it('takes a reply only from someone who was asked, across a restart, masked', async () => {
    const first = await start();
    const id = await first.put({ question: `Use ${TOKEN}?`, ...typedIn(GROUP, BO) });
    const { reply, view, bot, idle } = withQuestions(await first.restart());
    expect(await reply(CY, bot.messages[0], 'no')).toBe(false);
    expect(await reply(BO, bot.messages[0], `yes, ${TOKEN}`)).toBe(true);
    await idle();
    expect(await view(id)).toMatchObject({ state: 'answered', by: person(BO) });
    expect(JSON.stringify([await view(id), bot.messages])).not.toContain(TOKEN);
    expect(bot.messages).toHaveLength(1);
  });

  it('counts a repeated tick once, and takes it back from the ticked button', async () => {
    const { put, view, bot, idle } = await start();
    const id = await put({ question: 'Which?', options: ['a', 'b'], multiple: true });
    const [card] = bot.messages;
    for (const label of ['1. a', '1. a', '2. b']) await bot.tap(ANA, card, label);
    await idle();
    await bot.tap(ANA, card, '🔹 2. b');
    await bot.tap(ANA, card, 'Done');
    expect((await view(id)).answer).toEqual({ choices: ['a'], text: null });
  });

  it('queues behind its session’s questions, holds up no approval or notice, and ends with its turn', async () => {
    const { put, view, ask, bot, gate } = await start();
    const session = { sessionId: 's', turnId: 't' };
    const ids = [await put({ question: 'One?', ...session }), await put({ question: 'Two?', ...session })];
    await put({ text: 'Meanwhile', reply: true, ...session });
    await ask(session);
    expect(bot.messages.map(({ text }) => /One|Two|Meanwhile|ship/.exec(text)[0])).toEqual([
      'One',
      'Meanwhile',
      'ship',
    ]);
    expect(await gate.endTurn('t', 's')).toBe(4);
    for (const id of ids) expect((await view(id)).state).toBe('cancelled');
  });

  it('expires with no answer, and counts toward the cap, apart from notices', async () => {
    const { put, view, ask, read, pass, bot } = await start({ limits: { cards: 1 } });
    await put({ text: 'Hello', sessionId: 's' });
    const id = await put({ question: 'Go?', sessionId: 's' });
    await pass(5 * MINUTE);
    expect(await view(id)).toMatchObject({ state: 'expired', message: expect.stringMatching(/^No answer/) });
    expect(bot.messages[1]).toMatchObject({ text: expect.stringContaining('No answer'), buttons: [] });
    expect((await read(await ask({ sessionId: 's' }))).source).toBe('rate-limit');
    expect(await view(await put({ text: 'Again', sessionId: 's' }))).toMatchObject({ source: 'rate-limit' });
  });

  it('says so when it was answered at the terminal, and keeps an answer that came first', async () => {
    const { put, gate, bot, idle } = await start();
    const [early, late] = [await put({ question: 'One?' }), await put({ question: 'Two?', options: ['x'] })];
    await bot.tap(ANA, bot.messages[1], 'x');
    expect((await gate.questions.cancel(early, 'terminal')).state).toBe('cancelled');
    expect((await gate.questions.cancel(late, 'terminal')).state).toBe('answered');
    await idle();
    expect(bot.messages[0]).toMatchObject({ text: expect.stringContaining('Answered at the terminal'), buttons: [] });
  });

  it('loses its words and its answer to the keep limit', async () => {
    const { put, reply, bot, pass, service } = await start({ limits: { keep: '1h', keepAudit: '1d' } });
    const id = await put({ question: 'Private?', options: ['Privately'] });
    await reply(ANA, bot.messages[0], 'Private too');
    await pass(180 * MINUTE);
    expect(JSON.stringify(await service.store.approval(id))).not.toContain('Private');
  });
});

describe('a notice', () => {
  it('reaches an owner whose chat works only later', async () => {
    const { put, view, bot, pass } = await start({ owners: [`telegram:${ANA}`, `telegram:${BO}`] });
    bot.failNext('send', 'passing');
    const id = await put({ text: 'Done' });
    expect((await view(id)).state).toBe('delivered');
    await pass(5000);
    expect(bot.messages).toHaveLength(2);
  });

  it('says why it was not delivered', async () => {
    const { put, view, bot, pass } = await start();
    bot.failNext('send', 'lasting');
    const id = await put({ text: 'Done' });
    await pass(MINUTE);
    expect(await view(id)).toMatchObject({
      state: 'expired',
      message: expect.stringMatching(/^Not delivered: it could/),
    });
  });
});

it('lets a denier’s note lead', async () => {
  const { ask, read, bot } = await start();
  const id = await ask();
  await (await bot.tap(ANA, bot.cards[0], 'Deny with reason')).submitNote('Use staging.');
  const { message } = await read(id);
  expect(message).toMatch(/Do not repeat this call\. You may follow their note\. Their note: Use staging\.$/);
  expect(message).not.toContain('another way');
});
