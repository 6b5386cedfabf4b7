import { describe, expect, it } from 'vitest';
import { ANA, BO, CY, DI, GROUP, MINUTE, rulesWith, SECOND, startChat } from '../chat-surface/kit.ts';
import { MemoryAdapter } from '../support/memory-adapter.ts';

const ONCALL = 'U0ONCALL';
const PAGER = { chatId: 'C0PAGER' };
const HOUR = 60 * MINUTE;
const toDm = [{ after: '15m', to: ['oncall'] }];
const toChat = [{ after: '15m', to: ['oncall'], chat: 'slack:C0PAGER' }];
const settingsWith = (deploy: object) => ({ roles: { oncall: [`slack:${ONCALL}`] }, ...rulesWith(deploy) });

async function start(deploy: object) {
  const slack = new MemoryAdapter({ platform: 'slack', selfId: 'U0BOT' });
  const chat = await startChat({ adapters: [new MemoryAdapter(), slack], settings: settingsWith(deploy) });
  return { ...chat, slack, deploy: (request = {}) => chat.ask({ tool: 'deploy', ...request }) };
}

describe('escalation', () => {
  it.each([
    ['their DM', toDm, { userId: ONCALL }],
    ['a chat', toChat, PAGER],
  ])('asks more people in %s after its time, and keeps the first card and its vote', async (_, escalate, where) => {
    const { bot, slack, deploy, pass, read, idle, gate, service } = await start({ quorum: 2, escalate });
    const id = await deploy({ args: { env: 'prod' } });
    await bot.tap(BO, bot.cards[0], 'Approve');
    await pass(15 * MINUTE - SECOND);
    expect(slack.messages).toEqual([]);
    await pass(SECOND);
    expect(slack.cards).toMatchObject([{ where, text: expect.stringMatching(/1 of 2 approvals[\s\S]*escalated/) }]);
    expect(bot.cards).toMatchObject([{ buttons: expect.arrayContaining(['Approve']) }]);
    expect(await slack.command(ONCALL, where, 'pending')).toMatch(/1 request is waiting/);
    expect((await slack.tap(ONCALL, slack.cards[0], 'Approve')).reply).toBe('Approved.');
    await idle();
    expect(await read(id)).toMatchObject({ state: 'approved', by: { userId: ONCALL } });
    for (const card of [...bot.cards, ...slack.cards]) expect(card.buttons).toEqual([]);
    expect(await slack.command(ONCALL, where, 'history')).toMatch(/Approved/);
    expect(await slack.command('U0OTHER', { userId: 'U0OTHER' }, 'history')).toMatch(/No requests/);
    await gate.claim(id, { tool: 'deploy', args: { env: 'prod' } });
    const audit = await service.store.auditAfter(0, 100);
    expect(audit.filter(({ event }) => event === 'escalated')).toMatchObject([{ approvalId: id, subject: 'oncall' }]);
  });

  it('never approves, and gives the last people the usual time', async () => {
    const { deploy, pass, read } = await start({ escalate: toDm });
    const id = await deploy();
    await pass(20 * MINUTE - SECOND);
    expect((await read(id)).state).toBe('pending');
    await pass(SECOND);
    expect(await read(id)).toMatchObject({ state: 'expired', source: 'timeout' });
  });

  it('lets nobody answer before their time, and alerts them in a chat that has the card already', async () => {
    const escalate = [{ after: '15m', to: [`telegram:${DI}`], chat: `telegram:${GROUP.chatId}` }];
    const { bot, deploy, pass } = await start({ escalate });
    await deploy();
    expect((await bot.tap(DI, bot.cards[0], 'Approve')).reply).toMatch(/not allowed/);
    await pass(15 * MINUTE);
    expect(bot.cards).toHaveLength(1);
    expect(bot.messages.slice(1).map(({ pinged }) => pinged)).toEqual([[BO, CY, DI]]);
    expect((await bot.tap(DI, bot.cards[0], 'Approve')).reply).toBe('Approved.');
  });

  it.each(['before', 'after'])('comes at once when everyone says away %s the request', async (when) => {
    const { bot, slack, deploy, idle } = await start({ escalate: [{ after: '5m', to: [`telegram:${BO}`] }, ...toDm] });
    if (when === 'after') await deploy();
    for (const who of [BO, CY]) await bot.command(who, GROUP, 'away');
    if (when === 'before') await deploy();
    await idle();
    expect(slack.cards).toHaveLength(1);
  });

  it('comes at once when no card can be delivered', async () => {
    const { bot, slack, deploy, pass, read } = await start({ escalate: toChat });
    bot.failNext('send', 'lasting');
    const id = await deploy();
    expect(slack.cards).toMatchObject([{ where: PAGER, pinged: [ONCALL] }]);
    await pass(2 * MINUTE);
    expect((await read(id)).state).toBe('pending');
  });

  it('gives an added person the card that missed them when they write', async () => {
    const { slack, deploy, pass, idle } = await start({ escalate: toDm });
    await deploy();
    slack.failNext('send', 'lasting');
    await pass(15 * MINUTE);
    expect(slack.cards).toEqual([]);
    await slack.say(ONCALL, { userId: ONCALL });
    await idle();
    expect(slack.cards).toHaveLength(1);
  });

  it('is made up for after a restart, once', async () => {
    const { slack, deploy, clock, restart } = await start({ escalate: toDm, wait: '1d' });
    await deploy();
    const next = await restart({}, () => clock.advance(HOUR));
    await next.pass(2 * SECOND);
    await (await next.restart()).pass(2 * SECOND);
    expect(slack.cards).toHaveLength(1);
    expect((await slack.tap(ONCALL, slack.cards[0], 'Approve')).reply).toBe('Approved.');
  });

  it('follows a reload that takes the step away, and bars whoever asked', async () => {
    const { slack, deploy, pass, cs } = await start({ escalate: toDm, selfApproval: false });
    await deploy({ origin: { kind: 'hand', participants: [{ platform: 'slack', userId: ONCALL }] } });
    await deploy();
    await pass(15 * MINUTE);
    expect(slack.cards).toHaveLength(1);
    cs.reload({ owners: [`telegram:${ANA}`], ...settingsWith({}) });
    expect((await slack.tap(ONCALL, slack.cards[0], 'Approve')).reply).not.toBe('Approved.');
  });

  it('takes an owner-only request to the step’s chat, and to nobody’s DM', async () => {
    const escalate = [{ after: '15m', to: [`telegram:${DI}`], chat: 'telegram:-100300' }];
    const { bot, deploy, pass } = await start({ approvers: 'owners', chat: undefined, escalate });
    await deploy();
    await pass(15 * MINUTE);
    expect(bot.cards.map(({ chatId }) => chatId)).toEqual([ANA, '-100300']);
    expect((await bot.tap(DI, bot.cards[1], 'Approve')).reply).toBe('Approved.');
  });
});

