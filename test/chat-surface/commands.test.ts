import { describe, expect, it } from 'vitest';
import { newPairingCode } from '../../src/library/owners.ts';
import { ANA, BO, CY, DI, DM, GROUP, startChat, TOPIC, typedIn } from './kit.ts';

/** One request for the owner, and one for Bo in the topic. */
async function withRequests() {
  const chat = await startChat();
  const ids = [
    await chat.ask({ tool: 'for_the_owner', ...typedIn(TOPIC, ANA) }),
    await chat.ask({ tool: 'poll', ...typedIn(TOPIC, BO) }),
  ];
  return { ...chat, ids };
}

const SIGHTS = [
  ['the owner in their DM', ANA, DM, ['for_the_owner']],
  ['the owner in the topic', ANA, TOPIC, []],
  ['the participant in the topic', BO, TOPIC, ['poll']],
  ['the participant in the group', BO, GROUP, []],
  ['the participant in their DM', BO, { userId: BO }, []],
  ['a bystander in the topic', CY, TOPIC, []],
] as const;
const toolsIn = (text: string) => ['for_the_owner', 'poll'].filter((tool) => text.includes(tool));

describe('pending and history', () => {
  it.each(SIGHTS)('show %s only what could be their card there', async (_, userId, where, tools) => {
    const { bot, gate, ids, idle } = await withRequests();
    await bot.command(userId, where, 'pending');
    await idle();
    expect(bot.cards.slice(2).map((card) => [card.where, ...toolsIn(card.text)])).toEqual(
      tools.map((tool) => [where, tool]),
    );
    for (const id of ids) await gate.cancel(id);
    expect(toolsIn(await bot.command(userId, where, 'history'))).toEqual(tools);
  });

  it('posts copies with their files, which the first answer settles too', async () => {
    const { bot, ask, idle } = await startChat();
    await ask({ args: { text: 'filler '.repeat(2000) } });
    await bot.command(ANA, DM, 'pending');
    await idle();
    await bot.tap(ANA, bot.cards[1], 'Approve');
    await idle();
    expect(bot.messages.map(({ file, buttons }) => (file ? 'file' : buttons))).toEqual(['file', [], 'file', []]);
  });

  it('brings one card for a request whose first was refused, and keeps it open', async () => {
    const { bot, ask, pass, read } = await startChat();
    bot.failNext('send', 'lasting');
    const id = await ask();
    await bot.command(ANA, DM, 'pending');
    await pass(60_000);
    expect([bot.cards.length, (await read(id)).state]).toEqual([1, 'pending']);
  });

  it('posts ten at most, and says how many there are', async () => {
    const { bot, submit, idle } = await startChat();
    await Promise.all(Array.from({ length: 12 }, (_, n) => submit({ sessionId: `session-${n}` })));
    expect(await bot.command(ANA, DM, 'pending')).toContain('10 of 12');
    await idle();
    expect(bot.cards).toHaveLength(22);
  });

  it('keeps to an asker’s own canAnswer, also afterwards', async () => {
    const { bot, cs } = await startChat();
    const deploy = cs.guard('deploy', () => 'ran', { canAnswer: (who) => who.userId === BO });
    const running = deploy({});
    const card = await bot.until(() => bot.cards[0]);
    expect([card.pinged, await bot.command(CY, GROUP, 'pending')]).toEqual([[BO], expect.stringContaining('Nothing')]);
    await bot.tap(BO, card, 'Approve');
    await running;
    expect(await bot.command(BO, GROUP, 'history')).toContain('deploy');
    expect(await bot.command(CY, GROUP, 'history')).not.toContain('deploy');
  });
});

describe('commands for anyone', () => {
  it('registers them all in the menu', async () => {
    const { bot } = await startChat();
    const named = (direct: boolean) =>
      bot.menu.filter(({ directOnly }) => directOnly === direct).map(({ name }) => name);
    expect(named(false)).toEqual(['pending', 'history', 'away', 'back', 'whoami', 'help']);
    expect(named(true)).toEqual(['status', 'grants', 'pause', 'resume', 'pair', 'console']);
  });

  it('tells a stranger their id, and the chat’s', async () => {
    const { bot } = await startChat();
    expect(await bot.command(DI, TOPIC, 'whoami')).toMatch(/telegram:1004\n.*telegram:-100200\/42/);
  });

  it.each(['help', 'start', 'constructor'])('answers %s with the help', async (name) => {
    const { bot } = await startChat();
    expect(await bot.command(DI, { userId: DI }, name)).toMatch(/\/pending.*telegram:1004/s);
  });

  it.each(['pair', 'start'])('makes an owner of whoever sends the code with %s in a DM, once', async (name) => {
    const { bot, service, ask } = await startChat();
    const { code } = await newPairingCode(service.engine);
    expect(await bot.command(DI, GROUP, name, code)).not.toContain('Paired');
    expect(await bot.command(BO, { userId: BO }, name, code)).toContain('Paired');
    expect(await bot.command(CY, { userId: CY }, name, code)).not.toContain('Paired');
    await ask();
    expect(bot.cards.map(({ chatId }) => chatId).sort()).toEqual([ANA, BO]);
  });

  it('speaks the configured language, also after a reload', async () => {
    const { bot, cs } = await startChat();
    cs.reload({ language: 'zh' });
    expect(await bot.command(DI, GROUP, 'pending')).toMatch(/\p{Script=Han}/u);
  });
});

