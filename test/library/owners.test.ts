import { expect, test } from 'vitest';
import { addOwner, newPairingCode, PAIRING_MS, pair, removeOwner } from '../../src/library/owners.ts';
import { ANA, BO, OWNER, SECOND, setUp } from '../core/kit.ts';

async function pairing() {
  const world = await setUp({ owners: [] });
  const { engine } = world.service;
  return { ...world, engine, ...(await newPairingCode(engine)) };
}

test('a code makes one owner, who can then answer, and it is audited', async () => {
  const { engine, code, attend, ask, audit } = await pairing();
  expect(await Promise.all([pair(engine, ANA, code), pair(engine, BO, code)])).toEqual([true, false]);
  expect(await audit()).toMatchObject([{ event: 'owner-added', subject: 'telegram:2001' }]);
  const ana = await attend(ANA);
  expect(await ana.answer(await ask())).toEqual({ ok: true });
});

test('case, spaces and dashes in a code do not matter', async () => {
  const { engine, code } = await pairing();
  expect(await pair(engine, ANA, ` ${code.slice(0, 4).toLowerCase()}-${code.slice(4)}\n`)).toBe(true);
});

test.each([
  [PAIRING_MS - 1, true],
  [PAIRING_MS, false],
])('after %i ms a code works: %s', async (ms, works) => {
  const { engine, code, clock } = await pairing();
  clock.skip(ms);
  expect(await pair(engine, ANA, code)).toBe(works);
});

test('five wrong guesses lock out the guesser and nobody else', async () => {
  const { engine, code } = await pairing();
  for (let guess = 0; guess < 5; guess++) await pair(engine, BO, 'wrong');
  expect([await pair(engine, BO, code), await pair(engine, ANA, code)]).toEqual([false, true]);
});

test('a pairing voids every other code', async () => {
  const { engine, code } = await pairing();
  await pair(engine, ANA, (await newPairingCode(engine)).code);
  expect(await pair(engine, BO, code)).toBe(false);
});

test('stored owners outlive a reload and a restart', async () => {
  const { cs, engine, dataDir, idle } = await pairing();
  await addOwner(engine, ANA);
  await idle();
  cs.reload({});
  expect(engine.policy.owners()).toEqual([ANA]);
  await cs.close();
  expect((await setUp({}, { dataDir })).service.engine.policy.owners()).toEqual([OWNER, ANA]);
});

test("another process's changes reach a running service, and a configured owner cannot be removed", async () => {
  const { service, dataDir, clock, pass } = await setUp();
  const { engine } = (await setUp({}, { dataDir, clock })).service;
  const owners = () => pass(SECOND).then(() => service.engine.policy.owners());
  await addOwner(engine, ANA);
  expect(await owners()).toEqual([OWNER, ANA]);
  expect([await removeOwner(engine, ANA), await removeOwner(engine, OWNER)]).toEqual([true, false]);
  expect(await owners()).toEqual([OWNER]);
});
