import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { useFake } from '../support/use-fake.ts';
import { inProcess, PLATFORMS, peopleOf, serve, shell, tally } from './kit.ts';

const CI_KEY = 'the-key-of-the-ci-job-0123456789abcdef';

describe.each(PLATFORMS)('rules, grants and quorum on %s', (_, start) => {
  async function setUp(settings?: object) {
    const fake = await useFake(start);
    return { fake, ...peopleOf(fake), ...(await inProcess([fake], { settings })) };
  }

  it('lets a grant cover its commands and no other, across a restart, until it is revoked', async () => {
    const first = await setUp();
    const { fake, ana, card } = first;
    const granted = ['git log', 'python3 report.py', 'cd app && ls'];
    for (const command of granted) {
      await first.ask(shell(command));
      expect((await fake.tap(ana, await card(command), 'Always allow')).reply).toMatch(/^Approved.*grants/);
    }
    await first.cs.close();
    const { gate, ask } = await inProcess([fake], { dataDir: first.dataDir });
    for (const command of granted) expect((await ask(shell(command))).source).toBe('grant');

    const chained = [' && ', '; ', ' | ', '\n'].map((joint) => `git log${joint}rm -r src`);
    for (const command of [...chained, 'git log $(rm -r src)', 'python3 -c "print(1)"']) {
      const { id, state } = await ask(shell(command));
      expect([command, state]).toEqual([command, 'pending']);
      await gate.cancel(id);
    }

    await fake.command(ana, { userId: ana }, 'grants');
    const list = await fake.until(() =>
      fake.messages.find(({ buttons }) => buttons.some((label) => label.includes('Revoke'))),
    );
    expect(list.text).toMatch(/git log.*1 use.*report\.py/s);
    expect((await fake.tap(ana, list, list.buttons[0])).reply).toContain('Revoked');
    expect((await ask(shell('git log'))).state).toBe('pending');
    await fake.until(() => list.buttons.length === 4 && !list.text.includes('git log'));
  });

  it('offers no grant where none can be stored, and sees a denied command through its wrappers', async () => {
    const rules = [
      { command: 'git push', action: 'deny' },
      { tool: 'deploy', action: 'ask', grants: false },
    ];
    const { ask, card } = await setUp({ rules });
    for (const command of ['setsid git push', "bash -c 'git push'"])
      expect((await ask(shell(command))).state).toBe('denied');
    await ask({ tool: 'deploy' });
    expect((await card()).buttons.filter((label) => /allow/i.test(label))).toEqual([]);
  });

  it('raises no new card for a loop after Deny, and few for a loop while it waits', async () => {
    const { fake, ana, ask, settled, card, press } = await setUp();
    const denied = await ask(shell('rm -r data'));
    press(ana, await card(), 'Deny');
    await settled(denied);
    for (let count = 0; count < 5; count++) {
      expect((await ask(shell('rm -r data'))).message).toMatch(/a person has just refused.*another way/);
    }
    const flood = await Promise.all(Array.from({ length: 50 }, () => ask(shell('make loop'))));
    expect(flood.filter(({ source, message }) => source === 'rate-limit' && message)).toHaveLength(47);
    await ask({ tool: 'unrelated' });
    await card('unrelated');
    expect(fake.messages).toHaveLength(5);
  });

  it('asks for a sub-agent under its parent’s rule, and for a scheduled job only where a rule says so', async () => {
    const rules = [
      { name: 'nightly', tool: 'backup', action: 'ask', askFrom: 'unattended' },
      { name: 'shipping', tool: 'ship', action: 'ask' },
    ];
    const { ask, card } = await setUp({ rules });
    await ask({ sessionId: 'child', title: 'Researcher', parents: [{ id: 'root' }] });
    expect((await card('Researcher')).text).toContain('shipping');
    const origin = { kind: 'autonomous' as const, participants: [] };
    expect(await ask({ origin })).toMatchObject({
      source: 'ineligible',
      message: expect.stringContaining('autonomous'),
    });
    await ask({ tool: 'backup', origin });
    expect((await card('backup')).text).toContain('No person started');
  });

  it('refuses everything while paused, and withdraws cards and unclaimed leases', async () => {
    const { fake, ana, gate, ask, settled, card, ended, press } = await setUp({
      rules: [{ tool: 'read', action: 'allow' }],
    });
    const leased = await ask({ tool: 'leased' });
    const approved = await card('leased');
    press(ana, approved, 'Approve');
    await settled(leased);
    await ask();
    const open = await card('ship');
    expect(await fake.command(ana, { userId: ana }, 'pause')).toContain('Paused');
    await Promise.all([ended(open, 'Cancelled'), ended(approved, 'never ran')]);
    expect((await ask({ tool: 'read' })).source).toBe('paused');
    await fake.command(ana, { userId: ana }, 'resume');
    expect((await ask({ tool: 'read' })).state).toBe('approved');
    await expect(gate.claim(leased.id, { tool: 'leased', args: {} })).rejects.toMatchObject({ code: 'lease-inactive' });
  });

  it('lets a CI job ask a rule’s chat, with mentions, a reminder, a quorum and a reload', async () => {
    const fake = await useFake(start);
    const { ana, bo, cy, di, idOf, chatOf, card, ended, press } = peopleOf(fake);
    const rule = { tool: 'deploy', agent: 'ci', action: 'ask', approvers: ['deployers'], chat: chatOf(fake.group) };
    const settingsFor = (...deployers: string[]) => ({
      agents: { ci: { keyEnv: 'CI_KEY' } },
      roles: { deployers: deployers.map(idOf) },
      rules: [{ ...rule, askFrom: 'unattended', quorum: 2, remind: '1s' }],
    });
    const daemon = await serve([fake], { env: { CI_KEY }, settings: settingsFor(bo, cy, di) });
    const { argv, ran } = tally();
    const job = daemon.cli(['run', '--unattended', '--tool', 'deploy', '--', ...argv('deployed')], {
      env: { COUNTERSIGN_API_KEY: CI_KEY },
    });
    const seen = await card();
    expect((await fake.tap(ana, seen, 'Approve')).reply).toContain('not allowed');
    press(bo, seen, 'Approve', { name: 'Bo' });
    await fake.until(() => /1 of 2.*Bo/.test(seen.text));
    expect((await fake.tap(bo, seen, 'Approve')).reply).toContain('already counted');
    await fake.until(() => fake.messages.find(({ pinged }) => pinged.join() === [cy, di].join()));

    const reload = (text: string, logged: RegExp) => {
      writeFileSync(join(daemon.cwd, 'countersign.yaml'), text);
      daemon.child.kill('SIGHUP');
      return daemon.until(logged);
    };
    await reload(stringify(settingsFor(bo, cy)), /reloaded/i);
    await reload('rulez: []', /rulez/);
    expect((await fake.tap(di, seen, 'Approve')).reply).toContain('not allowed');
    press(cy, seen, 'Approve');
    expect(await job.exited).toMatchObject({ code: 0 });
    await ended(seen, 'succeeded');
    expect([ran(), seen.where, seen.pinged]).toEqual([['deployed'], fake.group, [bo, cy, di]]);
  });
});
