import { expect, it } from 'vitest';
import { verifyChain } from '../../src/store/audit-chain.ts';
import { FakeClock } from '../support/clock.ts';
import { OWNER, startService } from '../support/service.ts';
import { onEachDatabase } from './databases.ts';

const AWKWARD = 'a\0b\ud800c\udfff';

onEachDatabase((fresh) => {
  async function start(options = {}) {
    const { dataDir, databaseUrl } = await fresh();
    const started = await startService({ dataDir, databaseUrl, ...options });
    return { ...started, desk: await started.attend() };
  }

  it('takes a call from the ask to its outcome, with NUL and lone surrogates in every field', async () => {
    const { gate, service, desk, log } = await start();
    const call = { tool: AWKWARD, args: { [AWKWARD]: AWKWARD } };
    const names = { sessionId: AWKWARD, turnId: AWKWARD, callId: AWKWARD, reason: AWKWARD, scope: { user: AWKWARD } };
    const { id } = (await gate.ask({ ...call, ...names }, {})).asked;
    expect((await gate.ask({ ...call, ...names }, {})).asked.id).toBe(id);
    await desk.answer(await desk.next());
    expect((await gate.list({ sessionId: AWKWARD })).items).toMatchObject([{ id, facts: { params: call.args } }]);

    const mangled = { ...call, args: { [AWKWARD]: AWKWARD.toWellFormed() } };
    await expect(gate.claim(id, mangled)).rejects.toMatchObject({ code: 'fingerprint-mismatch' });
    const claims = await Promise.allSettled(['a', 'b', 'c'].map((name) => gate.claim(id, { ...call, claimId: name })));
    expect(claims.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'rejected']);
    expect(await gate.finish(id, 'a', 'succeeded')).toMatchObject({ by: OWNER, outcome: 'succeeded' });

    const events = (await service.store.auditAfter(0, 99)).map(({ event }) => event);
    expect(events).toEqual(['requested', 'pushed', 'settled', 'claimed', 'finished']);
    expect(await verifyChain(service.store)).toMatchObject({ ok: true });
    expect(log.lines.filter(({ level }) => level === 'error')).toEqual([]);
  });

  it('blanks the facts of old approvals and leaves the audit whole, on a clock with fractions', async () => {
    const clock = new FakeClock();
    clock.skip(0.25);
    const { gate, service, desk, idle } = await start({ clock, settings: { limits: { keep: '1h', keepAudit: '1d' } } });
    const { id } = (await gate.ask({ tool: 'mail', args: { to: 'someone' } }, {})).asked;
    await desk.answer(await desk.next(), 'deny');
    await idle();
    clock.advance(2 * 3_600_000);
    await expect.poll(async () => (await gate.get(id, {})).facts, { timeout: 20_000 }).toEqual({ params: {} });
    expect(await verifyChain(service.store)).toMatchObject({ ok: true, head: { seq: 3 } });
  });
});
