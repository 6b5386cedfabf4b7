import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { applyKeep } from '../../src/core/operations/retention.ts';
import { verifyChain } from '../../src/store/audit-chain.ts';
import { Sqlite } from '../../src/store/sqlite-driver.ts';
import { freshSqlite, onEachDatabase } from '../store/databases.ts';
import { manifest, restore } from '../store/released-store.ts';
import { FakeClock } from '../support/clock.ts';
import { startCli } from '../support/daemon.ts';
import { MemoryAdapter } from '../support/memory-adapter.ts';
import { CALL, failure, HOUR, MINUTE, setUp, withOwner } from './kit.ts';

const DAY = 24 * HOUR;
const RULES = [
  { tool: 'ls', action: 'allow' },
  { tool: 'wipe', action: 'deny' },
];
const RAN = { tool: 'ls', claim: { claimId: 'claim-1', result: 'succeeded' } };

async function later({ pass, service }, ms: number) {
  await pass(ms);
  await applyKeep(service.engine.context);
}

onEachDatabase((fresh) => {
  async function start(limits: object = { keep: '1d' }, options = {}) {
    const place = await fresh();
    const { dataDir, databaseUrl } = place;
    const kit = await setUp({ rules: RULES, limits }, { dataDir, databaseUrl, ...options });
    const count = async (table: string) => Number((await place.sql(`select count(*) as n from ${table}`))[0].n);
    return { ...kit, place, count, store: kit.service.store };
  }

  test('deletes old requests, their cards and their audit rows, and the audit verifies from a checkpoint', async () => {
    const bot = new MemoryAdapter();
    const kit = await start({ keep: '1d' }, { adapters: [bot] });
    const { ask, gate, count, store, place } = kit;
    const carded = await ask(CALL);
    const card = await bot.until(() => bot.messages[0]);
    await gate.cancel(carded.id);
    await bot.until(() => card.buttons.length === 0);
    await ask(RAN);
    const old = await store.head();
    await later(kit, 23 * HOUR);
    expect([await count('approvals'), await count('outbox')]).toEqual([2, 1]);
    const young = await ask(RAN);
    await later(kit, 2 * HOUR);

    expect(await Promise.all(['approvals', 'asks', 'outbox'].map(count))).toEqual([1, 1, 0]);
    await expect(gate.get(carded.id)).rejects.toMatchObject(failure('not-found'));
    const rows = await store.auditAfter(0, 99);
    expect(rows.map((row) => row.approvalId ?? row.event)).toEqual([...Array(4).fill(young.id), 'trimmed']);
    const checkpoint = { seq: old.auditSeq, hash: old.auditHash };
    expect(await verifyChain(store, checkpoint)).toMatchObject({ ok: true, checkpoint });
    expect(await verifyChain(store, { ...checkpoint, hash: 'other' })).toMatchObject({ fault: 'rewritten' });

    const tooOld = await startCli(['audit', 'verify', '--head', `1:${'a'.repeat(64)}`], { env: place.env }).exited;
    expect(tooOld).toMatchObject({ code: 1, stdout: expect.stringMatching(/before the checkpoint.*intact up to/s) });
    await place.sql(`update audit set entry = replace(entry, 'approved', 'denied') where seq = ${rows[1].seq}`);
    expect(await verifyChain(store)).toEqual({ ok: false, seq: rows[1].seq, fault: 'altered' });
  });

  test('leaves a broken audit as it is, and says so', async () => {
    const kit = await start();
    await kit.ask(RAN);
    await kit.place.sql('delete from audit where seq = 3');
    await later(kit, 2 * DAY);
    expect(await verifyChain(kit.store)).toEqual({ ok: false, seq: 3, fault: 'missing' });
    expect(kit.log.lines).toContainEqual(expect.objectContaining({ message: expect.stringContaining('at row 3') }));
  });

  test('takes no checkpoint that the audit does not record', async () => {
    const { ask, store, place } = await start();
    await ask(RAN);
    const { auditHash: hash } = await store.head();
    await ask(RAN);
    await place.sql('delete from audit where seq <= 4');
    await store.write(async (tx) => tx.put({ name: 'audit-checkpoint' }, '', { seq: 4, hash, at: 1 }));
    expect(await verifyChain(store)).toEqual({ ok: false, seq: 4, fault: 'unrecorded' });
  });
});

