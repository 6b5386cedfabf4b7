import { expect, it } from 'vitest';
import type { Collection, Store } from '../../src/core/model/store-port.ts';
import { verifyChain } from '../../src/store/audit-chain.ts';
import { SERVER_PATIENCE_MS } from '../../src/store/postgres-session.ts';
import { onEachDatabase, onPostgres, open } from './databases.ts';
import { change, insert, record, settled } from './records.ts';

const COUNTS: Collection<number> = { name: 'count' };

function increment(store: Store, after = () => {}) {
  return store.write(async (tx) => {
    const count = ((await tx.document(COUNTS, 'n')) ?? 0) + 1;
    tx.put(COUNTS, 'n', count);
    tx.audit({ at: count, event: 'voted' });
    tx.afterCommit(after);
    return count;
  });
}

onEachDatabase((fresh) => {
  it('commits the steps that arrive together once, in order', async () => {
    const store = await open(await fresh());
    const { version } = await store.head();
    expect(await Promise.all([increment(store), increment(store), increment(store)])).toEqual([1, 2, 3]);
    await store.write((tx) => tx.document(COUNTS, 'n'));
    expect((await store.head()).version).toBe(version + 1);
  });

  it('shows nothing of a step to readers before its commit', async () => {
    const store = await open(await fresh());
    const seen = await store.write(async (tx) => {
      tx.put(COUNTS, 'n', 1);
      return [await tx.document(COUNTS, 'n'), await store.document(COUNTS, 'n')];
    });
    expect(seen).toEqual([1, undefined]);
  });

  it.each(['throws at once', 'throws after writing', 'breaks a constraint'])(
    'lets a step that %s fail alone, and leave nothing',
    async (how) => {
      const store = await open(await fresh());
      await insert(store, record(1));
      let told = 0;
      const good = () => increment(store, () => told++);
      const bad = () =>
        store.write(async (tx) => {
          tx.afterCommit(() => (told += 100));
          if (how !== 'throws at once') tx.put(COUNTS, 'n', 100);
          if (how !== 'throws at once') tx.audit({ at: 0, event: 'paused' });
          if (how !== 'breaks a constraint') throw new Error('its own fault');
          tx.insert(record(1));
        });
      const results = await Promise.allSettled([good(), bad(), good(), good(), bad(), good()]);
      expect(results.map((result) => (result.status === 'fulfilled' ? result.value : '-')).join('')).toBe('1-23-4');
      expect(told).toBe(4);
      expect(await store.head()).toMatchObject({ auditSeq: 4, open: { agent: 1 } });
      expect(await verifyChain(store)).toMatchObject({ ok: true });
    },
  );

  it("sees another process's write, whatever it has read before", async () => {
    const place = await fresh();
    const [one, two] = [await open(place), await open(place)];
    await insert(one, record(1));
    await change(two, record(1), settled('denied'));
    expect((await one.write((tx) => tx.approval('id-1')))?.status.settlement?.state).toBe('denied');
    const counts = [await increment(one), await increment(two), await increment(one)];
    expect(counts).toEqual([1, 2, 3]);
  });

  it('gives a lock to one holder at a time, until it is released or its store is closed', async () => {
    const place = await fresh();
    const [one, two] = [await open(place), await open(place)];
    const lock = await one.lock('bot');
    expect([lock?.held(), await one.lock('bot'), await two.lock('bot')]).toEqual([true, undefined, undefined]);
    expect((await two.lock('other', { once: true }))?.held()).toBe(true);
    await lock?.release();
    const next = await two.lock('bot');
    expect([lock?.held(), next?.held()]).toEqual([false, true]);
    await two.close();
    expect(next?.held()).toBe(false);
    await expect.poll(async () => (await one.lock('bot'))?.held()).toBe(true);
  });

  it('finishes the writes that it has taken when it closes, and refuses later ones', async () => {
    const place = await fresh();
    const store = await open(place);
    const [count] = await Promise.all([increment(store), store.close()]);
    await expect(increment(store)).rejects.toMatchObject({ code: 'unavailable' });
    await expect(store.lock('bot')).rejects.toMatchObject({ code: 'unavailable' });
    expect([count, await (await open(place)).document(COUNTS, 'n')]).toEqual([1, 1]);
  });
});

onPostgres((fresh) => {
  it('takes the write lock and the named locks from a process that freezes, which knows it on waking', async () => {
    const place = await fresh();
    const [frozen, other] = [await open(place), await open(place)];
    const lock = await frozen.lock('bot');
    let heldOnWaking: boolean | undefined;
    const write = frozen.write(async (tx) => {
      tx.put(COUNTS, 'n', 100);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, SERVER_PATIENCE_MS + 1000);
      heldOnWaking = lock?.held();
    });
    await expect(write).rejects.toMatchObject({ code: 'unavailable' });
    expect([heldOnWaking, (await other.lock('bot'))?.held()]).toEqual([false, true]);
    expect([await increment(other), await increment(frozen)]).toEqual([1, 2]);
  });
});
