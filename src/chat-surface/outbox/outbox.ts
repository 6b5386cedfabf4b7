import { setMaxListeners } from 'node:events';
import { Alarm } from '../../base/alarm.ts';
import { backgroundClock, sleep, systemClock } from '../../base/clock.ts';
import type { Bot } from '../bot.ts';
import { destinationKey } from '../routing.ts';
import type { Shared } from '../shared.ts';
import {
  bringForward,
  type CardItem,
  type Delivery,
  dueCards,
  type Job,
  loadJob,
  nextDelivery,
  updateCard,
} from './cards.ts';
import { type Attempt, attemptDelivery, destinationOf } from './delivery.ts';
import { Lane } from './lane.ts';
import { BACKLOG_MS, PATIENCE_MS, SendHealth, type Sending } from './send-health.ts';

/** A scan starts this far before the last one: a card is stamped before its commit, and by another replica's clock. */
const OVERLAP_MS = 10_000;
const RETRY_MS = 1000;
const DRAIN_MS = 2500;
const REPLY_PATIENCE_MS = 1000;

interface Slot {
  lane: Lane;
  /** When it joined the lane, on the monotonic clock. */
  since: number;
  started: boolean;
  /** It became due again since it was last read. */
  again: boolean;
}

/**
 * Works through one bot's due cards. Each chat has a lane for sends and one for edits, so that a slow chat delays no
 * other, and no card stays untrue behind a backlog. Memory holds only ids: the store holds the rest.
 */
export class Outbox {
  readonly #shared: Shared;
  readonly #bot: Bot;
  readonly #lanes = new Map<string, Lane>();
  readonly #running = new Set<Promise<void>>();
  readonly #asking = new Set<Promise<unknown>>();
  readonly #queued = new Map<string, Slot>();
  readonly #scan: Alarm;
  readonly #stopSends = new AbortController();
  readonly #stopEdits = new AbortController();
  readonly #health: SendHealth;
  readonly #watch: Alarm;
  readonly #reschedule: Alarm;
  #told?: string;
  #scannedTo = 0;

