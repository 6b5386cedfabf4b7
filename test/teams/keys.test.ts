import { describe, expect, it } from 'vitest';
import { parseSettings } from '../../src/config/settings.ts';
import { BO, CY, GROUP, person, rulesWith, startChat } from '../chat-surface/kit.ts';
import { startService } from '../support/service.ts';

const people = { bo: [`telegram:${BO}`, 'slack:U0BO'] };
const agents = {
  laptop: { keyEnv: 'BO_KEY', by: 'bo' },
  nightly: { keyEnv: 'CRON_KEY', unattended: true },
  ci: { keyEnv: 'CI_KEY' },
};

async function start(settings: object = rulesWith({ selfApproval: false })) {
  const chat = await startChat({ settings: { people, agents, ...settings } });
  async function askAs(agent: string, request: object = {}) {
    const { asked } = await chat.service
      .gate({ agent, tenant: 'default' })
      .ask({ tool: 'deploy', args: {}, ...request });
    await chat.idle();
    return asked;
  }
  return { ...chat, askAs };
}

describe('a key that says who asks', () => {
  it.each([
    ['nothing', {}],
    ['that someone else asks', { origin: { kind: 'hand', participants: [person(CY)] } }],
  ])('keeps its person from approving a request that says %s', async (_, request) => {
    const { askAs, bot } = await start();
    await askAs('laptop', request);
    expect(bot.cards[0].where).toMatchObject(GROUP);
    expect((await bot.tap(BO, bot.cards[0], 'Approve')).reply).toMatch(/not allowed/);
    expect((await bot.tap(CY, bot.cards[0], 'Approve')).reply).toBe('Approved.');
  });

  it('is asked for under selfApproval: false, of a named agent that does not say', async () => {
    const { askAs } = await start();
    expect((await askAs('ci')).message).toMatch(/neither the request \(`origin`\) nor the key/);
    expect((await askAs('ci', { origin: { kind: 'hand', participants: [person(BO)] } })).state).toBe('pending');
    for (const agent of ['default', 'nightly']) expect((await askAs(agent)).state).toBe('pending');
  });

  it('is asked for of the agent default too, where other machines can reach the daemon', async () => {
    const { service } = await startService({ isShared: true, settings: rulesWith({ selfApproval: false }) });
    const { asked } = await service.gate({ agent: 'default', tenant: 'default' }).ask({ tool: 'deploy', args: {} });
    expect(asked.message).toMatch(/neither the request/);
  });

  it('is taken to be every owner for the agent default, so none of them may approve it', async () => {
    const { askAs, bot } = await start({ ...rulesWith({ selfApproval: false }), owners: ['bo'] });
    await askAs('default');
    expect((await bot.tap(BO, bot.cards[0], 'Approve')).reply).toMatch(/not allowed/);
    expect((await bot.tap(CY, bot.cards[0], 'Approve')).reply).toBe('Approved.');
    const ownersOnly = await start({
      owners: ['telegram:1001', 'bo'],
      rules: [{ action: 'ask', selfApproval: false }],
    });
    expect((await ownersOnly.askAs('default')).message).toMatch(/too few people/);
  });

  it.each([
    ['an owner', { owners: ['telegram:1001', 'bo'], rules: [] }],
    ['no owner', { rules: [{ tool: 'deploy', action: 'ask', approvers: 'participants' }] }],
  ])('reaches its own person alone, who is %s', async (_, settings) => {
    const { askAs, bot } = await start(settings);
    await askAs('laptop');
    expect(bot.messages).toMatchObject([{ where: { userId: BO }, text: expect.stringContaining('Asked by bo') }]);
    expect(await bot.command(BO, { userId: BO }, 'pending')).toMatch(/1 request is waiting/);
    expect((await bot.tap(BO, bot.cards[0], 'Approve')).reply).toBe('Approved.');
  });

  it('keeps an unattended job from using an owner’s grant', async () => {
    const { askAs, bot, cs } = await start({ agents: { nightly: { keyEnv: 'K' } }, rules: [] });
    await askAs('nightly');
    await bot.tap('1001', bot.cards[0], 'Always allow');
    expect(await askAs('nightly')).toMatchObject({ state: 'approved', source: 'grant' });
    cs.reload({ owners: ['telegram:1001'], people, agents });
    const origin = { kind: 'hand', participants: [person('1001')] };
    expect(await askAs('nightly', { origin })).toMatchObject({ state: 'denied', source: 'ineligible' });
  });

  it.each([
    [{ by: 'bob' }, /agents.a.by: "bob" is not a known person.*did you mean bo/],
    [{ by: 'team' }, /is a role/],
    [{ by: 'telegram:1, telegram:2' }, /the one person/],
    [{ by: 123 }, /lacks its platform/],
    [{ by: 'bo', unattended: true }, /remove one of them/],
    [{ keyEnv: [] }, /name the environment variable|is empty/],
    [{ keyEnv: ['A', 'cs-key'] }, /and not the key/],
  ])('names the mistake in %j', (agent, message) => {
    const settings = { people, roles: { team: ['bo'] }, agents: { a: { keyEnv: 'A', ...agent } } };
    expect(() => parseSettings(settings)).toThrow(message);
  });
});
