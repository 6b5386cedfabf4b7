import { describe, expect, test } from 'vitest';
import type { Approval, AuditEntry } from '../../src/index.ts';
import { AUTONOMOUS, CALL, MINUTE, OWNER, SECOND, setUp, withOwner } from './kit.ts';

const fail = () => {
  throw new Error('broken');
};

describe('events', () => {
  test('fire once each, and only for approvals that were pushed', async () => {
    const { cs, ask, gate, attend, owner } = await withOwner({ rules: [{ tool: 'read', action: 'allow' }] });
    const heard: string[][] = [];
    for (const event of ['approval:created', 'approval:settled'] as const) {
      cs.approvals.on(event, ({ id, state }) => heard.push([event, id, state]));
    }
    await ask({ tool: 'read' });
    await ask({ origin: AUTONOMOUS });
    const [shown, queued] = [await ask({ sessionId: 's' }), await ask({ sessionId: 's' })];
    await attend();
    await gate.cancel(queued.id);
    await owner.answer(shown);
    expect(heard).toEqual([
      ['approval:created', shown.id, 'pending'],
      ['approval:settled', shown.id, 'approved'],
    ]);
  });

  test('reach a listener in another process, until it stops listening', async () => {
    const { ask, dataDir, clock } = await withOwner();
    const other = await setUp({}, { dataDir, clock });
    const heard: Approval[] = [];
    const off = other.cs.approvals.on('approval:created', (approval) => heard.push(approval));
    const { id } = await ask();
    await other.pass(SECOND);
    off();
    await ask();
    await other.pass(SECOND);
    expect(heard).toMatchObject([{ id }]);
  });

  test.each([fail, async () => fail()])('a sink, listener or audit sink that fails harms nothing', async (broken) => {
    const { cs, approved, stateOf, log } = await withOwner({}, { onAudit: broken });
    const surface = cs.approvals.registerSurface('broken');
    surface.onRequest(broken);
    await surface.attend(OWNER, { requested: broken, settled: broken }).presence(true);
    cs.approvals.on('approval:created', broken);
    cs.approvals.on('approval:settled', broken);
    expect(await stateOf(await approved())).toBe('approved/answer');
    expect(new Set(log.lines.map(({ message }) => message)).size).toBe(4);
  });
});

describe('the audit', () => {
  test('pairs every request with one decision, however it ends', async () => {
    const { cs, ask, approved, gate, owner, pass, audit } = await withOwner({
      rules: [{ tool: 'drop', action: 'deny' }],
    });
    await approved();
    await owner.answer(await ask(CALL), 'deny');
    await ask(CALL);
    await ask({ tool: 'drop' });
    await ask({ origin: AUTONOMOUS });
    await gate.cancel((await ask()).id);
    await ask({ tool: 'slow' });
    await owner.answer(await ask({ args: {} }), 'allow-hour');
    await ask({ args: {} });
    await pass(10 * MINUTE);
    await ask({ tool: 'late' });
    await owner.attendance.presence(true);
    void cs.approvals.request({ tool: 'awaited', args: {} });
    await ask({ tool: 'flush' });
    await cs.stop();
    await cs.start();
    await cs.pause();

    const entries = await audit();
    const idsOf = (name: string) => entries.filter(({ event }) => event === name).map(({ approvalId }) => approvalId);
    expect(idsOf('settled').sort()).toEqual(idsOf('requested').sort());
    expect(new Set(entries.filter(({ source }) => source).map(({ source, state }) => `${source} ${state}`))).toEqual(
      new Set([
        ...[
          'answer approved',
          'answer denied',
          'rule denied',
          'grant approved',
          'ineligible denied',
          'rate-limit denied',
        ],
        ...['absent expired', 'timeout expired', 'turn-ended cancelled', 'shutdown cancelled', 'paused cancelled'],
      ]),
    );
  });

  test('names the rule, the actor and the surface as it was registered', async () => {
    const { ask, owner, audit } = await withOwner({ rules: [{ name: 'production', tool: 'deploy', action: 'ask' }] });
    const asked = await ask();
    await owner.answer(asked, 'deny', { surface: 'console', registrant: 'root', actor: 'someone' });
    expect(await audit(asked.id)).toMatchObject([
      { event: 'requested', tool: 'deploy', rule: 'production', agent: 'default' },
      { event: 'pushed' },
      {
        event: 'settled',
        state: 'denied',
        rule: 'production',
        actor: 'telegram:1001',
        surface: 'desk-1',
        registrant: 'tests',
      },
    ]);
  });

  test('holds metadata only', async () => {
    const { cs, ask, approved, owner, audit } = await withOwner();
    const args = { path: '/srv/private' };
    const lease = await cs.leases.claim((await approved({ args, reason: 'private', title: 'private' })).id, {
      ...CALL,
      args,
    });
    await cs.leases.consume(lease.id);
    await owner.answer(await ask(), 'deny', { note: 'private', name: 'private' });
    const standing = await cs.leases.issue({
      capability: 'read',
      grantee: 'a',
      constraints: { mounts: ['/srv/private'] },
    });
    const text = JSON.stringify(await audit());
    for (const forbidden of ['private', 'sha256:', lease.id, standing.id]) expect(text).not.toContain(forbidden);
  });

  test("an audit sink gets each of its own process's entries once", async () => {
    const copies: AuditEntry[] = [];
    const { approved, audit, pass, dataDir, clock } = await withOwner({}, { onAudit: (entry) => copies.push(entry) });
    await (await setUp({}, { dataDir, clock })).ask({ tool: 'elsewhere' });
    const { id } = await approved();
    await pass(SECOND);
    expect(copies).toEqual(await audit(id));
  });
});
