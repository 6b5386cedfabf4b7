import type { Engine } from '../../core/engine.ts';
import { agentKey } from '../../core/model/record.ts';
import { Sender, type Target } from './sender.ts';

/** Tells each agent that has a `notify` address when its requests settle. Each has a sender, so none waits for another. */
export class Webhooks {
  readonly #engine: Engine;
  #senders = new Map<string, Sender>();
  #retired: Promise<unknown> = Promise.resolve();

  constructor(engine: Engine, targets: Target[]) {
    this.#engine = engine;
    this.replace(targets);
    engine.subscribe(({ entry, record }) => {
      if (entry.event === 'settled' && record) this.#senders.get(record.ask.keys.agent)?.wake();
    });
  }

  /** What is still owed goes to an agent's new address. */
  replace(targets: Target[]): void {
    const old = this.#senders;
    this.#senders = new Map();
    for (const target of targets) {
      const key = agentKey(target);
      const sender = old.get(key) ?? new Sender(this.#engine, target);
      sender.target = target;
      this.#senders.set(key, sender);
      old.delete(key);
    }
    this.#retired = Promise.allSettled([this.#retired, ...[...old.values()].map((sender) => sender.stop())]);
  }

  /** How many agents' last webhook from this process failed. */
  failing(): number {
    return [...this.#senders.values()].filter((sender) => sender.isFailing).length;
  }

  async stop(): Promise<void> {
    this.replace([]);
    await this.#retired;
  }
}
