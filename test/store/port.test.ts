import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Collection } from '../../src/core/model/store-port.ts';
import { onEachDatabase, open } from './databases.ts';
import { change, insert, record, seqs, settled } from './records.ts';

const NOTES: Collection<{ group: string; until?: number }> = {
  name: 'note',
  groupOf: (note) => note.group,
  expiryOf: (note) => note.until,
};
const MISSED = { pushes: [{ seat: 's', who: { platform: 'telegram', userId: '1' }, received: false }] };

onEachDatabase((fresh) => {
  const start = async () => open(await fresh());

  it('lists long requests whole, and lets other work in between them', async () => {
    const store = await start();
    const records = [1, 2, 3].map((seq) => record(seq, { pushedAt: 1 }, {}, { reason: '長'.repeat(seq * 15_000) }));
    await insert(store, ...records);
    let turns = 0;
    const count = () => (turns++ < 2 ? setImmediate(count) : undefined);
    setImmediate(count);
    expect(await store.shown({ which: 'open', limit: 5 })).toEqual(records.toReversed());
    expect(turns).toBe(3);
    expect(await store.write((tx) => tx.approvalsAfter(0, 2))).toEqual(records.slice(0, 2));
  });

  it('finds an approval by id, place in line and call, and nothing by an id that it never issued', async () => {
    const store = await start();
    const first = record(1, {}, { call: 'call' });
    await insert(store, first, record(2));
    expect(await store.approval('id-1')).toEqual(first);
    expect(await store.approvalAt(1)).toEqual(first);
    expect(await store.write((tx) => tx.approvalOfCall('call'))).toEqual(first);
    expect(seqs(await store.approvalsAfter(1, 5))).toEqual([2]);
    for (const id of ['id-3', '', 'id-1\0', '\ud800', "' or 1=1", 'x'.repeat(9999)]) {
      expect([await store.approval(id), await store.outboxItem(id), ...(await store.outboxOf(id))]).toEqual([
        undefined,
        undefined,
      ]);
    }
  });

  it('frees the call of a discarded request, and never its id', async () => {
    const store = await start();
    const first = record(1, { pushedAt: 1 }, { call: 'call' });
    await insert(store, first);
    await change(store, first, { ...settled('cancelled'), discarded: true });
    await insert(store, record(2, {}, { call: 'call' }));
    expect(await store.asked({ by: { agent: 'agent' }, limit: 9 })).toEqual([2]);
    expect(await store.shown({ which: 'settled', place: 'place', limit: 9 })).toEqual([]);
    await expect(insert(store, { ...record(3), id: first.id })).rejects.toMatchObject({ code: 'unavailable' });
  });

  it('lists pushed approvals by place and kind, newest first, in pages', async () => {
    const store = await start();
    const pushed = { pushedAt: 1 };
    await insert(
      store,
      record(1, pushed),
      record(2, { ...pushed, ...MISSED }),
      record(3, { ...pushed, ...MISSED, ...settled('denied') }),
      record(4),
      record(5, pushed, { place: 'elsewhere' }),
    );
    const shown = async (query: object) => seqs(await store.shown({ which: 'open', limit: 9, ...query }));
    expect(await shown({ place: 'place' })).toEqual([2, 1]);
    expect(await shown({})).toEqual([5, 2, 1]);
    expect(await shown({ beforeSeq: 5, limit: 1 })).toEqual([2]);
    for (const place of ['place', undefined]) {
      expect(await shown({ which: 'missed', place })).toEqual([2]);
      expect(await shown({ which: 'settled', place })).toEqual([3]);
    }
  });

  it("lists an agent's or a session's approvals across states, whatever the cursor", async () => {
    const store = await start();
    const others = [record(4, {}, { agent: 'other', session: 'other' }), record(5, {}, { session: 'second' })];
    await insert(store, record(1, settled('denied')), record(2), record(3, settled('approved')), ...others);
    const asked = (query: object) => store.asked({ by: { agent: 'agent' }, limit: 9, ...query });
    expect(await asked({})).toEqual([5, 3, 2, 1]);
    expect(await asked({ beforeSeq: 5, limit: 2 })).toEqual([3, 2]);
    expect(await asked({ state: 'pending' })).toEqual([5, 2]);
    expect(await asked({ by: { session: 'session' } })).toEqual([3, 2, 1]);
    expect(await asked({ beforeSeq: 1e30 })).toEqual([5, 3, 2, 1]);
    expect(await asked({ beforeSeq: 2.5 })).toEqual([2, 1]);
    expect(await asked({ beforeSeq: Number.NaN })).toEqual([]);
  });

  it('knows what can still change, and what is due first', async () => {
    const store = await start();
    const approved = record(2, { ...settled('approved'), lease: { status: 'active', expiresAt: 200 } }, { turn: 't' });
    const waiting = record(1, { expiresAt: 300.5 }, { turn: 't' }, { process: 'p' });
    await insert(store, waiting, approved, record(3, settled('denied'), { turn: 't' }, { process: 'p' }));
    expect(await store.live('all')).toEqual(['id-2', 'id-1']);
    expect(await store.live({ turn: 't' })).toEqual(['id-2', 'id-1']);
    expect(await store.live({ process: 'p' })).toEqual(['id-1']);
    expect(await store.soonestDue(9)).toEqual([
      { id: 'id-2', dueAt: 200 },
      { id: 'id-1', dueAt: 301 },
    ]);
    await change(store, approved, { outcome: 'succeeded' });
    await change(store, waiting, settled('expired'));
    expect([await store.live('all'), await store.live({ turn: 't' }), await store.soonestDue(9)]).toEqual([[], [], []]);
  });

  it("counts what stands in a new card's way", async () => {
    const store = await start();
    const open = record(2, { pushedAt: 60 });
    const denied = record(1, { pushedAt: 50, ...settled('denied', 100) });
    await insert(store, denied, open, record(3), record(4, { pushedAt: 70, ...settled('approved') }));
    const look = (pushed: number, denied: number) =>
      store.write(async (tx) => ({
        ...(await tx.pressure(record(0), { pushed, denied })),
        first: (await tx.approval((await tx.queue('session'))[0]?.id ?? ''))?.seq,
        open: tx.openCount('agent'),
      }));
    expect(await look(49, 99)).toEqual({ inSession: 2, twins: 2, denied: true, cards: 2, first: 2, open: 2 });
    await change(store, open, settled('approved'));
    expect(await look(50, 100)).toEqual({ inSession: 1, twins: 1, denied: false, cards: 0, first: 3, open: 1 });
  });

  it('changes an ask only by redacting it', async () => {
    const store = await start();
    const first = record(1, {}, {}, { text: 'kept' });
    const edited = record(1, settled('denied'), {}, { text: 'blank' });
    await insert(store, first);
    await store.write(async (tx) => tx.update(edited, first));
    expect(await store.approval('id-1')).toEqual({ ...edited, ask: first.ask });
    await store.write(async (tx) => tx.redact(edited));
    expect(await store.write((tx) => tx.approval('id-1'))).toEqual(edited);
  });

  it('keeps documents by shelf and group, until they are removed or swept', async () => {
    const store = await start();
    await store.write(async (tx) => {
      tx.put(NOTES, 'a', { group: 'old' });
      tx.put(NOTES, 'a', { group: 'one', until: 10 });
      tx.put(NOTES, 'b', { group: 'two', until: 11 });
      tx.put(NOTES, 'c', { group: 'two' });
      tx.put({ name: 'other' }, 'a', 0);
    });
    expect(await store.documents(NOTES, 'one')).toEqual([{ group: 'one', until: 10 }]);
    expect([await store.documents(NOTES, 'old'), await store.document({ name: 'other' }, 'a')]).toEqual([[], 0]);
    const counts = await store.write(async (tx) => {
      const before = (await tx.documents(NOTES)).length;
      tx.sweepDocuments(10);
      const swept = (await tx.documents(NOTES)).length;
      tx.remove(NOTES, 'c');
      return [before, swept, (await tx.documents(NOTES)).length];
    });
    expect(counts).toEqual([3, 2, 1]);
  });

  it("pages through an account's due cards, and wakes those of an approval", async () => {
    const store = await start();
    const item = (id: string, dueAt?: number, account = 'bot') => ({ id, approvalId: id, account, dueAt, body: [id] });
    await store.write(async (tx) => {
      for (const each of [item('b', 5), item('a', 5), item('c', 3), item('d'), item('e', 1, 'x')]) tx.putOutbox(each);
    });
    const due = async (dueAt: number, id: string) =>
      (await store.outboxDue('bot', { dueAt, id }, 2)).map((each) => each.id);
    expect([await due(-1, ''), await due(5, 'a')]).toEqual([['c', 'a'], ['b']]);
    await store.write(async (tx) => {
      tx.wakeOutbox('d', 9);
      tx.putOutbox({ ...item('b'), body: 'sent' });
    });
    expect(await due(5, 'a')).toEqual(['d']);
    expect(await store.outboxOf('d')).toEqual([item('d', 9)]);
    expect(await store.outboxItem('b')).toEqual({ ...item('b'), body: 'sent' });
  });

  it('numbers the audit without gaps, and keeps the head across a restart', async () => {
    const place = await fresh();
    const store = await open(place);
    await store.write(async (tx) => {
      for (let at = 1; at <= 150; at++) tx.audit({ at, event: 'paused' });
      tx.setPaused(true);
    });
    await store.close();
    const again = await open(place);
    const expected = Array.from({ length: 149 }, (_, index) => ({ seq: index + 2, at: index + 2, event: 'paused' }));
    expect(await again.auditAfter(1, 999)).toEqual(expected);
    expect(await again.head()).toMatchObject({ auditSeq: 150, paused: true });
  });

  it('gives back any text exactly, NUL, lone surrogates and long keys included', async () => {
    const store = await start();
    const unit = fc.oneof(fc.constantFrom(0, 0xd800, 0xdc00, 0xfffd, 0x5c, 0x27), fc.nat(0xffff));
    const texts = fc.string({ unit: unit.map((code) => String.fromCharCode(code)), maxLength: 4000, size: 'max' });
    let seq = 0;
    const property = fc.asyncProperty(texts, async (text) => {
      const stored = record(++seq, { note: text }, {}, { text });
      await store.write(async (tx) => {
        tx.insert(stored);
        tx.put(NOTES, text, { group: text });
        tx.putOutbox({ id: 'card', approvalId: stored.id, account: 'bot', body: text });
        tx.audit({ at: 1, event: 'requested', tool: text });
      });
      expect(await store.approval(stored.id)).toEqual(stored);
      expect(await store.document(NOTES, text)).toEqual({ group: text });
      expect(await store.documents(NOTES, text)).toEqual([{ group: text }]);
      expect((await store.outboxItem('card'))?.body).toBe(text);
      expect((await store.auditAfter(seq - 1, 1))[0].tool).toBe(text);
    });
    await fc.assert(property, { seed: 7, numRuns: 25, examples: [['\0'], ['\ud800'], ['\udc00'], ['\ufffd'], ['']] });
  });
});
