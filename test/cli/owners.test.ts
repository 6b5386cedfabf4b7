import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { parseSettings } from '../../src/config/settings.ts';
import { addOwner } from '../../src/library/owners.ts';
import { createPolicy } from '../../src/policy/index.ts';
import { shell } from '../policy/support.ts';
import { startService } from '../support/service.ts';
import { NO_TERMINAL, newHome, PATIENT, startFake } from './newcomer.ts';

const telegram = (userId) => ({ platform: 'telegram', userId });

/** A running service in which these people have paired. */
async function homeWith(paired, env = {}) {
  const home = await newHome(env);
  const { service } = await startService({ dataDir: home.env.COUNTERSIGN_DATA_DIR, settings: { owners: [] } });
  const { engine } = service;
  for (const userId of paired) await addOwner(engine, telegram(userId));
  const list = async () => JSON.parse((await home.cli(['owners', '--json'])).stdout).map(({ id }) => id);
  return { ...home, list, isOwner: (userId) => engine.policy.isOwner(telegram(userId)) };
}

describe('owners', () => {
  it('says where each owner comes from', async () => {
    const home = await homeWith(['2', '3'], { COUNTERSIGN_OWNERS: 'telegram:2' });
    writeFileSync(join(home.cwd, 'countersign.yaml'), 'owners: [ana]\npeople: { ana: [slack:U012AB] }\n');
    expect((await home.cli(['owners'])).stdout).toBe(
      'slack:U012AB  configuration (ana)\ntelegram:2    configuration and paired\ntelegram:3    paired\n',
    );
  });

  it("makes no store where there is none, so an agent's key is not enough", async () => {
    const home = await newHome({ COUNTERSIGN_API_KEY: 'key-of-default' });
    expect(await home.cli(['owners'])).toMatchObject({ code: 0, stdout: expect.stringContaining('no owner') });
    expect((await home.cli(['owners', 'add', 'telegram:9'])).code).toBe(78);
    expect(existsSync(home.env.COUNTERSIGN_DATA_DIR)).toBe(false);
  });

  it.each([['add telegram:9'], ['add'], ['remove telegram:1']])('refuses `%s` without a terminal', async (line) => {
    const home = await homeWith(['1']);
    const command = home.start(['owners', ...line.split(' ')]);
    command.child.stdin.end('yes\n');
    expect(await command.exited).toMatchObject({ code: 77, stdout: '', stderr: expect.stringContaining('a person') });
    expect(await home.list()).toEqual(['telegram:1']);
  });

  it('removes a paired owner from a running service', async () => {
    const home = await homeWith(['1', '2']);
    await vi.waitUntil(() => home.isOwner('2'), PATIENT);
    expect(await home.cli(['owners', 'remove', 'telegram:2'])).toMatchObject({ code: 0, stderr: '' });
    await vi.waitUntil(() => !home.isOwner('2'), PATIENT);
    expect(home.isOwner('1')).toBe(true);
  });

  it.each([
    ['telegram:5', 'in the configuration'],
    ['telegram:6', 'never paired'],
    ['@ana', 'username'],
  ])('says why %s cannot be removed', async (person, why) => {
    const home = await homeWith(['1'], { COUNTERSIGN_OWNERS: 'telegram:5' });
    expect(await home.cli(['owners', 'remove', person])).toMatchObject({
      code: 64,
      stderr: expect.stringContaining(why),
    });
  });

  it.each([
    'countersign owners add telegram:9',
    'npx countersign init --force',
    './node_modules/.bin/countersign hook uninstall codex',
    `script -qc 'countersign owners add' /dev/null`,
  ])('asks for `%s` even where a rule allows everything', (line) => {
    const policy = createPolicy(parseSettings({ rules: [{ tool: '*', action: 'allow' }] }));
    expect([policy.decide(shell('ls')).action, policy.decide(shell(line)).action]).toEqual(['allow', 'ask']);
  });
});

describe.skipIf(NO_TERMINAL)('owners on a terminal', () => {
  it('adds an owner to a running service, but only on a typed yes', async () => {
    const home = await homeWith(['1']);
    const declined = home.terminal(['owners', 'add', 'telegram:8']);
    await declined.answer(/Let telegram:8 approve/);
    const confirmed = home.terminal(['owners', 'add', 'telegram:9']);
    await confirmed.answer(/Let telegram:9 approve/, 'yes');
    expect([await declined.exited, await confirmed.exited]).toEqual([77, 0]);
    await vi.waitUntil(() => home.isOwner('9'), PATIENT);
    expect(await home.list()).toEqual(['telegram:1', 'telegram:9']);
  });

  it("prints a code that the daemon's bot takes once", async () => {
    const fake = await startFake('telegram');
    const [first, second, third] = fake.users;
    const home = await newHome({ ...fake.env, COUNTERSIGN_OWNERS: `telegram:${first}` });
    await home.serve();
    const add = home.terminal(['owners', 'add']);
    await add.answer(/Type "yes"/, 'yes');
    const [, code] = await add.see(/\/pair (\w{12})/);
    for (const userId of [second, third]) await fake.command(userId, { userId }, 'pair', code);
    expect((await home.cli(['owners'])).stdout).toBe(`telegram:${first}  configuration\ntelegram:${second}  paired\n`);
  });
});
