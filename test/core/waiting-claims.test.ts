import { expect, test } from 'vitest';
import { CALL, failure, MINUTE, SECOND, withOwner } from './kit.ts';

const CLAIM = { claimId: 'mine', whenApproved: true };
const TOKEN = `ghp_${'a1B2c3'.repeat(6)}`;

/** An asker that waits in its request, and has asked for the lease. */
async function staying(world, request = {}, waitMs = 50 * SECOND) {
  const leaving = new AbortController();
  const body = { ...CALL, callId: 'c1', claim: CLAIM, ...request };
  let answer;
  const pending = await new Promise((resolve) => {
    const onWait = (first) => {
      resolve(first);
      return leaving.signal;
    };
    answer = world.gate.ask(body, { waitMs, onWait }).then(({ asked }) => asked);
  });
  const again = async () => (await world.gate.ask(body)).asked;
  const events = async () => (await world.audit(pending.id)).map(({ event }) => event).slice(2);
  return { pending, id: pending.id, answer, again, events, leave: () => leaving.abort() };
}

/** Runs this once the step that is under way has made its changes, and before they are committed. */
function duringNextCommit({ service: { store } }, action) {
  const { write } = store;
  store.write = (work) => {
    store.write = write;
    return store.write(async (tx) => {
      const result = await work(tx);
      action();
      return result;
    });
  };
}

test.each([CALL.args, { token: TOKEN }])(
  'a waiting asker gets the lease in the commit that approves %o',
  async (args) => {
    const world = await withOwner();
    const { pending, id, answer, events } = await staying(world, { args });
    const { version } = await world.service.store.head();
    await world.owner.answer(pending);
    expect((await answer).claimed).toEqual({ claimId: 'mine', renewEveryMs: expect.any(Number) });
    expect((await world.service.store.head()).version).toBe(version + 1);
    await expect(world.gate.claim(id, { ...CALL, args })).rejects.toMatchObject(failure('lease-inactive'));
    await world.gate.finish(id, 'mine', 'succeeded');
    expect(await events()).toEqual(['settled', 'claimed', 'finished']);
  },
);

test('without the option, an approval leaves the lease to be claimed', async () => {
  const world = await withOwner();
  const { pending, answer, again, events } = await staying(world, { claim: { claimId: 'mine' } });
  await world.owner.answer(pending);
  expect([(await answer).claimed, (await again()).claimed]).toEqual([undefined, undefined]);
  expect(await events()).toEqual(['settled']);
});

test('an asker that was cut off gets the same lease by asking or claiming again', async () => {
  const world = await withOwner();
  const { pending, id, again, events } = await staying(world, { claim: { ...CLAIM, result: 'handed-off' } });
  await world.owner.answer(pending);
  expect(await again()).toMatchObject({ outcome: null, claimed: { claimId: 'mine', repeated: true } });
  expect(await world.gate.claim(id, { ...CALL, claimId: 'mine' })).toMatchObject({ repeated: true });
  expect(await events()).toEqual(['settled', 'claimed']);
});

test.each(['before', 'during'])('the call of an asker that left %s the approval never ran', async (when) => {
  const world = await withOwner();
  const { pending, answer, leave } = await staying(world, { attached: true });
  if (when === 'before') leave();
  else duringNextCommit(world, leave);
  await world.owner.answer(pending);
  expect((await answer).claimed).toBeUndefined();
  await world.idle();
  await world.pass(31 * SECOND);
  expect(await world.outcomeOf(pending)).toBe('never-ran');
});

test('a lease is not taken back from an asker that has come back for it', async () => {
  const world = await withOwner();
  const { pending, id, again, leave } = await staying(world);
  let retry;
  duringNextCommit(world, () => {
    leave();
    retry = again();
  });
  await world.owner.answer(pending);
  expect((await retry).claimed).toMatchObject({ repeated: true });
  await world.idle();
  await expect(world.gate.claim(id, CALL)).rejects.toMatchObject(failure('lease-inactive'));
});

test('an asker that hears of its lease too late mends the outcome, and one that had it cannot', async () => {
  const world = await withOwner();
  const late = await staying(world);
  const running = await staying(world, { callId: 'c2' });
  for (const { pending } of [late, running]) await world.owner.answer(pending);
  await world.gate.renew(running.id, 'mine');
  await world.pass(11 * MINUTE);
  await expect(world.gate.claim(late.id, { ...CALL, claimId: 'mine' })).rejects.toMatchObject(failure('lease-expired'));
  for (const { id } of [late, running])
    await expect(world.gate.release(id, 'mine')).rejects.toMatchObject(failure('lease-expired'));
  expect([await world.outcomeOf(late), await world.outcomeOf(running)]).toEqual(['never-ran', 'unknown']);
});

test('a rule that denies the call by now stops it, and the claim says so', async () => {
  const world = await withOwner();
  const args = { token: TOKEN };
  const { pending, id, answer, again } = await staying(world, { args });
  await world.reload({ rules: [{ name: 'frozen', tool: 'deploy', action: 'deny' }] });
  await world.owner.answer(pending);
  expect([(await answer).claimed, (await again()).claimed]).toEqual([undefined, undefined]);
  await expect(world.gate.claim(id, { ...CALL, args, claimId: 'mine' })).rejects.toThrow('"frozen" now denies');
  expect(await world.outcomeOf(pending)).toBe('never-ran');
});

test('a queued request that a new grant approves is claimed too', async () => {
  const world = await withOwner();
  const first = await staying(world, { sessionId: 's' });
  const second = await staying(world, { sessionId: 's', callId: 'c2' });
  await world.owner.answer(first.pending, 'allow-hour');
  expect(await second.answer).toMatchObject({ source: 'grant', claimed: { claimId: 'mine' } });
});

test('of two askers that wait on one card, one gets the lease, even under one id', async () => {
  const world = await withOwner();
  const both = [await staying(world), await staying(world)];
  await world.owner.answer(both[0].pending);
  const answers = await Promise.all(both.map(({ answer }) => answer));
  expect(answers.filter(({ claimed }) => claimed)).toHaveLength(1);
});

test('an edited call is left to be claimed with its edits', async () => {
  const world = await withOwner({ rules: [{ tool: 'deploy', action: 'ask', editable: ['env'] }] });
  const { pending, id, answer, again } = await staying(world, { acceptsEdits: true });
  await world.owner.attendance.edit({
    approvalId: id,
    contentHash: pending.contentHash,
    argument: 'env',
    value: 'test',
  });
  await world.owner.answer(await world.gate.get(id));
  expect([(await answer).claimed, (await again()).claimed]).toEqual([undefined, undefined]);
  await expect(world.gate.claim(id, CALL)).rejects.toMatchObject(failure('fingerprint-mismatch'));
  expect(await world.gate.claim(id, { ...CALL, args: { env: 'test' } })).toHaveProperty('claimId');
});