describe('commands for owners', () => {
  it.each(['status', 'grants', 'pause', 'resume', 'console'])(
    'refuses %s in a group, and to anyone else',
    async (name) => {
      const { bot } = await startChat();
      expect(await bot.command(ANA, GROUP, name)).toContain('in a DM');
      expect(await bot.command(BO, { userId: BO }, name)).toContain('Only an owner');
    },
  );

  it('withdraws open cards on pause, and refuses every call until resume', async () => {
    const { bot, ask, read } = await startChat();
    await ask();
    await bot.command(ANA, DM, 'pause');
    expect((await read(await ask())).source).toBe('paused');
    expect(bot.cards).toMatchObject([{ text: expect.stringContaining('Cancelled'), buttons: [] }]);
    await bot.command(ANA, DM, 'resume');
    expect((await read(await ask())).state).toBe('pending');
  });

  it('gives the console’s link only if one is served', async () => {
    const { bot, service } = await startChat();
    expect(await bot.command(ANA, DM, 'console')).toContain('not turned on');
    service.consoleLink = async ({ userId }) => `http://127.0.0.1/for/${userId}`;
    expect(await bot.command(ANA, DM, 'console')).toContain(`/for/${ANA}`);
  });

  it('lists grants, and revokes one at once, for an owner alone', async () => {
    const { bot, clock, ask, pass, read } = await startChat();
    expect(await bot.command(ANA, DM, 'grants')).toContain('No grants');
    for (const [tool, label] of [
      ['ship', 'Always allow'],
      ['pack', 'Allow 1 hour'],
    ]) {
      clock.skip(1);
      await ask({ tool, args: {} });
      expect(await bot.tap(ANA, bot.cards[bot.cards.length - 1], label, { name: 'Ana' })).toMatchObject({
        toastOnly: false,
      });
    }
    expect((await read(await ask({ args: {} }))).source).toBe('grant');
    bot.failNext('send', 'rate-limit');
    await bot.command(ANA, DM, 'grants');
    await pass(1000);
    const list = bot.messages[2];
    expect(list.text).toMatch(/ship.*Ana.*no expiry.*1 use.*pack.*until/s);
    const { data } = list.offered[0];
    expect((await bot.tap(BO, list, '', { data, in: { userId: BO } })).reply).toContain('Only an owner');
    expect((await bot.tap(ANA, list, '', { data })).reply).toContain('Revoked');
    expect([list.text.includes('ship'), list.buttons.length]).toEqual([false, 1]);
    expect((await bot.tap(ANA, list, '', { data })).reply).toContain('already ended');
    expect((await read(await ask({ args: {} }))).state).toBe('pending');
  });

  it('pages a long list of grants in one message, and revokes them all', async () => {
    const { bot, clock, ask, pass, service } = await startChat();
    for (let number = 1; number <= 8; number++) {
      clock.skip(1);
      await ask({ tool: `job${number}` });
      await bot.tap(ANA, bot.cards[bot.cards.length - 1], 'Always allow');
    }
    await bot.command(ANA, DM, 'grants');
    await pass(1000);
    const [list, ...more] = bot.messages.slice(8);
    const listed = () => list.text.match(/job\d/g)?.join(' ');
    expect([listed(), more]).toEqual(['job1 job2 job3 job4 job5 job6', []]);
    await bot.tap(ANA, list, 'Next');
    expect(listed()).toBe('job7 job8');
    await bot.tap(ANA, list, '(7) Revoke');
    expect(listed()).toBe('job8');
    await bot.tap(ANA, list, 'Previous');
    expect(listed()).toBe('job1 job2 job3 job4 job5 job6');
    await bot.tap(ANA, list, 'Revoke all');
    expect([await service.engine.listGrants(), list.buttons]).toEqual([[], []]);
  });
});
