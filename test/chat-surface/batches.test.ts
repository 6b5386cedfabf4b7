import { describe, expect, it } from 'vitest';
import { ANA, BO, CY, DI, GROUP, MINUTE, rulesWith, SECOND, startChat, typedIn } from './kit.ts';

type Chat = Awaited<ReturnType<typeof startChat>>;

async function askMany({ submit, pass }: Chat, count: number, request = {}) {
  const ids = await Promise.all(Array.from({ length: count }, () => submit(request)));
  await pass(2 * SECOND);
  return ids;
}

async function review({ bot, idle }: Chat, who = ANA) {
  await bot.tap(
    who,
    bot.messages.find(({ buttons }) => buttons.includes('Review all')),
    'Review all',
  );
  await idle();
  return bot.messages.at(-1);
}

const statesOf = ({ read }: Chat, ids: string[]) => Promise.all(ids.map(async (id) => (await read(id)).state));

describe.each([
  ['a session', { sessionId: 's' }, 1],
  ['no session', {}, 5],
])('thirty like requests of %s', (_, request, cards) => {
  it('are approved together, each with its own lease and audit row, and no later one with them', async () => {
    const chat = await startChat();
    const { bot } = chat;
    const ids = await askMany(chat, 30, request);
    expect(bot.cards).toHaveLength(cards);
    expect(bot.cards[0].text).toContain('29 more requests wait behind this one');
    const list = await review(chat);
    for (let n = 1; n <= 30; n++) expect(list.text).toMatch(new RegExp(`${n}\\. .*r${n}\\b`));
    const late = await chat.ask(request);
    const restarted = await chat.restart();
    expect((await restarted.bot.tap(ANA, list, 'Approve all')).reply).toBe('All approved.');
    await restarted.idle();
    expect(await statesOf(restarted, [...ids, late])).toEqual([...Array(30).fill('approved'), 'pending']);
    const settled = (await restarted.service.store.auditAfter(0, 1000)).filter(({ event }) => event === 'settled');
    expect(settled).toMatchObject(
      ids.map((approvalId) => ({ approvalId, source: 'answer', actor: `telegram:${ANA}` })),
    );
    await restarted.gate.claim(ids[29], { tool: 'ship', args: { release: 'r30' } });
    expect([list.buttons, list.text]).toEqual([[], expect.stringContaining('30 × Approved by')]);
    expect(bot.messages.filter(({ buttons }) => buttons.length > 0).map(({ text }) => text)).toEqual([
      expect.stringContaining('r31'),
    ]);
  });

  it('are denied together without using up the cap', async () => {
    const chat = await startChat();
    const ids = await askMany(chat, 35, request);
    await chat.bot.tap(ANA, await review(chat), 'Deny all');
    expect(await statesOf(chat, ids)).toEqual(Array(35).fill('denied'));
    expect((await chat.read(await chat.ask(request))).state).toBe('pending');
  });
});

