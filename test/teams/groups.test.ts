import { describe, expect, it, vi } from 'vitest';
import { checkGroups } from '../../src/cli/doctor/groups.ts';
import { parseSettings } from '../../src/config/settings.ts';
import { inProcess, PLATFORMS, peopleOf } from '../e2e/kit.ts';
import { startFakeSlack } from '../support/fake-slack/index.ts';
import { startFakeTelegram } from '../support/fake-telegram/index.ts';
import type { FakePlatform } from '../support/platform.ts';
import { startService } from '../support/service.ts';
import { useFake } from '../support/use-fake.ts';

const NOT_ALLOWED = expect.stringContaining('not allowed');

/** Bo and Cy are the group. Di asks, unless told otherwise. */
async function setUp(fake: FakePlatform, terms: object = {}, settings: object = {}) {
  const people = peopleOf(fake);
  fake.setTeam([people.bo, people.cy]);
  const rules = [{ name: 'ship', tool: 'ship', action: 'ask', approvers: ['mods'], ...terms }];
  const service = await inProcess([fake], { settings: { roles: { mods: [fake.team] }, rules, ...settings } });
  const ask = (userId = people.di, request: object = {}) =>
    service.ask({ ...people.typedIn(fake.group, userId), ...request });
  const stateOf = async ({ id }: { id: string }) => (await service.gate.get(id)).state;
  const reply = async (...tap: Parameters<FakePlatform['tap']>) => (await fake.tap(...tap)).reply;
  return { ...people, ...service, ask, stateOf, reply };
}

describe.each(PLATFORMS)('a group of approvers on %s', (_, startFake) => {
  it('lets a member ask and one of the group approve, as it stands at the tap', async () => {
    const fake = await useFake(startFake);
    const { ask, card, reply, stateOf, gate, ana, bo, cy, di } = await setUp(fake);
    const asked = await ask();
    const seen = await card();
    expect(seen).toMatchObject({ where: fake.group, pinged: [] });
    fake.setTeam([cy]);
    for (const userId of [ana, di, bo]) expect(await reply(userId, seen, 'Approve')).toEqual(NOT_ALLOWED);
    expect(await reply(bo, seen, 'Deny')).toEqual(NOT_ALLOWED);
    expect(await stateOf(asked)).toBe('pending');
    await reply(cy, seen, 'Approve');
    await gate.claim(asked.id, { tool: 'ship', args: {} });
    expect(await gate.get(asked.id)).toMatchObject({ state: 'approved', by: { userId: cy } });
  });

  it.each(['server-error', 'rate-limit', 'refuse'] as const)(
    'refuses a tap whose look-up meets a %s, and says so',
    async (fault) => {
      const fake = await useFake(startFake);
      const { ask, card, reply, stateOf, log, bo } = await setUp(fake);
      const asked = await ask();
      const seen = await card();
      fake.failNext('member', fault);
      expect(await reply(bo, seen, 'Approve')).toContain('could not be checked');
      expect(await stateOf(asked)).toBe('pending');
      expect(log.lines.some(({ message }) => message.includes('membership could not be checked'))).toBe(true);
    },
  );

  it('lets any other member approve, but not the asker or someone who has left', async () => {
    const fake = await useFake(startFake);
    const { ask, card, reply, stateOf, ana, bo, di } = await setUp(fake, {
      approvers: [`${fake.platform}:members`],
      selfApproval: false,
    });
    const asked = await ask(ana);
    const seen = await card();
    fake.removeMember(bo);
    for (const userId of [ana, bo]) expect(await reply(userId, seen, 'Approve')).toEqual(NOT_ALLOWED);
    await reply(di, seen, 'Approve');
    expect(await stateOf(asked)).toBe('approved');
  });

  it('counts each member once toward a quorum, and not one who has left since voting', async () => {
    const fake = await useFake(startFake);
    const { ask, card, reply, stateOf, gate, ana, bo, cy } = await setUp(fake, { quorum: 2 });
    const asked = await ask();
    const seen = await card();
    await reply(bo, seen, 'Approve');
    expect(await reply(bo, seen, 'Approve')).toContain('already counted');
    fake.setTeam([ana, cy]);
    await reply(cy, seen, 'Approve');
    expect(await stateOf(asked)).toBe('pending');
    await reply(ana, seen, 'Approve');
    await gate.claim(asked.id, { tool: 'ship', args: {} });
  });

  it('checks again when an edit is typed', async () => {
    const fake = await useFake(startFake);
    const { ask, card, gate, bo, cy, di } = await setUp(fake, { editable: ['env'] });
    const asked = await ask(di, { args: { env: 'prod' }, acceptsEdits: true });
    const seen = await card();
    const late = await fake.tap(bo, seen, 'Edit');
    fake.setTeam([cy]);
    expect(await late.submitNote?.('mine')).toEqual(NOT_ALLOWED);
    await (await fake.tap(cy, seen, 'Edit')).submitNote?.('staging');
    await fake.tap(cy, await card('staging'), 'Approve');
    expect(await gate.get(asked.id)).toMatchObject({ state: 'approved', edits: { env: 'staging' } });
  });

  it('admits nobody in a DM as a member of it', async () => {
    const fake = await useFake(startFake);
    const { ask, card, reply, typedIn, di } = await setUp(fake, { approvers: [`${fake.platform}:members`] });
    await ask(di, typedIn(fake.directChat(di), di));
    expect(await reply(di, await card(), 'Approve')).toEqual(NOT_ALLOWED);
  });
});

