import { Alarm } from '../base/alarm.ts';
import { backoffMs } from '../base/backoff.ts';
import { CountersignError, messageOf } from '../base/errors.ts';
import type { Engine } from '../core/engine.ts';
import type { Collection, Lock } from '../core/model/store-port.ts';
import { maskSecrets } from '../text/mask.ts';
import { type Account, type Adapter, type Health, PlatformError } from './adapter.ts';
import { Pacer } from './outbox/pacer.ts';
import type { Sending } from './outbox/send-health.ts';

/** The account that each configured bot last had, so that a start while its platform is down still routes to it. */
const LAST_ACCOUNTS: Collection<Account> = { name: 'bot-account' };

const CHECK_EVERY_MS = 2000;
const BACKOFF = { firstMs: 500, longestMs: 60_000 };

export interface BotStatus extends Health {
  platform: string;
  account?: Account;
  /** Another replica runs this bot. */
  standby: boolean;
  /** Absent unless this process sends its cards. */
  sending?: Sending;
}

export interface Duties {
  listen(): Promise<void>;
  startSending(): void;
  stopSending(): Promise<void>;
  /** Accounts for the cards that this problem holds up. Resolves to whether there are any. */
  stalled(account: string, problem: string): Promise<boolean>;
}

/** Names a bot account in the outbox and in locks. */
export function accountKey(platform: string, selfId: string | undefined): string {
  return `${platform}:${selfId}`;
}

export function lockAccount({ store }: Engine, account: string): Promise<Lock | undefined> {
  return store.lock(`bot ${account}`);
}

/**
 * One bot account in one process. Of all the processes on a store, the one with its lock sends and listens. A bot
 * takes no lock until the platform has said who it is: its token may have changed, or another replica's may work.
 */
export class Bot {
  readonly adapter: Adapter;
  readonly pacer: Pacer;
  account?: Account;
  /** Whether the platform has told this process the account. */
  verified = false;
  /** Stands for the id of an account that has never been learnt: `#1` is the platform's first bot. */
  readonly placeholder: string;
  readonly #engine: Engine;
  /** Accounts that requests have named while this one was unverified. */
  readonly #expected = new Set<string>();
  #run?: { duties: Duties; alarm: Alarm };
  #listening = false;
  #lock?: Lock;
  #standby = false;
  #problem?: string;
  #failures = 0;
  #quietUntil = 0;

  constructor(engine: Engine, adapter: Adapter, ordinal: number) {
    this.#engine = engine;
    this.adapter = adapter;
    this.placeholder = `#${ordinal + 1}`;
    this.pacer = new Pacer(engine.clock);
  }

  get platform(): string {
    return this.adapter.platform;
  }

  get selfId(): string {
    return this.account?.selfId ?? this.placeholder;
  }

  get key(): string {
    return accountKey(this.platform, this.selfId);
  }

  /** The keys whose cards are this bot's. */
  get keys(): string[] {
    return [this.key, accountKey(this.platform, this.placeholder)];
  }

  get maySend(): boolean {
    return this.#lock?.held() ?? false;
  }

