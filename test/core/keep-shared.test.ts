// `keep` on a store that outlives one configuration, or has several writers.

import { expect, test } from 'vitest';
import { applyKeep } from '../../src/core/operations/retention.ts';
import { FakeClock } from '../support/clock.ts';
import { failure, HOUR, setUp } from './kit.ts';

const rules = [{ tool: 'ls', action: 'allow' }];
const RAN = { tool: 'ls', args: {}, claim: { claimId: 'claim-1', result: 'succeeded' } };

async function start() {
  const kit = await setUp({ rules, limits: { keep: '1d' } });
  async function later(hours: number) {
    await kit.pass(hours * HOUR);
    await applyKeep(kit.service.engine.context);
  }
  return { ...kit, later };
}

test("a deleted call's id stays spent when `keep` is taken out again", async () => {
  const { ask, later, dataDir, clock } = await start();
  await ask({ ...RAN, callId: 'once' });
  await later(25);
  const next = await setUp({ rules }, { dataDir, clock });
  await expect(next.ask({ ...RAN, callId: 'once' })).rejects.toMatchObject(failure('call-conflict'));
  expect(await next.ask({ ...RAN, callId: 'other' })).toMatchObject({ state: 'approved' });
});

test('a request from a replica whose clock is ahead is not passed over', async () => {
  const { ask, later, dataDir, clock: ours, service } = await start();
  const clock = new FakeClock();
  clock.skip(ours.now() + 2 * HOUR - clock.now());
  await (await setUp({ rules }, { dataDir, clock })).ask(RAN);
  await ask(RAN);
  await later(25);
  expect(await service.store.approvalsAfter(0, 9)).toHaveLength(1);
  await later(24);
  expect(await service.store.approvalsAfter(0, 9)).toEqual([]);
});
