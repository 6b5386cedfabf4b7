import type { WebhookEvent } from '../../api/webhook-schema.ts';
import { Alarm } from '../../base/alarm.ts';
import { backoffMs } from '../../base/backoff.ts';
import { keyOf } from '../../base/canonical.ts';
import { DAY_MS } from '../../base/time-units.ts';
import type { Engine } from '../../core/engine.ts';
import { agentKey } from '../../core/model/record.ts';
import type { Lock } from '../../core/model/store-port.ts';
import { WEBHOOK_DAYS, type WebhookCursor, webhookCursors } from '../../core/model/webhook-cursor.ts';
import { type Agent, historyAfter } from '../../library/index.ts';
import { post, type Receiver } from './post.ts';

type Cursor = WebhookCursor<WebhookEvent>;

const CURSORS = webhookCursors<WebhookEvent>();

const BACKOFF = { firstMs: 1000, longestMs: 60_000 };
const STANDBY_MS = 1000;
/** The cursor moves past other agents' entries this often, so that it never has far to read. */
const IDLE_MS = 60_000;
const MOST_OWED = 50;
/** After so many failures in a row the owed events take turns: the receiver may fail on only one of them. */
const TRIES_IN_ORDER = 5;

export type Target = Agent & Receiver;

/** Delivers one agent's webhooks, one at a time. Of all replicas, the one with that agent's lock does. */
export class Sender {
  target: Target;
  readonly #engine: Engine;
  readonly #key: string;
  readonly #alarm: Alarm;
  readonly #stopping = new AbortController();
  #start?: Cursor;
  #lock?: Lock;
  #failures = 0;
  /** Cancels the pause after a failure. */
  #backingOff?: () => void;

  constructor(engine: Engine, target: Target) {
    this.#engine = engine;
    this.target = target;
    this.#key = agentKey(target);
    this.#alarm = new Alarm(engine, `Sending the webhooks of ${target.agent}`, () => this.#run());
    this.#alarm.ring();
  }

  get isFailing(): boolean {
    return this.#failures > 0 && !!this.#lock?.held();
  }

  /** One of the agent's requests has settled. That does not cut a backoff short. */
  wake(): void {
    if (this.#lock) this.#alarm.ring();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#alarm.stop();
    this.#backingOff?.();
    await this.#lock?.release();
  }

  async #run(): Promise<void> {
    if (this.#backingOff) return;
    // A new address hears of what settles from now on.
    this.#start ??= { seq: (await this.#engine.store.head()).auditSeq, owed: [] };
    if (!this.#lock?.held()) {
      await this.#lock?.release();
      this.#lock = undefined;
      this.#lock = await this.#engine.store.lock(`webhooks ${keyOf(this.#key)}`);
      if (!this.#lock) return this.#alarm.ringIn(STANDBY_MS);
    }
    const stored = await this.#engine.store.document(CURSORS, this.#key);
    const { seq, owed, more } = await this.#readOn(stored ?? this.#start);
    const [event, ...rest] = owed;
    const isDone = !event || (await this.#deliver(event));
    const next = isDone ? rest : this.#failures >= TRIES_IN_ORDER ? [...rest, event] : owed;
    if (seq !== stored?.seq || next[0] !== event) {
      await this.#engine.write(async ({ tx }) => tx.put(CURSORS, this.#key, { seq, owed: next }));
    }
    if (isDone) this.#alarm.ringIn(event || more ? 0 : IDLE_MS);
    else this.#backOff();
  }

  #backOff(): void {
    this.#backingOff = this.#engine.clock.after(backoffMs(BACKOFF, this.#failures - 1), () => {
      this.#backingOff = undefined;
      this.#alarm.ring();
    });
  }

  async #readOn(cursor: Cursor): Promise<Cursor & { more: boolean }> {
    const { store, log } = this.#engine;
    const owed = [...cursor.owed];
    if (owed.length >= MOST_OWED) return { ...cursor, more: true };
    const page = await historyAfter(store, this.target, cursor.seq);
    let { skipped, seq, more } = page;
    for (const entry of page.entries.filter(({ event }) => event === 'settled')) {
      const { approvalId = '', at } = entry;
      const record = await store.approval(approvalId);
      skipped ||= !record;
      if (!record?.status.settlement) continue;
      const { callId, sessionId, turnId } = record.ask;
      const { state, source } = record.status.settlement;
      const data = { id: approvalId, callId, sessionId, turnId, state, source };
      owed.push({ type: 'approval.settled', timestamp: new Date(at).toISOString(), data });
      if (owed.length < MOST_OWED) continue;
      [seq, more] = [entry.seq, true];
      break;
    }
    if (skipped) {
      log.warn({ agent: this.target.agent }, 'Webhooks may be missing: `keep` deleted requests before they were read');
    }
    return { seq, owed, more };
  }

  /** Resolves to whether the event is done with. The address is never logged: it may hold a token. */
  async #deliver(event: WebhookEvent): Promise<boolean> {
    const { clock, log } = this.#engine;
    const { signal } = this.#stopping;
    const about = { agent: this.target.agent, approvalId: event.data.id };
    const problem = await post(this.target, event, clock, signal);
    if (!problem) {
      if (this.#failures > 0) log.info(about, 'Webhooks are delivered again');
      this.#failures = 0;
      return true;
    }
    if (signal.aborted) return false;
    if (this.#failures++ === 0) log.warn(about, `A webhook failed (${problem}), and will be sent again`);
    const isStale = clock.now() - Date.parse(event.timestamp) > WEBHOOK_DAYS * DAY_MS;
    if (isStale) log.error(about, `A webhook was given up after ${WEBHOOK_DAYS} days (${problem})`);
    return isStale;
  }
}