describe('with `keep`', () => {
  test('an idle store comes to rest', async () => {
    const kit = await setUp({ rules: RULES, limits: { keep: '1d' } });
    await kit.ask(RAN);
    for (let round = 0; round < 3; round++) await later(kit, 2 * DAY);
    expect(await kit.audit()).toMatchObject([{ event: 'trimmed' }]);
    expect((await kit.service.store.head()).auditSeq).toBe(5);
  });

  test('an open request stays, with all its audit rows', async () => {
    const kit = await withOwner({ rules: RULES, limits: { keep: '1d', wait: '9d' } });
    const [open, ran] = [await kit.ask(CALL), await kit.ask(RAN)];
    await later(kit, 2 * DAY);
    expect(await kit.service.store.approval(ran.id)).toBeUndefined();
    expect((await kit.gate.get(open.id)).facts.params).toEqual(CALL.args);
    expect((await kit.audit())[0]).toMatchObject({ event: 'requested', approvalId: open.id });
  });

  test("a deleted call's id stays spent for a week", async () => {
    const kit = await setUp({ rules: RULES, limits: { keep: '1h' } });
    const call = { ...RAN, args: {}, callId: 'once' };
    const { id } = await kit.ask(call);
    await later(kit, 6 * DAY);
    expect(await kit.service.store.approval(id)).toBeUndefined();
    await expect(kit.ask(call)).rejects.toMatchObject(failure('call-conflict'));
    await later(kit, 2 * DAY);
    await expect.poll(() => kit.service.store.documents({ name: 'spent' })).toEqual([]);
  });

  test('a spent standing lease goes, and an active one stays', async () => {
    const { cs, pass, service } = await setUp({ limits: { keep: '1d' } });
    const issue = () => cs.leases.issue({ capability: 'send', grantee: 'mailer', uses: 1 });
    const [spent, active] = [await issue(), await issue()];
    await cs.leases.consume(spent.id);
    await pass(2 * DAY);
    await expect.poll(() => service.store.documents({ name: 'lease' })).toMatchObject([{ id: active.id }]);
  });

  test('a short one does not reset the cool-down', async () => {
    const kit = await withOwner({ limits: { keep: '1s' } });
    await kit.owner.answer(await kit.ask(CALL), 'deny');
    await later(kit, MINUTE / 2);
    expect(await kit.ask(CALL)).toMatchObject({ source: 'rate-limit' });
  });

  test("another program's requests stay, and so do their audit rows", async () => {
    const daemon = await setUp({ rules: RULES, limits: { keep: '1d' } });
    const { dataDir, clock } = daemon;
    const other = await setUp({ rules: RULES }, { dataDir, clock, library: { agent: 'bot', tenant: 'default' } });
    const [first, theirs, last] = [await daemon.ask(RAN), await other.ask(RAN), await daemon.ask(RAN)];
    await later(daemon, 2 * DAY);
    const stored = await Promise.all([first, theirs, last].map(({ id }) => daemon.service.store.approval(id)));
    expect(stored.map(Boolean)).toEqual([false, true, false]);
    expect((await daemon.audit())[0]).toMatchObject({ event: 'requested', approvalId: theirs.id });
  });

  test('an upgraded store is only blanked for one more period, with a warning', async () => {
    const place = await freshSqlite();
    await restore(place);
    const clock = new FakeClock();
    clock.skip(manifest.now + 100 * DAY - clock.now());
    const kit = await setUp({ limits: { keep: '30d' } }, { dataDir: place.dataDir, clock });
    const first = async () => (await kit.service.store.auditAfter(0, 1))[0].seq;
    await later(kit, 0);
    await later(kit, 29 * DAY);
    expect(await first()).toBe(1);
    expect(kit.log.lines.filter(({ message }) => message.includes('keepAudit'))).toHaveLength(1);
    await later(kit, 2 * DAY);
    expect(await first()).toBeGreaterThan(1);
    expect(await verifyChain(kit.service.store)).toMatchObject({ ok: true });
  });
});

test('a refusal that nobody saw stores a clipped summary, and a retry still finds it', async () => {
  const { ask, dataDir } = await setUp({ rules: RULES });
  const many = Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`name${at}`, ['some words '.repeat(30)]]));
  const args = { line: `echo ${'some words '.repeat(20_000)}end`, ...many };
  for (const tool of ['wipe', 'asks-nobody']) {
    const call = { tool, args, display: { kind: 'command', command: 'line' }, callId: tool };
    const { id, facts, state } = await ask(call);
    expect([state === 'approved', facts.params['…']]).toEqual([false, '488 more not stored']);
    expect(facts.command).toMatch(/^echo some .*…\[\d+ characters not stored\]….* end$/);
    expect((await ask(call)).id).toBe(id);
  }
  const db = new Sqlite(join(dataDir, 'countersign.db'));
  expect(db.prepare('select max(length(ask) + length(presentation)) from asks').pluck().get()).toBeLessThan(4500);
  db.close();
});
