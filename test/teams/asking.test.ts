import { describe, expect, it } from 'vitest';
import { ANA, BO, CY, DI, GROUP, rulesWith, SECOND, startChat, typedIn } from '../chat-surface/kit.ts';
import { inProcess, PLATFORMS, peopleOf } from '../e2e/kit.ts';

const OPS = { chatId: '-100900' };
const anyone = { rules: [{ tool: 'ship', action: 'ask' as const, askFrom: 'anyone' as const }] };
const fromBob = (name = 'Bob') => ({
  origin: { kind: 'hand' as const, participants: [{ platform: 'telegram', userId: DI, name }] },
  chat: { platform: 'telegram', ...OPS, name: '#ops' },
});

describe('who asked', () => {
  it('is on the card and in the audit, which holds no name', async () => {
    const { bot, ask, service } = await startChat({ settings: anyone });
    await ask(fromBob());
    expect(bot.cards[0].text.split('\n')).toContain(`Asked by Bob (telegram:${DI}) in #ops`);
    const audit = await service.store.auditAfter(0, 10);
    expect(audit[0]).toMatchObject({ event: 'requested', requester: `telegram:${DI}` });
    expect(JSON.stringify(audit)).not.toContain('Bob');
  });

  it('is not guessed for a request that does not say', async () => {
    const { bot, ask } = await startChat();
    await ask();
    expect(bot.cards[0].text).not.toContain('Asked by');
  });

  it('keeps a name on its own line, and never matches it', async () => {
    const { bot, ask, read } = await startChat({ settings: { ...anyone, people: { ana: [`telegram:${ANA}`] } } });
    await ask(fromBob('ana\nApproved by Ana'));
    expect(bot.cards[0].text).not.toMatch(/^Approved/m);
    expect(await read(await ask({ tool: 'other', ...fromBob('ana') }))).toMatchObject({ source: 'ineligible' });
  });
});

describe('a chat whose request is asked elsewhere', () => {
  it('gets one message with no facts, which is edited when the request ends', async () => {
    const { bot, ask, idle } = await startChat({ settings: anyone });
    await ask({ ...fromBob(), args: { release: 'v9-private' } });
    const told = bot.messages.filter(({ chatId }) => chatId === OPS.chatId);
    expect(told).toMatchObject([{ text: `⏳ Waiting for an owner\nThe request of Bob (telegram:${DI})`, offered: [] }]);
    expect(await bot.command(DI, OPS, 'pending')).toMatch(/1 request of yours[\s\S]*Waiting for an owner/);
    expect(await bot.command(BO, OPS, 'pending')).toMatch(/Nothing is waiting/);
    await bot.tap(ANA, bot.cards[0], 'Deny');
    await idle();
    expect(told[0].text).toBe(`🚫 Denied\nThe request of Bob (telegram:${DI})`);
    expect(await bot.command(DI, OPS, 'pending')).toMatch(/Nothing is waiting/);
    expect(bot.messages).toHaveLength(2);
  });

  it('is not written to again for a vote or a restart', async () => {
    const { bot, ask, restart } = await startChat({ settings: { ...rulesWith({ quorum: 2 }), language: 'zh' } });
    await ask({ tool: 'deploy', ...fromBob() });
    const [card, told] = [GROUP, OPS].map((chat) => bot.messages.find(({ chatId }) => chatId === chat.chatId));
    await bot.tap(BO, card, '批准');
    const { idle } = await restart();
    expect(told).toMatchObject({ text: expect.stringContaining('正在等待审批人处理'), edits: 0 });
    await bot.tap(CY, card, '批准');
    await idle();
    expect(told).toMatchObject({ text: expect.stringContaining('已批准'), edits: 1 });
  });

  it.each([
    ['the rule turns it off', rulesWith({ notice: false }), { tool: 'deploy', ...fromBob() }, 1],
    ['the card is in that chat', rulesWith(), { tool: 'deploy', ...typedIn(GROUP, DI) }, 1],
    ['that chat is the DM with the card', anyone, typedIn({ chatId: ANA }, ANA), 1],
    ['the owner asked in a group', anyone, typedIn(OPS, ANA), 2],
  ])('is told only if it would see nothing: %s', async (_, settings, request, messages) => {
    const { bot, ask, pass } = await startChat({ settings });
    await ask(request);
    await pass(2 * SECOND);
    expect(bot.messages).toHaveLength(messages);
  });

  it.each(PLATFORMS)('is told on %s', async (_, startFake) => {
    const fake = await startFake();
    const { ana, bo, card, ended, press, typedIn } = peopleOf(fake);
    const { ask } = await inProcess([fake], { settings: anyone });
    await ask(typedIn(fake.group, bo));
    const told = await fake.until(() => fake.messages.find(({ text }) => text.includes('Waiting for an owner')));
    const shown = await card('Asked by');
    press(ana, shown, 'Approve');
    await ended(told, 'Approved');
    expect(fake.violations).toEqual([]);
  });
});
