// Where approvals meet people. inbound/ takes taps and commands, outbox/ delivers cards, and views/ words them.

import { sleep, systemClock } from '../base/clock.ts';
import { CountersignError } from '../base/errors.ts';
import type { Chat } from '../base/types.ts';
import type { Change, Engine } from '../core/engine.ts';
import type { ApprovalRecord } from '../core/model/format.ts';
import { changesCard, shownUnder } from '../core/model/record.ts';
import type { Seat, StoredSurface } from '../core/model/seats.ts';
import type { SurfaceTx } from '../core/model/store-port.ts';
import type { Adapter } from './adapter.ts';
import { watchAbsences } from './away.ts';
import { Bot, type BotStatus } from './bot.ts';
import { Reception } from './inbound/reception.ts';
import { MovedChats } from './moved-chats.ts';
import type { Card } from './outbox/cards.ts';
import { enqueue } from './outbox/enqueue.ts';
import { reportStalled } from './outbox/failures.ts';
import { Outbox } from './outbox/outbox.ts';
import { presentSeats, typedBy, whyUnreachable } from './presence.ts';
import { type Host, type Shared, SURFACE } from './shared.ts';
import { createViews } from './views/index.ts';
import type { Language } from './views/languages.ts';

/** A platform that is slower than this to answer joins later, and holds up no other. */
const START_PATIENCE_MS = 4000;
const SCAN_DELAY_MS = 200;

export interface ChatOptions {
  adapters: Adapter[];
  language: Language;
  host: Host;
}

/** Shows approvals in Telegram, Slack and Discord, and passes taps on. All that it knows is in the store. */
export class ChatSurface implements StoredSurface {
  readonly name = SURFACE;
  readonly #shared: Shared;
  readonly #outboxes = new Map<Bot, Outbox>();

  constructor(engine: Engine, { adapters, language, host }: ChatOptions) {
    const bots = adapters.map((adapter, index) => {
      const ordinal = adapters.slice(0, index).filter(({ platform }) => platform === adapter.platform).length;
      return new Bot(engine, adapter, ordinal);
    });
    this.#shared = { engine, bots, host, movedChats: new MovedChats(engine), views: createViews(language) };
    engine.subscribe((change) => this.#hear(change));
    engine.onLook(() => this.#scan(SCAN_DELAY_MS));
    engine.onStepBack(() => {
      for (const outbox of this.#outboxes.values()) outbox.clockSteppedBack();
    });
  }

  /** Reads what routing needs. From then on it takes cards, which go out after `start`. */
  async recall(): Promise<void> {
    const { bots, movedChats } = this.#shared;
    await Promise.all([movedChats.load(), ...bots.map((bot) => bot.recall())]);
  }

  async start(): Promise<void> {
    const { bots } = this.#shared;
    this.#shared.absences = watchAbsences(this.#shared.engine);
    const patience = new AbortController();
    const starting = Promise.all(bots.map((bot) => this.#startBot(bot)));
    await Promise.race([starting, sleep(systemClock, START_PATIENCE_MS, patience.signal)]).finally(() =>
      patience.abort(),
    );
    const keys = bots.filter((bot) => bot.verified).map((bot) => bot.key);
    const twice = keys.find((key, index) => keys.indexOf(key) !== index);
    if (twice) throw new CountersignError('bad-config', `The bot ${twice} is given twice. Give each bot once.`);
  }

  async stop(): Promise<void> {
    const { bots, absences } = this.#shared;
    await Promise.all([absences?.stop(), ...bots.map((bot) => bot.stop())]);
  }

  setLanguage(language: Language): void {
    this.#shared.views = createViews(language);
  }

  bots(): BotStatus[] {
    return this.#shared.bots.map((bot) => ({ ...bot.status(), sending: this.#outboxes.get(bot)?.health() }));
  }

  /** Code in this process starts to await an approval, perhaps inside a handler of the user's own bot. */
  awaiting(): void {
    for (const { adapter } of this.#shared.bots) adapter.awaiting?.();
  }

  locate({ platform, chatId, threadId, selfId }: Chat): Chat {
    const { bots, movedChats } = this.#shared;
    const first = bots.find((bot) => bot.platform === platform);
    return { platform, chatId: movedChats.currentId(platform, chatId), threadId, selfId: selfId ?? first?.selfId };
  }

  typedBy(record: ApprovalRecord): Seat[] {
    return typedBy(record);
  }

  present(tx: SurfaceTx, record: ApprovalRecord, reported: Seat[]): Promise<Seat[]> {
    return presentSeats(this.#shared, tx, record, reported);
  }

  whyUnreachable(record: ApprovalRecord, present: Seat[]): string | undefined {
    return whyUnreachable(this.#shared, record, present);
  }

  push(
    tx: SurfaceTx,
    record: ApprovalRecord,
    seats: Seat[],
    { now, again }: { now: number; again: boolean },
  ): Promise<void> {
    return enqueue(this.#shared, { tx, now }, record, { seats, again });
  }

  #startBot(bot: Bot): Promise<void> {
    const shared = this.#shared;
    const outboxes = this.#outboxes;
    const reception = new Reception(shared, bot, {
      offer: (item) => outboxes.get(bot)?.offer(item),
      scan: () => this.#scan(0),
      questionsSent: async () => outboxes.get(bot)?.questionsSent(),
    });
    return bot.start({
      async listen() {
        // A chat may have moved while another replica ran this bot.
        void shared.movedChats.load().catch(() => {});
        await bot.adapter.listen(reception, { menu: shared.views.menu(), log: shared.engine.log });
      },
      startSending: () => outboxes.set(bot, new Outbox(shared, bot)),
      async stopSending() {
        const outbox = outboxes.get(bot);
        await outbox?.stop();
        if (outboxes.get(bot) === outbox) outboxes.delete(bot);
      },
      stalled: (account, problem) => reportStalled(shared.engine, account, problem),
    });
  }

  #scan(inMs: number): void {
    for (const outbox of this.#outboxes.values()) outbox.scanIn(inMs);
  }

  /** Only makes things prompt: the scan finds whatever this misses. */
  #hear({ entry, record }: Change): void {
    const matters = changesCard(entry) || entry.event.startsWith('pushed');
    if (!matters || this.#outboxes.size === 0 || !record?.status.outboxed) return;
    Promise.all(shownUnder(record).map((id) => this.#shared.engine.store.outboxOf<Card>(id))).then(
      (items) => {
        for (const outbox of this.#outboxes.values()) for (const item of items.flat()) outbox.offer(item);
      },
      () => this.#scan(SCAN_DELAY_MS),
    );
  }
}