  constructor(shared: Shared, bot: Bot) {
    this.#shared = shared;
    this.#bot = bot;
    setMaxListeners(0, this.#stopSends.signal, this.#stopEdits.signal);
    this.#scan = new Alarm(shared.engine, 'Reading the outbox', () => this.#findDue());
    this.#health = new SendHealth(shared.engine.clock);
    this.#watch = new Alarm(shared.engine, 'Watching the outbox', async () => this.#logHealth());
    this.#reschedule = new Alarm(shared.engine, 'Rescheduling cards', async () => {
      for (const account of bot.keys) await bringForward(shared.engine, account);
      this.#scannedTo = 0;
      this.#scan.ring();
    });
    this.#scan.ring();
  }

  health(): Sending {
    const now = this.#shared.engine.clock.monotonic();
    const [oldest] = this.#queued.values();
    return this.#health.report(this.#queued.size, now - (oldest?.since ?? now));
  }

  clockSteppedBack(): void {
    this.#reschedule.ring();
  }

  /** Looks for due cards that this process was not told of. */
  scanIn(ms: number): void {
    this.#scan.ringIn(ms);
  }

  offer({ id, dueAt, body, account }: CardItem): void {
    if (dueAt === undefined || !this.#bot.keys.includes(account)) return;
    const slot = this.#queued.get(id);
    if (dueAt > this.#shared.engine.clock.now()) this.#scan.ringAt(dueAt);
    else if (slot?.started) slot.again = true;
    else {
      const isEdit = body.copies.length > 0 && dueAt !== body.remindAt;
      const key = `${isEdit} ${destinationKey(body.to)}`;
      const lane = this.#lanes.get(key) ?? new Lane();
      const { agent = '' } = body;
      // A card that waits to be sent or to remind may come to need an edit.
      if (slot?.lane !== lane) slot?.lane.delete(id, agent);
      lane.add(id, agent);
      const since = slot?.since ?? this.#shared.engine.clock.monotonic();
      this.#queued.set(id, { lane, since, started: false, again: false });
      this.#watch.ringIn(BACKLOG_MS);
      if (!this.#lanes.has(key)) this.#open(key, lane, (isEdit ? this.#stopEdits : this.#stopSends).signal);
    }
  }

  /** A quick reply can arrive before we have stored which message it is to. */
  async questionsSent(): Promise<void> {
    if (this.#asking.size === 0) return;
    await Promise.race([Promise.allSettled(this.#asking), sleep(backgroundClock, REPLY_PATIENCE_MS)]);
  }

  /** Gives the edits a moment to go out. What is left stays due in the store. */
  async stop(): Promise<void> {
    this.#stopSends.abort();
    const drain = async (): Promise<void> => {
      await Promise.all([this.#scan, this.#watch, this.#reschedule].map((alarm) => alarm.stop()));
      await this.#findDue().catch(() => {});
      while (this.#running.size > 0) await Promise.all(this.#running);
    };
    await Promise.race([drain(), sleep(systemClock, DRAIN_MS, this.#stopEdits.signal)]);
    this.#stopEdits.abort();
  }

  /** Says when a problem begins and when it ends. */
  #logHealth(): void {
    const { log } = this.#shared.engine;
    const { works, queued, problem } = this.health();
    const fields = { bot: this.#bot.key, queued };
    if (problem !== this.#told)
      log[works ? (problem ? 'warn' : 'info') : 'error'](fields, problem ?? 'No card is held up any more');
    this.#told = problem;
    if (problem || queued > 0) this.#watch.ringIn(PATIENCE_MS);
  }

  async #findDue(): Promise<void> {
    const { store, clock } = this.#shared.engine;
    const now = clock.now();
    const from = Math.min(this.#scannedTo, now) - OVERLAP_MS;
    this.#scannedTo = now;
    try {
      for (const account of this.#bot.keys) {
        for await (const item of dueCards(store, account, from, now)) this.offer(item);
      }
    } catch (error) {
      this.#scannedTo = 0;
      throw error;
    }
  }

  #open(key: string, lane: Lane, signal: AbortSignal): void {
    this.#lanes.set(key, lane);
    const running = this.#runLane(key, lane, signal);
    this.#running.add(running);
    void running.then(() => this.#running.delete(running));
  }

  async #runLane(key: string, lane: Lane, signal: AbortSignal): Promise<void> {
    for (const id of lane) {
      const slot = Object.assign(this.#queued.get(id) as Slot, { started: true });
      const item = await this.#workOn(id, slot, signal).catch((error) => this.#sitOut(error, signal));
      this.#queued.delete(id);
      if (item) this.offer(slot.again ? { ...item, dueAt: 0 } : item);
      else {
        // It may still be due, and too old for the usual scan.
        this.#scannedTo = 0;
        this.#scan.ringIn(RETRY_MS);
      }
    }
    this.#lanes.delete(key);
  }

  /** Makes a card's deliveries for as long as they belong in this lane. Resolves to the card as it was last seen. */
  async #workOn(id: string, slot: Slot, signal: AbortSignal): Promise<CardItem | undefined> {
    const { engine } = this.#shared;
    const { adapter, pacer } = this.#bot;
    let paced: Delivery['call'] | undefined;
    while (!signal.aborted && this.#bot.maySend) {
      slot.again = false;
      const job = await loadJob(engine.store, id);
      if (!job || (job.item.dueAt ?? Infinity) > engine.clock.now()) return job?.item;
      const delivery = nextDelivery(job, engine.clock.now());
      if (!delivery) return engine.write((writer) => updateCard(writer, id));
      if (paced !== delivery.call) {
        paced = delivery.call;
        const to = destinationOf(this.#shared, this.#bot, job.item.body);
        // After a wait the approval may have ended.
        if (await pacer.take(adapter.pace(delivery.call === 'edit' ? 'edit' : 'send', to), signal)) continue;
      }
      const delivering = this.#deliver(job, delivery);
      if (job.record.ask.question && delivery.call === 'send') this.#asking.add(delivering);
      const { item, pauseMs } = await delivering.finally(() => this.#asking.delete(delivering));
      if (pauseMs) await sleep(engine.clock, pauseMs, signal);
      // A card follows its files at once, so that no other card comes between.
      if (delivery.call !== 'send' || item?.body.copies.length !== 0) return item;
      paced = undefined;
    }
    return undefined;
  }

  async #deliver(job: Job, delivery: Delivery): Promise<{ item?: CardItem; pauseMs?: number }> {
    const { record, pauseMs, error } = await attemptDelivery(this.#shared, this.#bot, job, delivery);
    if (delivery.call === 'send') {
      const chat = destinationKey(job.item.body.to);
      if (error) this.#health.failed(chat, error);
      else this.#health.sent(chat);
      if (error || this.#told) this.#watch.ringIn(PATIENCE_MS);
    }
    return { item: await this.#persist(record), pauseMs };
  }

  /** Holds on to a result until the store takes it. Forgetting it would repeat the call for as long as a disk is full. */
  async #persist(record: Attempt['record']): Promise<CardItem | undefined> {
    const { signal } = this.#stopEdits;
    for (let tries = 0; ; tries++) {
      try {
        return await this.#shared.engine.write(record);
      } catch (error) {
        if (signal.aborted) return undefined;
        await this.#sitOut(error, signal, { quietly: tries > 0 });
      }
    }
  }

  async #sitOut(error: unknown, signal: AbortSignal, { quietly = signal.aborted } = {}): Promise<undefined> {
    const { log, clock } = this.#shared.engine;
    if (!quietly) log.error({ err: error }, 'The state of a card could not be read or stored');
    await sleep(clock, RETRY_MS, signal);
    return undefined;
  }
}
