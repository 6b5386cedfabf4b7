// What has been decided: searching it, and summing it up. The index behind both is kept up away from requests.

import { Alarm } from '../base/alarm.ts';
import type { Engine } from '../core/engine.ts';
import { STALE_BLOCKS } from '../core/model/history-port.ts';
import { indexSome, lagOf } from './indexer.ts';
import { type Insights, type InsightsQuery, insightsOf, type Suggest } from './insights.ts';
import { facetValues, type HistoryPage, type HistoryQuery, search } from './search.ts';

export { MOST_DAYS } from './tallies.ts';
export type { HistoryPage, HistoryQuery, Insights, InsightsQuery };

const QUIET_MS = 2000;
/** With more audit rows than this since the last look, requests have the process to themselves. */
const BUSY_ROWS = 1000;
/** For blocks that `keep` has made stale, of which the audit says nothing. */
const LOOK_ANYWAY_MS = 600_000;

/** `indexing`: older or newer decisions are still being indexed, and may be missing from this answer. */
type Answer<T> = Promise<T & { indexing: boolean }>;

export class History {
  readonly #engine: Engine;
  readonly #suggest: Suggest;
  readonly #alarm: Alarm;
  readonly #unsubscribe: () => void;
  #newRows = 0;
  /** Someone is looking, so the index is brought up to date however busy the process is. */
  #wanted = false;

  constructor(engine: Engine, suggest: Suggest) {
    this.#engine = engine;
    this.#suggest = suggest;
    this.#alarm = new Alarm(engine, 'Indexing the history', () => this.#keepUp());
    this.#unsubscribe = engine.subscribe(() => {
      if (this.#newRows++ === 0) this.#alarm.ringIn(QUIET_MS);
    });
    this.#alarm.ringIn(QUIET_MS);
  }

  async search(query: HistoryQuery): Answer<HistoryPage> {
    const indexing = await this.#freshen();
    return { ...(await search(this.#engine.store, query)), indexing };
  }

  /** What the filters can be set to. A person is an identity, as in `telegram:123`. */
  async filters(): Answer<{ people: string[]; agents: string[] }> {
    const { store } = this.#engine;
    const indexing = await this.#freshen();
    return { people: await facetValues(store, 'person'), agents: await facetValues(store, 'agent'), indexing };
  }

  async insights(query: InsightsQuery): Answer<Insights> {
    const indexing = await this.#freshen();
    return { ...(await insightsOf(this.#engine, query, this.#suggest)), indexing };
  }

  stop(): Promise<void> {
    this.#unsubscribe();
    this.#wanted = false;
    return this.#alarm.stop();
  }

  async #isBehind(): Promise<boolean> {
    const { store } = this.#engine;
    return (await lagOf(store)) > 0 || (await store.documents(STALE_BLOCKS)).length > 0;
  }

  /** Takes a turn or two, which is usually all that there is to do. Resolves to whether more is left. */
  async #freshen(): Promise<boolean> {
    let more = await this.#isBehind();
    // A full disk must not keep people from what is indexed.
    for (let turn = 0; more && turn < 2; turn++) more = await indexSome(this.#engine).catch(() => true);
    this.#wanted = more;
    if (more) this.#alarm.ring();
    return more;
  }

  async #keepUp(): Promise<void> {
    const isBusy = this.#newRows > BUSY_ROWS && !this.#wanted;
    this.#newRows = 0;
    if (isBusy || !this.#engine.isRunning) return this.#alarm.ringIn(QUIET_MS);
    const more = (await this.#isBehind()) && (await indexSome(this.#engine));
    this.#wanted &&= more;
    // Unasked, it rests between turns, and so sees when requests come.
    if (more) this.#alarm.ringIn(this.#wanted ? 0 : this.#newRows > 0 ? QUIET_MS : 50);
    else this.#alarm.ringIn(LOOK_ANYWAY_MS);
  }
}