describe('a group of approvers', () => {
  describe('under a rule that names no chat', () => {
    async function afterFirstChat(terms = {}) {
      const fake = await useFake(startFakeTelegram);
      const world = await setUp(fake, terms);
      await world.ask();
      expect(await world.reply(world.bo, await world.card(), 'Approve')).toBe('Approved.');
      // The rule knows no difference between a stranger's group and a stranger's DM.
      const askThere = async (userId) => world.ask(userId, world.typedIn(fake.directChat(world.di), userId));
      return { ...world, askThere };
    }

    it("does not count in a stranger's chat, until an owner has spoken there", async () => {
      const { ask, askThere, ana, di } = await afterFirstChat();
      expect(await askThere(di)).toMatchObject({
        source: 'ineligible',
        message: expect.stringContaining('an owner has sent'),
      });
      expect((await ask()).state).toBe('pending');
      await askThere(ana);
      expect((await askThere(di)).source).not.toBe('ineligible');
    });

    it('counts in any chat if the rule says so', async () => {
      const { askThere, di } = await afterFirstChat({ anyChat: true });
      expect((await askThere(di)).source).not.toBe('ineligible');
    });
  });

  it('answers a batch, and is shown open cards again', async () => {
    const fake = await useFake(startFakeTelegram);
    const { ask, card, reply, stateOf, bo, di } = await setUp(fake);
    const all = [await ask(di, { sessionId: 's', args: { n: 1 } }), await ask(di, { sessionId: 's', args: { n: 2 } })];
    const seen = await card();
    await fake.until(() => seen.buttons.some((label) => label.endsWith('Review all')));
    expect(await fake.command(bo, fake.group, 'pending')).toContain('1 request');
    expect(await reply(di, seen, 'Review all')).toEqual(NOT_ALLOWED);
    await reply(bo, seen, 'Review all');
    const list = await fake.until(() => fake.messages.find(({ buttons }) => buttons.join().includes('Approve all')));
    expect(await reply(di, list, 'Approve all')).toEqual(NOT_ALLOWED);
    await reply(bo, list, 'Approve all');
    expect(await Promise.all(all.map(stateOf))).toEqual(['approved', 'approved']);
  });

  it('holds no lock during a look-up, and makes none for someone who is named', async () => {
    const fake = await useFake(startFakeTelegram);
    const { ask, card, stateOf, ana, bo } = await setUp(fake, { approvers: ['mods', `telegram:${fake.users[0]}`] });
    const asked = await ask();
    const seen = await card();
    fake.failNext('member', 'hang');
    void fake.tap(bo, seen, 'Deny');
    await vi.waitUntil(() => fake.calls.includes('getChatAdministrators'));
    await fake.tap(ana, seen, 'Approve');
    expect(await stateOf(asked)).toBe('approved');
    expect(fake.calls.filter((method) => method === 'getChatAdministrators')).toHaveLength(1);
  });

  it('keeps out the asker under another of their identities', async () => {
    const fake = await useFake(startFakeTelegram);
    const people = { bo: [`telegram:${fake.users[1]}`, 'slack:U0BO'] };
    const { ask, card, reply, bo } = await setUp(fake, { selfApproval: false }, { people });
    await ask(bo, { origin: { kind: 'hand', participants: [{ platform: 'slack', userId: 'U0BO' }] } });
    expect(await reply(bo, await card(), 'Approve')).toEqual(NOT_ALLOWED);
  });

  it('is the admins of the chat that its step names, once a request has escalated', async () => {
    const fake = await useFake(startFakeTelegram);
    const { idOf, chatOf, ana } = peopleOf(fake);
    const escalate = [{ after: '1s', to: ['mods'], chat: chatOf(fake.group) }];
    const { ask, card, reply, stateOf, bo } = await setUp(fake, {
      approvers: [idOf(ana)],
      chat: chatOf(fake.otherGroup),
      askFrom: 'anyone',
      escalate,
    });
    const asked = await ask();
    expect(await reply(bo, await card(), 'Approve')).toEqual(NOT_ALLOWED);
    await reply(bo, await card(), 'Approve');
    expect(await stateOf(asked)).toBe('approved');
  });

  it('is looked up by another program that holds the bot, and the claim stands only while the role names it', async () => {
    const fake = await useFake(startFakeTelegram);
    const { card, typedIn, ana, bo, cy } = peopleOf(fake);
    fake.setTeam([bo, cy]);
    const { dataDir } = await inProcess([fake]);
    const rules = [{ tool: 'ship', action: 'ask', approvers: ['mods'], selfApproval: false }];
    const settings = { owners: [`telegram:${cy}`], roles: { mods: [fake.team] }, rules };
    const { ask, settled, gate, service } = await inProcess([fake], {
      dataDir,
      settings,
      library: { agent: 'default', tenant: 'default' },
    });
    const asked = await ask(typedIn(fake.group, bo));
    const seen = await card();
    for (const userId of [ana, bo]) expect((await fake.tap(userId, seen, 'Approve')).reply).toEqual(NOT_ALLOWED);
    await fake.tap(cy, seen, 'Approve');
    expect((await settled(asked)).state).toBe('approved');
    await service.reload({ ...settings, roles: { mods: [`telegram:${ana}`] } });
    await expect(gate.claim(asked.id, { tool: 'ship', args: {} })).rejects.toThrow('may no longer approve');
  });

  it.each([
    [{ owners: ['telegram:admins'] }, 'owners are asked in their DMs'],
    [{ roles: { mods: ['slack:admins'] } }, 'write slack:group/S012AB or slack:members'],
    [{ roles: { mods: ['discord:role/Moderators'] } }, 'by id and never by name'],
    [{ people: { bo: ['telegram:admins'] } }, 'not a telegram user id'],
    [
      { rules: [{ tool: 'x', action: 'ask', approvers: ['Telegram: Admins'], chat: 'slack:C0OPS' }] },
      'only in a telegram chat',
    ],
  ])('is refused in %j', async (settings, problem) => {
    await expect(startService({ settings })).rejects.toThrow(problem);
  });

  it('has doctor name the scope that Slack lacks', async () => {
    const fake = await useFake(startFakeSlack);
    const settings = parseSettings({ rules: [{ tool: 'ship', action: 'ask', approvers: [fake.team] }] });
    const check = () => checkGroups(new Map([['slack', fake.adapter()]]), settings);
    expect(await check()).toMatchObject([{ level: 'ok' }]);
    fake.scopes.delete('usergroups:read');
    expect(JSON.stringify(await check())).toContain('lacks the scope usergroups:read');
  });
});

describe('on Telegram', () => {
  it('mentions someone in people by their name', async () => {
    const fake = await useFake(startFakeTelegram);
    const { idOf, ana, bo } = peopleOf(fake);
    const { ask, card } = await setUp(
      fake,
      { approvers: ['Ana', idOf(bo)], askFrom: 'anyone' },
      { people: { Ana: [idOf(ana)] } },
    );
    await ask();
    expect(await card()).toMatchObject({ text: expect.stringContaining('For Ana, approver 2'), pinged: [ana, bo] });
  });

  it('asks an owner in the topic of their DM that they asked in', async () => {
    const fake = await useFake(startFakeTelegram);
    const { ask, card, typedIn, stateOf, ana } = await setUp(fake, { approvers: 'owners' });
    const topic = { chatId: ana, threadId: '7' };
    const asked = await ask(ana, typedIn(topic, ana));
    const seen = await card();
    await fake.tap(ana, seen, 'Approve');
    expect([seen.where, await stateOf(asked), fake.messages.length]).toEqual([topic, 'approved', 1]);
  });
});
