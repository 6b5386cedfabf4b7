import { describe, expect, it, vi } from 'vitest';
import { MemoryAdapter } from '../support/memory-adapter.ts';
import { ANA, BO, CY, DI, GROUP, MINUTE, person, rulesWith, SECOND, startChat, TOPIC, typedIn } from './kit.ts';

describe('a tap', () => {
  it('counts once, and a later one is told what stands', async () => {
    const { bot, ask, read } = await startChat();
    const id = await ask();
    const taps = await Promise.all(['Deny', 'Approve'].map((label) => bot.tap(ANA, bot.cards[0], label)));
    expect(taps).toMatchObject([
      { reply: 'Denied.', toastOnly: true },
      { reply: 'This request was already denied.', toastOnly: false },
    ]);
    expect((await read(id)).state).toBe('denied');
  });

  it('counts from an approver who never spoke, and from nobody else', async () => {
    const { bot, ask, idle, read } = await startChat();
    const id = await ask({ tool: 'deploy' });
    for (const label of ['Approve', 'Deny', 'Deny with reason']) {
      expect(await bot.tap(DI, bot.cards[0], label)).toEqual({
        reply: expect.stringContaining('not allowed'),
        toastOnly: false,
        deferred: false,
      });
    }
    await idle();
    expect(bot.messages).toMatchObject([{ edits: 0 }]);
    await bot.tap(CY, bot.cards[0], 'Approve');
    expect((await read(id)).by).toEqual(person(CY));
  });

  it.each([
    ['another chat', { chatId: '-100300' }],
    ['another topic', { ...TOPIC, threadId: '43' }],
    ['a topic whose id is the chat’s', { chatId: '-100300', threadId: TOPIC.chatId }],
    ['a DM', { userId: BO }],
  ])('does not count from %s', async (_, where) => {
    const { bot, ask, read } = await startChat();
    const id = await ask({ tool: 'poll', ...typedIn(TOPIC, BO) });
    expect((await bot.tap(BO, bot.cards[0], 'Approve', { in: where })).reply).toContain('no such request');
    expect((await read(id)).state).toBe('pending');
  });

  it('does not count on an owner’s card from a group, or from another owner’s DM', async () => {
    const { bot, ask, read } = await startChat({ settings: { owners: [`telegram:${ANA}`, `telegram:${BO}`] } });
    const id = await ask();
    await bot.tap(ANA, bot.cards[0], 'Approve', { in: GROUP });
    await bot.tap(BO, bot.cards[0], 'Approve', { in: { userId: BO } });
    expect((await read(id)).state).toBe('pending');
  });

  it('counts in a thread that the rule names by its own id, where the platform has such ids', async () => {
    const adapters = [Object.assign(new MemoryAdapter(), { threadsAreChats: true })];
    const { bot, ask, read } = await startChat({ adapters });
    const thread = { chatId: '-1', threadId: GROUP.chatId };
    const id = await ask({ tool: 'deploy' });
    expect(await bot.command(BO, thread, 'pending')).toContain('1 request');
    await bot.tap(BO, bot.cards[0], 'Approve', { in: thread });
    expect((await read(id)).state).toBe('approved');
  });

  it.each([
    [true, 'approved'],
    [false, 'pending'],
  ])(
    'from a thread reported without its parent, with threadsAreChats %s, leaves it %s',
    async (threadsAreChats, state) => {
      const { bot, ask, read } = await startChat({
        adapters: [Object.assign(new MemoryAdapter(), { threadsAreChats })],
      });
      const id = await ask({ tool: 'poll', ...typedIn(TOPIC, BO) });
      await bot.tap(BO, bot.cards[0], 'Approve', { in: { chatId: TOPIC.threadId } });
      expect((await read(id)).state).toBe(state);
    },
  );

  it('is answered, and changes nothing, with data that no button of the card had', async () => {
    const { bot, ask, read } = await startChat();
    const id = await ask({ tool: 'deploy' });
    const token = bot.cards[0].offered[0].data.slice(2);
    for (const data of ['', 'a:', `a:${id}`, `x:${token}`, `g:${token}`, 'revoke:1']) {
      expect((await bot.tap(BO, bot.cards[0], '', { data })).toastOnly).toBe(false);
    }
    expect((await read(id)).state).toBe('pending');
  });

  it('is a vote under a quorum, which outlives a restart', async () => {
    const first = await startChat({ settings: rulesWith({ quorum: 2 }) });
    const { bot } = first;
    const id = await first.ask({ tool: 'deploy' });
    expect((await bot.tap(BO, bot.cards[0], 'Approve')).reply).toContain('More are needed');
    const { read } = await first.restart();
    expect((await bot.tap(BO, bot.cards[0], 'Approve')).reply).toContain('already counted');
    expect((await bot.tap(CY, bot.cards[0], 'Approve')).reply).toBe('Approved.');
    expect((await read(id)).by).toEqual(person(CY));
  });

  it('follows a reload, on a card that is already open', async () => {
    const { bot, cs, ask } = await startChat();
    await ask({ tool: 'deploy' });
    cs.reload({ owners: [`telegram:${ANA}`], ...rulesWith({ approvers: [`telegram:${CY}`] }) });
    expect((await bot.tap(BO, bot.cards[0], 'Approve')).reply).toContain('not allowed');
  });
});

