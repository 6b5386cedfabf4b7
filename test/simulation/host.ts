import { setImmediate } from 'node:timers/promises';
import { vi } from 'vitest';
import type { Clock } from '../../src/base/clock.ts';
import type { Adapter, AdapterEvents } from '../../src/chat-surface/adapter.ts';
import type { Lock, Tx } from '../../src/core/model/store-port.ts';
import type { Attendance, Surface } from '../../src/core/runtime/surfaces.ts';
import { createCountersign } from '../../src/library/countersign.ts';
import { Service, type ServiceOptions } from '../../src/library/service.ts';
import { DatabaseFault } from '../../src/store/faults.ts';
import type { SqlTx } from '../../src/store/transaction.ts';
import { identityOf } from './cast.ts';
import { hold } from './invariant.ts';

/** `lost`: the commit is durable, and is reported as failed. */
export type CommitFate = 'done' | 'failed' | 'lost' | 'killed-before' | 'killed-after';

/** A replica is the daemon's program in another process. The library is another program. */
export type Role = 'daemon' | 'replica' | 'library';

interface HostOptions extends ServiceOptions {
  clock: Required<Clock>;
  adapters: Adapter[];
  nextCommit(): CommitFate;
}

const MAX_TURNS = 1000;

const never = () => new Promise<never>(() => {});

/** One life of a process. Once killed it gets no timer, and reaches neither the store nor a platform. */
export class Host {
  readonly role: Role;
  service!: Service;
  dead = false;
  /** Where it takes each platform's taps and commands, while it listens. */
  readonly listeners = new Map<Adapter, AdapterEvents>();
  #writing = 0;
  readonly #locks: Lock[] = [];
  readonly #seats = new Map<string, Attendance>();
  readonly #surfaces = new Map<string, Surface>();

  constructor(role: Role) {
    this.role = role;
  }

  /** Resolves once none of them will do more until time passes. */
  static async idle(hosts: Host[]) {
    for (let turns = 0, quietTurns = 0; quietTurns < 2; turns++) {
      hold('every request settles', turns < MAX_TURNS, 'a process never comes to rest');
      await setImmediate();
      quietTurns = hosts.some((host) => host.#writing > 0) ? 0 : quietTurns + 1;
    }
  }

  /** Opens the store. Resolves to the rest of the start, which may need time to pass. */
  async open(options: HostOptions): Promise<() => Promise<unknown>> {
    if (this.role !== 'library') {
      const service = await this.#openService(options);
      return () => service.start();
    }
    // `createCountersign` keeps its service to itself, so that is caught on its way.
    const spy = vi.spyOn(Service, 'open');
    const opening = new Promise((resolve) =>
      spy.mockImplementation((own) => {
        spy.mockRestore();
        return this.#openService({ ...own, ...options, settings: own.settings }).finally(() => resolve(own));
      }),
    );
    const creating = createCountersign({ ...options.settings, dataDir: options.dataDir, agent: 'library' });
    await Promise.race([opening, creating]);
    return () => creating;
  }

  /** A person's seat at a surface inside this process. */
  seat(place: string, who: string) {
    const surface = this.#surfaces.get(place) ?? this.service.engine.surfaces.register(place);
    const seat =
      this.#seats.get(`${place} ${who}`) ?? surface.attend(identityOf(who), { requested() {}, settled() {} });
    this.#surfaces.set(place, surface);
    this.#seats.set(`${place} ${who}`, seat);
    return seat;
  }

  async #openService({ clock, adapters, nextCommit, ...options }: HostOptions) {
    this.service = await Service.open({
      ...options,
      clock: {
        now: () => clock.now(),
        monotonic: () => clock.monotonic(),
        uptime: () => clock.uptime(),
        after: (ms, callback) => clock.after(ms, () => this.dead || callback()),
      },
      adapters: adapters.map((adapter) => this.#mortal(adapter)),
    });
    const { store } = this.service;
    const [write, lock] = [store.write.bind(store), store.lock.bind(store)];
    const rigged = new WeakSet<Tx>();
    store.write = (work, arriving) => {
      if (this.dead) return never();
      this.#writing++;
      return write((tx) => {
        if (!rigged.has(tx)) this.#rig(tx as SqlTx, nextCommit);
        rigged.add(tx);
        return work(tx);
      }, arriving).finally(() => this.#writing--);
    };
    store.lock = async (...request) => {
      const taken = this.dead ? await never() : await lock(...request);
      if (taken) this.#locks.push(taken);
      return taken;
    };
    return this.service;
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
    const own = {
      // As with a webhook, a replica gets taps even while the other process holds the bot.
      attached: this.role === 'replica',
      listen: async (events: AdapterEvents) => void this.listeners.set(adapter, events),
      stop: async () => void this.listeners.delete(adapter),
    };
    return new Proxy(adapter, {
      get: (target, key) => {
        const member = Reflect.get(Object.hasOwn(own, key) ? own : target, key);
        if (this.dead && calls.includes(key)) return never;
        return typeof member === 'function' ? member.bind(target) : member;
      },
    });
  }
}
