import { describe, expect, test } from 'vitest';
import type { Leases } from '../../src/index.ts';
import { heardBy } from '../support/events.ts';
import { CALL, failure, HOUR, refusal, withOwner } from './kit.ts';

const caught = (attempts: Promise<unknown>[]) =>
  Promise.all(attempts.map((attempt) => attempt.catch(({ code, message }) => ({ code, message }))));

describe('under another scope', () => {
  const everything = (leases: Leases, id: string) =>
    caught([
      ...(['get', 'gate', 'ofApproval', 'abortDispatch', 'renew', 'consume', 'revoke', 'discard'] as const).map(
        (name) => leases[name](id),
      ),
      leases.claim(id, CALL),
      leases.beginDispatch(id, CALL),
    ]);

  test.each([{ tenant: 'x' }, { user: 'x' }, { agent: 'x' }, { project: 'x' }, { project: undefined }])(
    '%j, a record reads and writes as one that was never issued',
    async (change) => {
      const { cs, ask, approved, stateOf } = await withOwner();
      const scope = { user: 'u1', project: 'shop' };
      const own = cs.leases.within(scope);
      const [done, open] = [await approved({ scope }), await ask({ scope })];
      const standing = await own.issue({ capability: 'read', grantee: 'a' });
      const foreign = own.within(change);
      const never = await everything(foreign, 'never-issued');
      for (const { id } of [done, open, standing]) expect(await everything(foreign, id)).toEqual(never);
      expect(await foreign.authorize({ capability: 'read', principal: 'a' })).toBeUndefined();
      expect([await own.get(done.id), await own.get(standing.id), await stateOf(open)]).toMatchObject([
        { status: 'active' },
        { status: 'active' },
        'pending',
      ]);
    },
  );

  test.each([
    { agent: 'other', tenant: 'default' },
    { agent: 'default', tenant: 'other' },
  ])('the gate of %j sees nothing', async (agent) => {
    const { service, approved } = await withOwner();
    const gate = service.gate(agent);
    const events = await heardBy(gate);
    const { id } = await approved();
    const attempts = (of: string) =>
      caught([gate.get(of), gate.cancel(of), gate.claim(of, CALL), gate.finish(of, 'c', 'failed')]);
    expect(await attempts(id)).toEqual(await attempts('never-issued'));
    expect([events, (await gate.list({})).items, (await gate.list({ sessionId: id })).items]).toEqual([[], [], []]);
  });
});

describe('discarding', () => {
  test('makes a pending request vanish, closes its card and moves the queue on', async () => {
    const { cs, gate, ask, owner } = await withOwner();
    const [first, second] = [await ask({ sessionId: 's' }), await ask({ sessionId: 's' })];
    await cs.leases.discard(first.id);
    await expect(gate.get(first.id)).rejects.toMatchObject(failure('not-found'));
    expect(await owner.answer(first)).toMatchObject(refusal('not-found'));
    expect([await cs.leases.gate(first.id), owner.settled[0][0]]).toEqual([undefined, first.id]);
    expect([await cs.approvals.list(), (await gate.list({})).items]).toMatchObject([
      [{ id: second.id }],
      [{ id: second.id }],
    ]);
  });

  test('frees the callId', async () => {
    const { cs, ask } = await withOwner();
    const { id } = await ask({ ...CALL, callId: 'c' });
    await cs.leases.discard(id);
    expect(await ask({ ...CALL, callId: 'c' })).toMatchObject({
      state: 'pending',
      id: expect.not.stringContaining(id),
    });
  });

  test('is refused once the request has settled', async () => {
    const { cs, approved } = await withOwner();
    await expect(cs.leases.discard((await approved()).id)).rejects.toMatchObject(failure('call-conflict'));
  });
});

describe('the record of what was asked', () => {
  test.each(['open', 'discarded'])('cannot be written again under the id of one that is %s', async (state) => {
    const { cs, ask, service } = await withOwner();
    const { id } = await ask(CALL);
    if (state === 'discarded') await cs.leases.discard(id);
    service.engine.context.newId = () => id;
    await expect(ask()).rejects.toThrow();
    expect((await service.store.approval(id))?.ask.facts.params).toEqual(CALL.args);
  });

  test('outlives its turn, and is kept for ever by default', async () => {
    const { cs, ask, pass } = await withOwner();
    const { id } = await ask({ ...CALL, turnId: 't', reason: 'release' });
    await cs.endTurn('t');
    await pass(1000 * 24 * HOUR);
    expect(await cs.leases.gate(id)).toMatchObject({ facts: { params: CALL.args }, reason: 'release' });
  });

  test('under `keepAudit`, `keep` blanks the facts of what ended that long ago, and leaves open requests and the audit', async () => {
    const { cs, ask, owner, pass, audit } = await withOwner({ limits: { keep: '1d', keepAudit: '365d', wait: '3d' } });
    const [open, denied] = [await ask(CALL), await ask({ reason: 'release' })];
    await owner.answer(denied, 'deny', { note: 'no' });
    const entries = await audit();
    await pass(23 * HOUR);
    expect(await cs.leases.gate(denied.id)).toMatchObject({ reason: 'release' });
    await pass(HOUR);
    const blank = await cs.leases.gate(denied.id);
    expect([blank?.state, blank?.facts, blank?.reason, blank?.note]).toEqual([
      'denied',
      { params: {} },
      undefined,
      undefined,
    ]);
    expect([(await cs.leases.gate(open.id))?.facts, await audit()]).toEqual([{ params: CALL.args }, entries]);
    await owner.answer(open, 'deny');
    await pass(24 * HOUR);
    expect((await cs.leases.gate(open.id))?.facts).toEqual({ params: {} });
  });
});
