import { describe, expect, it } from 'vitest';
import { newPairingCode, pair } from '../../src/library/owners.ts';
import { newLink, signIn } from '../../src/server/console/access.ts';
import { onEachDatabase } from '../store/databases.ts';
import { FakeClock } from '../support/clock.ts';
import { ANA, CALL, failure, HOUR, MINUTE, OWNER, SECOND, setUp, withOwner } from './kit.ts';

const EXPIRED = failure('lease-expired');

onEachDatabase((newPlace) => {
  it('a lease that is older than a step back keeps its length, before any timer has fired', async () => {
    const { approved, gate, clock } = await withOwner({}, await newPlace());
    const [early, late] = [await approved(), await approved()];
    clock.skip(10 * MINUTE - 1);
    clock.step(-5 * MINUTE);
    expect(await gate.claim(early.id, CALL)).toHaveProperty('claimId');
    clock.skip(1);
    await expect(gate.claim(late.id, CALL)).rejects.toMatchObject(EXPIRED);
  });

  it("an hour's grant and a cool-down keep their length", async () => {
    const { ask, owner, verdictOn, clock } = await withOwner({ limits: { presence: '1d' } }, await newPlace());
    const other = { tool: 'other', args: {} };
    await owner.answer(await ask(CALL), 'allow-hour');
    await owner.answer(await ask(other), 'deny');
    clock.skip(20 * SECOND);
    clock.step(-10 * MINUTE);
    expect(await verdictOn(other)).toBe('denied/rate-limit');
    clock.skip(2 * MINUTE);
    expect(await verdictOn(other)).toBe('pending');
    clock.skip(HOUR - 140 * SECOND - 1);
    expect(await verdictOn(CALL)).toBe('approved/grant');
    clock.skip(1);
    expect(await verdictOn(CALL)).toBe('pending');
  });
});

it('a standing lease, a pairing code and a link to the console keep their length', async () => {
  const { service, clock, pass } = await setUp();
  const { engine } = service;
  const scope = { tenant: 'default', agent: 'default' };
  const terms = { capability: 'read', grantee: 'default', expiresAt: clock.now() + 10 * MINUTE };
  const lease = await engine.standingLeases.issue(scope, terms);
  const [{ code }, link] = [await newPairingCode(engine), await newLink(engine, { who: OWNER })];
  await pass(10 * MINUTE);
  clock.step(-8 * MINUTE);
  expect(await engine.standingLeases.find(scope, { capability: 'read', principal: 'default' })).toBeUndefined();
  await expect(engine.standingLeases.use(scope, lease.id)).rejects.toMatchObject(EXPIRED);
  expect(await pair(engine, ANA, code)).toBe(false);
  await expect(signIn(engine, link)).rejects.toMatchObject(failure('unauthorized'));
});

it('steps that are too small to notice add up', async () => {
  const { approved, gate, clock, pass } = await withOwner();
  const { id } = await approved();
  for (let minute = 0; minute < 10; minute++) {
    clock.step(-SECOND);
    await pass(MINUTE);
  }
  await expect(gate.claim(id, CALL)).rejects.toMatchObject(EXPIRED);
});

it.each(['one machine', 'two containers'])('a step counts once for two processes on %s', async (where) => {
  const first = await withOwner();
  const { dataDir, clock } = first;
  const apart = { now: () => clock.now(), monotonic: () => clock.monotonic(), after: clock.after.bind(clock) };
  const second = await setUp({}, { dataDir, clock: where === 'one machine' ? clock : (apart as typeof clock) });
  const [early, late] = [await first.approved(), await first.approved()];
  await first.pass(6 * MINUTE);
  clock.step(-3 * MINUTE);
  await first.pass(SECOND);
  clock.skip(4 * MINUTE - 2 * SECOND);
  expect(await second.gate.claim(early.id, CALL)).toHaveProperty('claimId');
  clock.skip(SECOND);
  await expect(second.gate.claim(late.id, CALL)).rejects.toMatchObject(EXPIRED);
});

describe('while no process runs', () => {
  async function restarted(meanwhile) {
    const first = await withOwner();
    const granted = await first.ask(CALL);
    await first.owner.answer(granted, 'allow-hour');
    const open = await first.ask();
    await first.cs.close();
    meanwhile(first.clock);
    return { ...(await withOwner({}, { dataDir: first.dataDir, clock: first.clock })), granted, open };
  }

  it('a step that is shorter than the stop is measured by the uptime', async () => {
    const { gate, granted, verdictOn } = await restarted((clock) => {
      clock.skip(10 * MINUTE);
      clock.step(-5 * MINUTE);
    });
    await expect(gate.claim(granted.id, CALL)).rejects.toMatchObject(EXPIRED);
    expect(await verdictOn(CALL)).toBe('approved/grant');
  });

  it('a clock that is behind the last write after a reboot ends timed permissions, and keeps open cards', async () => {
    const { gate, granted, open, stateOf, verdictOn, log } = await restarted((clock) => {
      clock.boots++;
      clock.step(-MINUTE);
    });
    await expect(gate.claim(granted.id, CALL)).rejects.toMatchObject(EXPIRED);
    expect([await verdictOn(CALL), await stateOf(open)]).toEqual(['pending', 'pending']);
    expect(log.lines).toContainEqual(expect.objectContaining({ message: expect.stringMatching(/behind the last/) }));
  });

  it('a reboot alone ends nothing, even after a step that was followed', async () => {
    const first = await withOwner();
    const { id } = await first.approved();
    first.clock.step(-HOUR);
    await first.pass(SECOND);
    await first.cs.close();
    first.clock.boots++;
    const { gate } = await setUp({}, { dataDir: first.dataDir, clock: first.clock });
    expect(await gate.claim(id, CALL)).toHaveProperty('claimId');
  });
});

it('a replica that starts with a slower clock ends nothing', async () => {
  const first = await withOwner();
  first.clock.skip(5 * SECOND);
  const { id } = await first.approved();
  const slower = new FakeClock();
  slower.boots = 7;
  await setUp({}, { dataDir: first.dataDir, clock: slower });
  expect(await first.gate.claim(id, CALL)).toHaveProperty('claimId');
});