describe('a review', () => {
  it('is not offered while one request cannot be shown whole', async () => {
    const chat = await startChat();
    await askMany(chat, 2, { sessionId: 's' });
    const [long] = await askMany(chat, 1, { sessionId: 's', args: { text: 'word '.repeat(2000) } });
    const [card] = chat.bot.cards;
    expect([card.text.includes('2 more requests'), card.buttons.includes('Review all')]).toEqual([true, false]);
    expect((await chat.bot.tap(ANA, card, 'Review all')).reply).toContain('no longer fit');
    await chat.gate.cancel(long);
    await chat.pass(2 * SECOND);
    expect(card.buttons).toContain('Review all');
  });

  it('names each tool, and lets no value pass for another entry or argument', async () => {
    const chat = await startChat();
    for (let n = 0; n < 6; n++)
      await chat.submit({ tool: n < 5 ? 'ship' : 'wipe', sessionId: 's', args: { to: n ? `t${n}` : 'a • cc: b' } });
    await chat.pass(2 * SECOND);
    const { text } = await review(chat);
    expect(text).toMatch(/^1\. .*ship.* to: "a • cc: b"$/m);
    expect(text).toMatch(/^6\. .*wipe.* to: t5$/m);
  });

  it('never shows a group what only owners are asked, and is answered only by approvers', async () => {
    const chat = await startChat();
    const turn = typedIn(GROUP, BO, ANA);
    const polls = await askMany(chat, 2, { ...turn, tool: 'poll' });
    const [forOwners] = await askMany(chat, 1, { ...turn, args: { text: 'for owners' } });
    expect((await chat.bot.tap(DI, chat.bot.cards[0], 'Review all')).reply).toContain('not allowed');
    const list = await review(chat, BO);
    expect(list.text).not.toContain('for owners');
    expect((await chat.bot.tap(DI, list, 'Approve all')).reply).toContain('not allowed');
    await chat.bot.tap(BO, list, 'Approve all');
    expect(await statesOf(chat, [...polls, forOwners])).toEqual(['approved', 'approved', 'pending']);
  });

  it('gives each request a vote under a quorum', async () => {
    const chat = await startChat({ settings: rulesWith({ quorum: 2 }) });
    const ids = await askMany(chat, 3, { tool: 'deploy', sessionId: 's' });
    const list = await review(chat, BO);
    expect((await chat.bot.tap(BO, list, 'Approve all')).reply).toContain('need more');
    expect((await chat.bot.tap(BO, list, 'Approve all')).reply).toContain('already counted');
    expect(await statesOf(chat, ids)).toEqual(Array(3).fill('pending'));
    await chat.bot.tap(CY, list, 'Approve all');
    expect(await statesOf(chat, ids)).toEqual(Array(3).fill('approved'));
  });

  it('leaves out what was edited or cancelled since, and what a rule now denies', async () => {
    const rule = { tool: 'ship', action: 'ask' as const, editable: ['release'] };
    const chat = await startChat({ settings: { rules: [rule] } });
    const ids = await askMany(chat, 4, { sessionId: 's', acceptsEdits: true });
    const list = await review(chat);
    await (await chat.bot.tap(ANA, chat.bot.cards[0], 'Edit')).submitNote('other');
    await chat.gate.cancel(ids[1]);
    chat.cs.reload({ owners: [`telegram:${ANA}`], rules: [{ args: { release: 'r3' }, action: 'deny' }, rule] });
    expect((await chat.bot.tap(ANA, list, 'Approve all')).reply).toContain('counts for some');
    expect(await statesOf(chat, ids)).toEqual(['pending', 'cancelled', 'denied', 'approved']);
  });

  it('loses its buttons once its requests have expired', async () => {
    const chat = await startChat();
    await askMany(chat, 2);
    const list = await review(chat);
    await chat.pass(6 * MINUTE);
    expect([list.buttons, list.text]).toEqual([[], expect.stringContaining('Expired')]);
  });
});

describe('a burst with no session', () => {
  it('queues with one mention, lets another call pass, and moves up as cards are answered', async () => {
    const chat = await startChat({ settings: rulesWith({ tool: ['deploy', 'rollback'] }) });
    const { bot } = chat;
    const ids = await askMany(chat, 40, { tool: 'deploy' });
    expect(await statesOf(chat, ids)).toEqual(Array(40).fill('pending'));
    await bot.tap(BO, bot.cards[0], 'Approve');
    await chat.idle();
    expect(bot.cards.map(({ pinged }) => pinged.length)).toEqual([2, 0, 0, 0, 0, 0]);
    await chat.ask({ tool: 'rollback' });
    expect(bot.cards.at(-1)).toMatchObject({ text: expect.stringContaining('rollback'), pinged: [BO, CY] });
  });

  it('is refused past a hundred queued requests, and a later request alerts people again', async () => {
    const chat = await startChat({ settings: rulesWith({ wait: '1h' }) });
    const ids = await askMany(chat, 106, { tool: 'deploy' });
    expect(await chat.read(ids[105])).toMatchObject({ source: 'rate-limit', message: expect.stringContaining('100') });
    for (const id of ids.slice(1).reverse()) await chat.gate.cancel(id);
    await chat.pass(2 * MINUTE);
    await chat.ask({ tool: 'deploy' });
    expect(chat.bot.cards.at(-1)?.pinged).toEqual([BO, CY]);
  });
});
