// Where edits, batches, budgets, groups and escalation meet.

import { describe, expect, it } from 'vitest';
import { ANA, BO, CY, DI, GROUP, MINUTE, person, rulesWith, SECOND, startChat } from '../chat-surface/kit.ts';
import { withOwner } from '../core/kit.ts';
import { MemoryAdapter } from '../support/memory-adapter.ts';

const TOKEN = `ghp_${'x7Kq2Mz9Lw4B'.repeat(3)}`;
const OTHER_GROUP = { chatId: '-100300' };
const line = (command: string) => ({
  tool: 'shell',
  args: { command },
  display: { kind: 'command', command: 'command' },
});

describe('an edit', () => {
  const rules = [
    { args: { to: 'press' }, action: 'allow', budget: { max: 1, per: '1d' } },
    {
      args: { to: 'press' },
      action: 'ask',
      approvers: [`telegram:${BO}`],
      chat: 'telegram:-100200',
      askFrom: 'anyone',
    },
    { tool: 'mail', action: 'ask', editable: ['to', 'cc?'] },
  ];

  it.each([
    ['at once', {}],
    ['at the claim', { key: TOKEN }],
  ])('into a rule with a budget is held to the rule behind it, %s', async (_, rest) => {
    const { ask, owner, gate } = await withOwner({ rules });
    await ask({ tool: 'mail', args: { to: 'press' } });
    const { id, contentHash } = await ask({ tool: 'mail', args: { to: 'ana', ...rest }, acceptsEdits: true });
    await owner.attendance.edit({ approvalId: id, contentHash, argument: 'to', value: 'press' });
    await owner.answer(await gate.get(id));
    await expect(gate.claim(id, { tool: 'mail', args: { to: 'press', ...rest } })).rejects.toThrow();
  });

  it.each([
    [{ to: 'a' }, { to: 'a' }],
    [{ to: 'a', cc: null }, { to: 'a' }],
    [
      { to: 'a', cc: 'b' },
      { to: 'a', cc: 'b' },
    ],
  ])('is offered for an optional argument only if the call has it: %j', async (args, editable) => {
    const { ask, owner } = await withOwner({ rules });
    await ask({ tool: 'mail', args, acceptsEdits: true });
    expect(owner.cards[0].editable).toEqual(editable);
  });

  it('is not offered beside a prompt at the keyboard, which shows the call as it was asked', async () => {
    const { ask, owner } = await withOwner({ rules });
    await ask({ tool: 'mail', args: { to: 'a' }, acceptsEdits: true, keyboard: true });
    expect(owner.cards[0].editable).toBeUndefined();
  });
});

it('a masked call that queued past its budget is held to the rule behind that, however it is claimed', async () => {
  const allow = { tool: 'deploy', action: 'allow', budget: { max: 1, per: '1d' } };
  const { ask, owner, reload, gate } = await withOwner({ rules: [allow] });
  const call = { tool: 'deploy', args: { env: 'prod', key: TOKEN }, sessionId: 's', callId: 'c' };
  await ask();
  await ask({ sessionId: 's' });
  const { id: approvalId, contentHash } = await ask(call);
  const theirs = { approvers: [`telegram:${BO}`], chat: 'telegram:-100200', askFrom: 'anyone' };
  reload({ rules: [allow, { args: { env: 'prod' }, action: 'ask', ...theirs }] });
  const listed = [{ approvalId, contentHash }];
  expect(await owner.attendance.respondAll({ listed, decision: 'approve' })).toEqual([{ ok: true }]);
  expect(await ask({ ...call, claim: { claimId: 'k' } })).not.toHaveProperty('claimed');
  await expect(gate.claim(approvalId, call)).rejects.toThrow();
});

describe("a chat's admins", () => {
  const admins = { action: 'ask', approvers: ['mods'], askFrom: 'unattended' };
  const inChat = ({ chatId }) => ({ ...admins, chat: `telegram:${chatId}` });
  function start(settings: object) {
    const bot = Object.assign(new MemoryAdapter(), { isMember: async (userId: string) => userId === CY });
    return startChat({ adapters: [bot], settings: { roles: { mods: ['telegram:admins'] }, ...settings } });
  }

  it.each([
    [OTHER_GROUP, 'denied'],
    [GROUP, 'pending'],
  ])('approve no part of a line that is for the admins of another chat', async (chat, state) => {
    const rules = [
      { command: 'make deploy', ...inChat(GROUP) },
      { command: 'dropdb', ...inChat(chat) },
    ];
    const { ask, read } = await start({ rules });
    expect((await read(await ask(line('make deploy && dropdb production')))).state).toBe(state);
  });

  it('no longer answer once their rule has moved to another chat', async () => {
    const { ask, bot, cs } = await start({ rules: [{ name: 'ship', tool: 'ship', ...inChat(GROUP) }] });
    await ask();
    const rules = [{ name: 'ship', tool: 'ship', ...inChat(OTHER_GROUP) }];
    cs.reload({ owners: [`telegram:${ANA}`], roles: { mods: ['telegram:admins'] }, rules });
    expect((await bot.tap(CY, bot.cards[0], 'Approve')).reply).toContain('not allowed');
  });

  it.each([{ by: `telegram:${BO}` }, { unattended: true }])('are not chosen by a key with %j', async (key) => {
    const rules = [
      { tool: 'ship', ...admins },
      { tool: 'deploy', ...inChat(GROUP) },
    ];
    const { service } = await start({ rules, agents: { laptop: { keyEnv: 'KEY', ...key } } });
    const gate = service.gate({ agent: 'laptop', tenant: 'default' });
    const ask = async (tool: string) =>
      (await gate.ask({ tool, args: {}, chat: { platform: 'telegram', ...OTHER_GROUP } })).asked;
    expect([await ask('ship'), await ask('deploy')]).toMatchObject([{ source: 'ineligible' }, { state: 'pending' }]);
  });
});