describe('a store that is slow or failing', () => {
  it('has taps and commands deferred in time, and answered once they are stored', async () => {
    const { bot, clock, ask, writes, write } = await startChat();
    await ask();
    let resume = () => {};
    const stuck = new Promise<void>((resolve) => {
      resume = resolve;
    });
    writes.mockImplementation((work) => stuck.then(() => write(work)));
    const onDefer = vi.fn();
    const answers = [bot.tap(ANA, bot.cards[0], 'Approve', { onDefer }), bot.command(BO, GROUP, 'away', '', onDefer)];
    clock.advance(2 * SECOND);
    expect(onDefer).toHaveBeenCalledTimes(2);
    resume();
    expect(await Promise.all(answers)).toMatchObject([{ reply: 'Approved.' }, expect.stringContaining('away')]);
  });

  it('has the person told to try again, and no card says Approved', async () => {
    const { bot, ask, idle, writes } = await startChat();
    await ask();
    writes.mockRejectedValue(new Error('The disk is full'));
    expect(await bot.tap(ANA, bot.cards[0], 'Approve')).toMatchObject({
      reply: expect.stringContaining('Try again'),
      toastOnly: false,
    });
    expect(await bot.command(ANA, GROUP, 'away')).toContain('Try again');
    await idle();
    expect(bot.cards[0].edits).toBe(0);
    writes.mockReset();
    expect((await bot.tap(ANA, bot.cards[0], 'Approve')).reply).toBe('Approved.');
  });
});

describe('Deny with reason', () => {
  async function denied(request = {}) {
    const chat = await startChat();
    const id = await chat.ask({ tool: 'deploy', ...request });
    const told = vi.fn();
    void chat.gate.get(id, { waitMs: 10 * MINUTE }).then(({ message }) => told(message));
    const { submitNote } = await chat.bot.tap(BO, chat.bot.cards[0], 'Deny with reason');
    await chat.idle();
    if (!submitNote) throw new Error('Nobody was asked for a note');
    return { ...chat, told, submitNote };
  }

  it('denies at once, holds the asker’s reply, and hands on the whole note', async () => {
    const { bot, told, submitNote, idle } = await denied();
    expect([bot.cards[0].buttons, told.mock.calls]).toEqual([[], []]);
    const note = `Use staging.\n${'And test it. '.repeat(200)}Thanks.`;
    expect(await submitNote(note)).toContain('will get your reason');
    await idle();
    expect(told).toHaveBeenCalledWith(expect.stringContaining(note));
    expect(bot.cards[0].text).toContain('Use staging.');
  });

  it.each([
    ['60 s', {}, MINUTE],
    ['the asker’s maxWait', { maxWait: '20s' }, 20 * SECOND],
  ])('holds it for no longer than %s, and tells a late note so', async (_, request, holdMs) => {
    const { told, submitNote, pass } = await denied(request);
    await pass(holdMs - 1);
    expect(told).not.toHaveBeenCalled();
    await pass(1);
    expect(told).toHaveBeenCalledWith(expect.not.stringContaining('note'));
    expect(await submitNote('Wait')).toContain('Too late');
  });

  it('takes the note from the denier alone', async () => {
    const { told, submitNote, idle } = await denied();
    expect(await submitNote('Do it anyway', CY)).toBeUndefined();
    await idle();
    expect(told).not.toHaveBeenCalled();
  });

  it('takes the note after a restart, and on a second try if the store failed', async () => {
    const { submitNote, restart } = await denied();
    const { writes } = await restart();
    writes.mockRejectedValueOnce(new Error('The disk is full'));
    expect(await submitNote('No')).toContain('Try again');
    expect(await submitNote('No')).toContain('will get your reason');
  });

  it('does not hold the asker when the denier cannot be asked', async () => {
    const { bot, gate, ask } = await startChat();
    const id = await ask();
    const { events } = bot;
    const promptText = () => Promise.reject(new Error('The modal came too late'));
    if (events) bot.events = { ...events, tap: (tap) => events.tap({ ...tap, promptText }) };
    await bot.tap(ANA, bot.cards[0], 'Deny with reason');
    expect((await gate.get(id, { waitMs: MINUTE })).state).toBe('denied');
  });
});