  status(): BotStatus {
    const { platform, account } = this;
    const health = this.#listening ? this.adapter.health() : { connected: false, problem: this.#problem };
    return { platform, account, standby: this.#standby && !this.#listening, ...health };
  }

  async recall(): Promise<void> {
    this.account ??= await this.#engine.store.document(LAST_ACCOUNTS, this.#slot);
  }

  /** Resolves after the first attempt. It rejects only if the platform refuses the credentials. */
  async start(duties: Duties): Promise<void> {
    if (this.#run) return;
    const failure = await new Promise<unknown>((resolve) => {
      const alarm = new Alarm(this.#engine, `Running the ${this.platform} bot`, async () => {
        const failure = await this.#attend(duties).catch((error: unknown) => error ?? new Error('failed'));
        resolve(failure);
        if (this.#runs(duties)) alarm.ringIn(await this.#pauseAfter(failure, duties));
      });
      this.#run = { duties, alarm };
      alarm.ring();
    });
    if (failure instanceof PlatformError && failure.kind === 'credentials') {
      throw new CountersignError('bad-config', maskSecrets(failure.message));
    }
  }

  /** A card waits for this account, so an unverified bot asks its platform again now. */
  expect(account: string): void {
    if (this.verified) return;
    this.#expected.add(account);
    this.#run?.alarm.ringIn(this.#quietUntil - this.#engine.clock.monotonic());
  }

  async stop(): Promise<void> {
    const run = this.#run;
    if (!run) return;
    this.#run = undefined;
    // The alarm's job may be stuck on a platform that does not answer. It finds its run over when it returns.
    void run.alarm.stop();
    await Promise.all([this.#stopListening(), run.duties.stopSending()]);
    await this.#lock?.release();
    this.#lock = undefined;
  }

  get #slot(): string {
    return `${this.platform} ${this.placeholder}`;
  }

  #runs(duties: Duties): boolean {
    return this.#run?.duties === duties;
  }

  async #attend(duties: Duties): Promise<void> {
    if (!this.verified) await this.#verify(duties);
    if (this.#runs(duties) && !this.maySend) await this.#takeLock(duties);
    // A user's own bot may get its events by webhook, at any replica.
    if (this.#runs(duties) && !this.#listening && (this.maySend || this.adapter.attached)) {
      this.#listening = true;
      await duties.listen().catch(async (error) => {
        if (this.#runs(duties)) await this.#stopListening();
        throw error;
      });
    }
  }

  async #verify(duties: Duties): Promise<void> {
    const account = await this.adapter.identify();
    if (!this.#runs(duties)) return;
    await this.#engine.write(async ({ tx }) => tx.put(LAST_ACCOUNTS, this.#slot, account));
    this.account = account;
    this.verified = true;
    this.#expected.clear();
  }

  async #takeLock(duties: Duties): Promise<void> {
    const { log } = this.#engine;
    const lost = this.#lock;
    if (lost) {
      this.#lock = undefined;
      await Promise.all([this.adapter.attached ? undefined : this.#stopListening(), duties.stopSending()]);
      await lost.release();
    }
    const lock = await lockAccount(this.#engine, this.key);
    if (!this.#runs(duties)) return lock?.release();
    if (!lock && !this.#standby) log.info({ bot: this.key }, 'Another process runs this bot. Standing by');
    if (lock && this.#standby) log.info({ bot: this.key }, 'Taking over this bot');
    this.#standby = !lock;
    this.#lock = lock;
    if (lock) duties.startSending();
  }

  async #stopListening(): Promise<void> {
    if (!this.#listening) return;
    this.#listening = false;
    await this.adapter.stop();
  }

  async #pauseAfter(failure: unknown, duties: Duties): Promise<number> {
    const { clock, log } = this.#engine;
    const problem = failure === undefined ? undefined : maskSecrets(messageOf(failure));
    if (problem && problem !== this.#problem) log.error({ platform: this.platform }, problem);
    if (!problem && this.#problem) log.info({ platform: this.platform }, 'The bot works again');
    this.#problem = problem;
    // Only a platform is spared: a lock must be taken over promptly once the database is back.
    this.#failures = failure instanceof PlatformError ? this.#failures + 1 : 0;
    if (!(failure instanceof PlatformError) || !problem) return CHECK_EVERY_MS;

    const leastMs = failure.retryAfterMs ?? BACKOFF.firstMs;
    this.#quietUntil = clock.monotonic() + leastMs;
    let cardsWait = false;
    for (const account of this.verified ? [] : new Set([...this.keys, ...this.#expected])) {
      if (await duties.stalled(account, problem)) cardsWait = true;
      else this.#expected.delete(account);
    }
    if (cardsWait || failure.retryAfterMs !== undefined) return leastMs;
    return backoffMs(BACKOFF, this.#failures);
  }
}
