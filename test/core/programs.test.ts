import { expect, test } from 'vitest';
import { ANA, CALL, MINUTE, OWNER, SECOND, setUp, withOwner } from './kit.ts';

const IN_SESSION = { sessionId: 's' };

/** A library program on the daemon's store, whose only owner is Ana. */
function beside({ dataDir, clock }, settings = {}) {
  const library = { agent: 'default', tenant: 'default' };
  return setUp({ owners: ['telegram:2001'], ...settings }, { dataDir, clock, library });
}

test("another program that closes a card leaves the queue to the request's own", async () => {
  const daemon = await withOwner();
  const other = await beside(daemon, { rules: [{ tool: '*', action: 'deny' }] });
  const [first, second] = [await daemon.ask(IN_SESSION), await daemon.ask(IN_SESSION)];
  await other.gate.cancel(first.id);
  await daemon.pass(SECOND);
  await daemon.idle();
  expect(daemon.owner.cards.map(({ id }) => id)).toEqual([first.id, second.id]);
});

test('a queue that stalled while its program was down moves on at the next start', async () => {
  const daemon = await withOwner();
  const other = await beside(daemon);
  const [first, second] = [await daemon.ask(IN_SESSION), await daemon.ask(IN_SESSION)];
  await daemon.service.close();
  await other.gate.cancel(first.id);
  const restarted = await setUp({}, { dataDir: daemon.dataDir, clock: daemon.clock });
  const owner = await restarted.attend();
  await restarted.pass(SECOND);
  expect(await owner.next()).toMatchObject({ id: second.id });
});

test("another program lets the request's own approvers answer, and never its own owners", async () => {
  const daemon = await withOwner();
  const other = await beside(daemon);
  const asked = await daemon.ask(CALL);
  const [ana, owner] = [await other.attend(ANA), await other.attend(OWNER)];
  expect(ana.cards).toEqual([]);
  expect(await ana.answer(asked)).toMatchObject({ refusal: 'forbidden' });
  expect(await owner.answer(asked)).toEqual({ ok: true });
  expect(await daemon.gate.claim(asked.id, CALL)).toHaveProperty('claimId');
});

test("a call that is approved at another program has its own program's lease and grace", async () => {
  const daemon = await withOwner();
  const other = await beside(daemon, { limits: { lease: '2s', grace: '1s' } });
  const asked = await daemon.ask({ ...CALL, attached: true });
  await (await other.attend(OWNER)).answer(asked);
  await other.pass(5 * SECOND);
  expect(await daemon.gate.claim(asked.id, CALL)).toHaveProperty('claimId');
});

test("one program's `keep` leaves another's facts alone", async () => {
  const daemon = await withOwner();
  const other = await beside(daemon, { limits: { keep: '1m' } });
  const asked = await daemon.ask(CALL);
  await daemon.owner.answer(asked, 'deny');
  for (let round = 0; round < 3; round++) await other.pass(MINUTE);
  expect((await daemon.gate.get(asked.id)).facts.params).toEqual(CALL.args);
});
