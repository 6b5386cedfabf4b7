import type { Lock } from '../core/model/store-port.ts';
import type { Statement } from './database.ts';
import { RenewingSession, SERVER_PATIENCE_MS, type Session } from './postgres-session.ts';

const PING_EVERY_MS = 1000;
const PING_TIMEOUT_MS = 3000;
/** A holder gives its locks up before the server takes them away, so two never think that they hold one. */
const TRUST_MS = SERVER_PATIENCE_MS - 1000;

/** Advisory locks span the database, and two deployments may share one under different schemas. */
export const LOCK_KEY = "hashtextextended(current_schema() || '/' || $1, 0)";

const TRY_LOCK: Statement = { name: 'try-lock', sql: `select pg_try_advisory_lock(${LOCK_KEY}) as taken` };
const UNLOCK: Statement = { name: 'unlock', sql: `select pg_advisory_unlock(${LOCK_KEY})` };
const PING: Statement = { name: 'ping', sql: 'select 1' };

/** Session locks on one connection, which is pinged so that each side notices when the other has gone. */
export class AdvisoryLocks {
  readonly #sessions: RenewingSession;
  /** The server lets a session take its own lock again, so that is refused here. */
  readonly #holders = new Map<string, Session>();
  #pings?: NodeJS.Timeout;
  #trustedUntil = 0;

  constructor(url: string) {
    const setup = [`set idle_session_timeout = ${SERVER_PATIENCE_MS}`];
    this.#sessions = new RenewingSession(url, { timeoutMs: PING_TIMEOUT_MS, setup });
  }

  async take(name: string): Promise<Lock | undefined> {
    const session = await this.#sessions.get();
    this.#pings ??= setInterval(() => this.#ping().catch(() => {}), PING_EVERY_MS).unref();
    if (this.#holders.get(name) === session) return undefined;
    this.#holders.set(name, session);
    const forget = (): boolean => this.#holders.get(name) === session && this.#holders.delete(name);
    const [row] = await this.#ask<{ taken: boolean }>(session, TRY_LOCK, [name]);
    if (!row?.taken) return void forget();
    let released = false;
    return {
      held: () => !released && this.#isTrusted(session),
      async release() {
        if (released) return;
        released = true;
        // If this fails the session is over, and the lock with it.
        await session.query(UNLOCK, [name]).catch(() => {});
        forget();
      },
    };
  }

  close(): Promise<void> {
    clearInterval(this.#pings);
    return this.#sessions.close();
  }

  async #ping(): Promise<void> {
    await this.#ask(await this.#sessions.get(), PING);
  }

  async #ask<Row>(session: Session, statement: Statement, values?: unknown[]): Promise<Row[]> {
    const sentAt = performance.now();
    const rows = await session.query<Row>(statement, values);
    this.#trustedUntil = sentAt + TRUST_MS;
    return rows;
  }

  /** A process that wakes from a freeze runs its timers before it reads that the server has hung up. */
  #isTrusted(session: Session): boolean {
    if (session.alive && performance.now() > this.#trustedUntil) session.destroy();
    return session.alive;
  }
}
