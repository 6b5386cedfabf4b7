import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../../src/base/clock.ts';
import type { Adapter } from '../../src/chat-surface/adapter.ts';
import type { Lock, Tx } from '../../src/core/model/store-port.ts';
import { Service, type ServiceOptions } from '../../src/library/service.ts';
import { DatabaseFault } from '../../src/store/faults.ts';
import type { SqlTx } from '../../src/store/transaction.ts';
import { hold } from './invariant.ts';

/** `lost`: the commit is durable, and is reported as failed. */
export type CommitFate = 'done' | 'failed' | 'lost' | 'killed-before' | 'killed-after';

interface HostOptions extends ServiceOptions {
  clock: Clock;
  adapters: Adapter[];
  nextCommit(): CommitFate;
}

const MAX_TURNS = 1000;

const never = () => new Promise<never>(() => {});

/** One life of the process. Once killed it gets no timer, and reaches neither the store nor a platform. */
export class Host {
  service!: Service;
  dead = false;
  #writing = 0;
  readonly #locks: Lock[] = [];

  async open({ clock, adapters, nextCommit, ...options }: HostOptions) {
    this.service = await Service.open({
      ...options,
      clock: { now: () => clock.now(), after: (ms, callback) => clock.after(ms, () => this.dead || callback()) },
      adapters: adapters.map((adapter) => this.#mortal(adapter)),
    });
    const { store } = this.service;
    const [write, lock] = [store.write.bind(store), store.lock.bind(store)];
    const rigged = new WeakSet<Tx>();
    store.write = (work) => {
      if (this.dead) return never();
      this.#writing++;
      return write((tx) => {
        if (!rigged.has(tx)) this.#rig(tx as SqlTx, nextCommit);
        rigged.add(tx);
        return work(tx);
      }).finally(() => this.#writing--);
    };
    store.lock = async (...request) => {
      const taken = this.dead ? await never() : await lock(...request);
      if (taken) this.#locks.push(taken);
      return taken;
    };
  }

  /** Resolves once nothing more will happen until time passes. */
  async idle() {
    for (let turns = 0, quietTurns = 0; quietTurns < 2; turns++) {
      hold('every request settles', turns < MAX_TURNS, 'the process never comes to rest');
      await setImmediate();
      quietTurns = this.#writing > 0 ? 0 : quietTurns + 1;
    }
  }

  /** Does what the system does for a process that has gone: it closes its files and frees its locks. */
  async bury() {
    this.dead = true;
    await this.service.store.close();
    for (const lock of this.#locks) if (lock.held()) await lock.release();
  }

  #rig(tx: SqlTx, nextCommit: () => CommitFate) {
    const commit = tx.commit.bind(tx);
    tx.commit = async () => {
      if (this.dead) throw new DatabaseFault('killed');
      const fate = tx.changes === 0 ? 'done' : nextCommit();
      if (fate !== 'failed' && fate !== 'killed-before') await commit();
      this.dead = fate.startsWith('killed');
      if (fate !== 'done') throw new DatabaseFault(fate);
    };
  }

  #mortal(adapter: Adapter): Adapter {
    const calls: PropertyKey[] = ['identify', 'listen', 'stop', 'send', 'sendFile', 'edit'];
    return new Proxy(adapter, {
      get: (target, key) => {
        const member = Reflect.get(target, key);
        if (this.dead && calls.includes(key)) return never;
        return typeof member === 'function' ? member.bind(target) : member;
      },
    });
  }
}
