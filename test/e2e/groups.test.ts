import { describe, expect, it } from 'vitest';
import { useFake } from '../support/use-fake.ts';
import { PLATFORMS, peopleOf, serve, tally } from './kit.ts';

describe.each(PLATFORMS)('the daemon with a group of approvers on %s', (_, startFake) => {
  it('has doctor look the group up, and runs a command once one of it has tapped', async () => {
    const fake = await useFake(startFake);
    const { bo, chatOf, card, press } = peopleOf(fake);
    fake.setTeam([bo]);
    const rules = [{ tool: 'shell', action: 'ask', approvers: ['mods'], chat: chatOf(fake.thread) }];
    const daemon = await serve([fake], { settings: { roles: { mods: [fake.team] }, rules } });
    const doctor = await daemon.cli(['doctor'], { env: fake.env, cwd: daemon.cwd }).exited;
    expect(doctor.stdout).toContain(`${fake.team} in ${chatOf(fake.thread)} can be looked up`);

    const { argv, ran } = tally();
    const run = daemon.cli(['run', '--', ...argv('once')]);
    press(bo, await card('once'), 'Approve');
    expect([(await run.exited).code, ran()]).toEqual([0, ['once']]);
  });
});