describe('approvers on another platform', () => {
  it('are asked in their DMs, and make a quorum', async () => {
    const { bot, slack, deploy } = await start({ approvers: [`telegram:${BO}`, 'oncall'], quorum: 2 });
    await deploy();
    await bot.tap(BO, bot.cards[0], 'Approve');
    expect((await slack.tap(ONCALL, slack.cards[0], 'Approve')).reply).toBe('Approved.');
  });

  it('include the only owner of a request from Slack', async () => {
    const { bot, slack, deploy } = await start({ approvers: 'owners', chat: undefined });
    const origin = { kind: 'hand', participants: [{ platform: 'slack', userId: 'U0BOB' }] };
    await deploy({ origin, chat: { platform: 'slack', ...PAGER } });
    expect(slack.messages).toMatchObject([{ text: expect.stringContaining('Waiting for an owner') }]);
    expect((await bot.tap(ANA, bot.cards[0], 'Approve')).reply).toBe('Approved.');
  });

  it.each([
    [
      { approvers: [`telegram:${BO}`, 'discord:123456789012345678'], quorum: 2 },
      {},
      /on discord, where this service runs no bot/,
    ],
    [
      { chat: undefined },
      { chat: { platform: 'telegram', ...GROUP, selfId: '7' } },
      /no telegram bot with the selfId 7/,
    ],
  ])('are named as the reason when no bot reaches them %#', async (terms, request, reason) => {
    const { deploy, read } = await start(terms);
    const { message } = await read(await deploy({ origin: { kind: 'autonomous', participants: [] }, ...request }));
    expect(message).toMatch(reason);
    expect(message).toMatch(/will not help/);
  });
});

it('lets a quorum wait for someone who may turn up on a program’s own surface', async () => {
  const { deploy, read, attend } = await start({ approvers: [`telegram:${BO}`, 'web:eve'], quorum: 2 });
  const eve = await attend({ platform: 'web', userId: 'eve' }, undefined, false);
  const id = await deploy();
  await eve.attendance.presence(true);
  expect([(await read(id)).state, (await eve.next()).id]).toEqual(['pending', id]);
});

it('keeps an escalation through an edit', async () => {
  const { bot, slack, deploy, pass, idle, gate } = await start({ escalate: toDm, editable: 'env' });
  const id = await deploy({ args: { env: 'prod' }, acceptsEdits: true });
  await pass(15 * MINUTE);
  await (await bot.tap(BO, bot.cards[0], 'Edit')).submitNote('staging');
  await idle();
  expect((await slack.tap(ONCALL, slack.cards[1], 'Approve')).reply).toBe('Approved.');
  await expect(gate.claim(id, { tool: 'deploy', args: { env: 'staging' } })).resolves.toHaveProperty('claimId');
});

describe('away', () => {
  it('leaves a long request waiting, with its vote', async () => {
    const { bot, deploy, pass, read } = await start({ quorum: 2, wait: '3d' });
    const id = await deploy();
    await bot.tap(BO, bot.cards[0], 'Approve');
    for (const who of [BO, CY]) await bot.command(who, GROUP, 'away');
    await pass(24 * HOUR);
    await bot.command(CY, GROUP, 'back');
    await bot.tap(CY, bot.cards[0], 'Approve');
    expect((await read(id)).state).toBe('approved');
  });

  it('ends by itself after its length, across a restart, and brings the cards that wait', async () => {
    const { bot, slack, deploy, restart } = await start({ approvers: [`telegram:${BO}`, 'oncall'], wait: '3w' });
    expect(await slack.command(ONCALL, PAGER, 'away', '2w')).toMatch(/away until \d{4}-/);
    await deploy();
    const { pass } = await restart();
    await pass(14 * 24 * HOUR - SECOND);
    expect([bot.cards.length, slack.cards.length]).toEqual([1, 0]);
    await pass(SECOND);
    expect(slack.cards).toHaveLength(1);
  });

  it('says so when it cannot read the length', async () => {
    const { bot } = await start({});
    expect(await bot.command(BO, GROUP, 'away', 'lunch')).toMatch(/until you send \/back. That was no duration/);
  });
});