describe("a key's person", () => {
  const settings = { agents: { laptop: { keyEnv: 'KEY', by: `telegram:${BO}` } }, turnNotices: '1m' };
  const origin = { kind: 'hand', participants: [person(ANA)] };

  it('gets its questions, and hears of its sessions, whatever origin it sends', async () => {
    const { service, bot, idle, pass } = await startChat({ settings });
    const gate = service.gate({ agent: 'laptop', tenant: 'default' });
    const { view } = await gate.questions.put({ question: 'Which region?', options: ['eu'], origin });
    await idle();
    await bot.tap(BO, bot.messages[0], 'eu');
    expect((await gate.questions.get(view.id)).state).toBe('answered');
    await gate.reportSession({ sessionId: 's', event: 'finished', text: 'Done', attended: true, origin });
    await pass(2 * MINUTE);
    expect(bot.messages.map(({ where }) => where)).toEqual([{ userId: BO }, { userId: BO }]);
  });
});

describe('a list', () => {
  async function start() {
    const chat = await startChat();
    const ids = [];
    for (const _ of [1, 2, 3]) ids.push(await chat.ask({ sessionId: 's' }));
    await chat.pass(2 * SECOND);
    await chat.bot.tap(ANA, chat.bot.cards[0], 'Review all');
    await chat.idle();
    return { ...chat, ids, list: chat.bot.messages.at(-1) };
  }

  it('says how each call ended, whichever ends last', async () => {
    const { bot, list, ids, gate, pass } = await start();
    await bot.tap(ANA, list, 'Approve all');
    for (const at of [2, 0, 1]) {
      const { claimId } = await gate.claim(ids[at], { tool: 'ship', args: { release: `r${at + 1}` } });
      await gate.finish(ids[at], claimId, at === 1 ? 'failed' : 'succeeded');
      await pass(SECOND);
    }
    expect(list.text).toMatch(/2\. \[Approved · failed\].*r2/);
    expect(list.text).toMatch(/2 × Approved by .* · succeeded\n1 × Approved by .* · failed/);
  });

  it('keeps its buttons while any of its requests waits, and no longer', async () => {
    const { bot, list, ids, gate, pass } = await start();
    await gate.cancel(ids[2]);
    await bot.tap(ANA, bot.cards[0], 'Deny');
    await pass(SECOND);
    expect([list.buttons.length, list.text]).toEqual([2, expect.stringContaining('1. [Denied]')]);
    await bot.tap(ANA, bot.cards[1], 'Approve');
    await pass(SECOND);
    expect([list.buttons, list.text]).toEqual([[], expect.not.stringContaining('Still waiting')]);
  });
});

describe("another program's request", () => {
  const library = { agent: 'default', tenant: 'default' };

  it('escalates to the people whom its own rule names, and not to ours', async () => {
    const escalate = [{ after: '15m', to: ['oncall'] }];
    const withOncall = (userId: string) => ({ ...rulesWith({ escalate }), roles: { oncall: [`telegram:${userId}`] } });
    const own = await startChat({ library, settings: withOncall(DI) });
    const id = await own.ask({ tool: 'deploy', args: {} });
    const other = await own.restart({ library: undefined, settings: withOncall(ANA) });
    await other.pass(15 * MINUTE);
    const { bot } = other;
    expect(bot.cards.map(({ where }) => where)).toEqual([GROUP, { userId: DI }]);
    expect((await bot.tap(ANA, bot.cards[0], 'Approve')).reply).toContain('not allowed');
    expect((await bot.tap(DI, bot.cards[1], 'Approve')).reply).toBe('Approved.');
    const back = await other.restart({ library, settings: withOncall(DI) });
    await expect(back.gate.claim(id, { tool: 'deploy', args: {} })).resolves.toHaveProperty('claimId');
  });

  it('keeps its group of approvers when it is adopted', async () => {
    const bot = Object.assign(new MemoryAdapter(), { isMember: async () => true });
    const settings = rulesWith({ approvers: ['telegram:admins'] });
    const request = { tool: 'deploy', args: {}, callId: 'c', detached: true };
    const first = await startChat({ adapters: [bot], library, settings });
    await first.ask(request);
    const second = await first.restart({ settings: { ...settings, owners: [`telegram:${DI}`] } });
    await second.ask(request);
    await second.restart({ library: undefined });
    expect((await bot.tap(CY, bot.cards[0], 'Approve')).reply).toBe('Approved.');
  });
});
