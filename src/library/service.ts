import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Alarm } from '../base/alarm.ts';
import { canonicalJson, copyJson, keyOf, sha256 } from '../base/canonical.ts';
import type { Clock } from '../base/clock.ts';
import { CountersignError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import type { Call, Identity } from '../base/types.ts';
import type { Adapter } from '../chat-surface/adapter.ts';
import type { BotStatus } from '../chat-surface/bot.ts';
import type { ChatSurface } from '../chat-surface/surface.ts';
import { cleanSetting, defaultDataDir, keyFile } from '../client/local.ts';
import { parseSettings, type Settings, type SettingsInput } from '../config/settings.ts';
import { warningsOf } from '../config/warnings.ts';
import type { Configuration } from '../core/engine.ts';
import { Engine } from '../core/engine.ts';
import { DAEMON, libraryProgram } from '../core/model/program.ts';
import type { AuditEntry } from '../core/model/store-port.ts';
import { createPolicy } from '../policy/index.ts';
import { type Suggestion, suggestRules } from '../policy/insights.ts';
import { openStore, type SqlStore } from '../store/index.ts';
import { type Agent, AgentGate } from './agent-gate.ts';
import { digestKeysOf } from './digest-keys.ts';
import { createLogger } from './logger.ts';
import { machineClock } from './machine-clock.ts';
import { CODES, pair, storedOwners } from './owners.ts';
import { LINKS, SESSIONS } from './passes.ts';

export interface ServiceOptions {
  settings?: SettingsInput;
  dataDir?: string;
  databaseUrl?: string;
  adapters?: Adapter[];
  logger?: Log;
  clock?: Clock;
  newId?(): string;
  onAudit?(entry: AuditEntry): unknown;
  /** Owners for as long as this process runs, such as the terminal. */
  extraOwners?: Identity[];
  /** Files that an agent may change only with a tap. Default: the data folder's key. */
  protectedPaths?: string[];
  /** Other machines can reach it. */
  isShared?: boolean;
  /** The library program that this serves. Absent: the daemon. */
  library?: Agent;
}

/** Store, core, policy and chat surface, wired together. The library and the daemon are both thin layers on this. */
export class Service {
  readonly store: SqlStore;
  readonly engine: Engine;
  /** Set by whoever serves a console. */
  consoleLink?: (who: Identity) => Promise<string>;
  /** Replaced by whoever serves the API. A library program may have the daemon's key in its environment. */
  apiKeysOf = (_agent: string): string[] => [cleanSetting(process.env.COUNTERSIGN_API_KEY) ?? []].flat();
  readonly #options: ServiceOptions & { dataDir: string };
  #chat?: ChatSurface;
  #settings: Settings;
  #storedOwners: Identity[] = [];
  readonly #ownersChanged: Alarm;
  #state: 'stopped' | 'running' | 'closed' = 'stopped';
  #switching: Promise<unknown> = Promise.resolve();

  private constructor(options: ServiceOptions & { dataDir: string }, settings: Settings, store: SqlStore) {
    const { clock = machineClock(), logger: log = createLogger('warn'), newId, onAudit, library, isShared } = options;
    this.#options = options;
    this.#settings = settings;
    this.store = store;
    store.logTo(log);
    const program = library ? libraryProgram(library, settings.owners) : DAEMON;
    const permissions = [CODES, LINKS, SESSIONS];
    const digestKeys = digestKeysOf(options, (agent) => this.apiKeysOf(agent));
    this.engine = new Engine({
      store,
      clock,
      log,
      program,
      script: library && keyOf(process.argv[1]),
      digestKeys,
      isShared,
      permissions,
      newId,
      onAudit,
      ...this.#configuration(),
    });
    this.#ownersChanged = new Alarm(this.engine, 'Reading the owners', () => this.#loadOwners());
    this.engine.subscribe(({ entry }) => {
      if (entry.event === 'owner-added' || entry.event === 'owner-removed') this.#ownersChanged.ring();
    });
  }

  /** Opens the store. Nothing runs until `start`. */
  static async open(options: ServiceOptions): Promise<Service> {
    const settings = parseSettings(options.settings);
    const dataDir = resolve(options.dataDir ?? defaultDataDir(process.env));
    const service = new Service(
      { ...options, dataDir },
      settings,
      await openStore({ dataDir, databaseUrl: options.databaseUrl }),
    );
    await service.#orClose(() => service.#prepare());
    return service;
  }

  start(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#state === 'closed') throw new CountersignError('unavailable', 'It is closed. Create a new one.');
      if (this.#state === 'running') return;
      this.#state = 'running';
      await this.#orClose(async () => {
        await this.#chat?.recall();
        await this.engine.recover();
        // Before any bot listens: a tap that was queued meanwhile must not approve what died with its asker.
        await this.engine.retireTheDead();
        // Before the engine, whose start begins the grace in which askers and approvers can come back.
        await this.#chat?.start();
        await this.engine.start();
        // The feed tells only of owners who are added from here on.
        await this.#loadOwners();
        if (this.#isConfigured()) await this.engine.revokeOrphanedGrants();
      });
    });
  }

  /** Cancels what this process awaits, then gives those cards a moment to say so. */
  stop(): Promise<void> {
    return this.#inTurn(() => this.#stop());
  }

  close(): Promise<void> {
    return this.#inTurn(() => this.#close());
  }

  /** Takes new settings. Bad ones throw, and change nothing. */
  reload(settings: SettingsInput): void {
    this.#settings = parseSettings(settings);
    this.#configure();
    this.#chat?.setLanguage(this.#settings.language);
    const digest = `sha256:${sha256(canonicalJson(copyJson(settings?.rules ?? [])))}`;
    this.engine
      .write(async (writer) => writer.audit({ event: 'reloaded', digest }))
      .catch((err) => this.engine.log.error({ err, digest }, 'The reload could not be audited'));
  }

  /** What is probably not meant in the settings. */
  warnings(): string[] {
    const unowned = this.#chat && this.engine.policy.owners().length === 0;
    const noOwner = 'There is no owner, so calls that need one are denied. Add `owners: ["telegram:123"]`.';
    return [...warningsOf(this.#settings), ...(unowned ? [noOwner] : [])];
  }

  /** Rules to add after today's, under which these calls would pass. */
  suggestRules(calls: Call[]): Suggestion[] {
    return suggestRules(this.#settings.rules, calls, { protectedPaths: this.#options.protectedPaths });
  }

  gate(agent: Agent): AgentGate {
    return new AgentGate(this.engine, agent);
  }

  bots(): BotStatus[] {
    return this.#chat?.bots() ?? [];
  }

  awaiting(): void {
    this.#chat?.awaiting();
  }

  /** Starting, stopping and closing take turns, in the order in which they were called. */
  #inTurn(step: () => Promise<void>): Promise<void> {
    const done = this.#switching.then(step);
    this.#switching = done.catch(() => {});
    return done;
  }

  async #stop(): Promise<void> {
    if (this.#state !== 'running') return;
    this.#state = 'stopped';
    await this.engine.stop();
    await this.#chat?.stop();
  }

  async #close(): Promise<void> {
    try {
      await this.#stop();
    } finally {
      this.#state = 'closed';
      await this.#ownersChanged.stop();
      await this.store.close();
    }
  }

  async #prepare(): Promise<void> {
    await this.#loadOwners();
    const { adapters = [] } = this.#options;
    if (adapters.length === 0) return;
    const { ChatSurface } = await import('../chat-surface/surface.ts');
    this.#chat = new ChatSurface(this.engine, {
      adapters,
      language: this.#settings.language,
      host: {
        pair: (who, code) => pair(this.engine, who, code).finally(() => this.#loadOwners()),
        consoleLink: async (who) => this.consoleLink?.(who),
      },
    });
    this.engine.attach(this.#chat);
  }

  /** A start with no bot and no setting, as in the wrong folder, says nothing of who the owners are. */
  #isConfigured(): boolean {
    const { settings = {}, adapters = [] } = this.#options;
    return adapters.length > 0 || Object.values(settings ?? {}).some((value) => value !== undefined);
  }

  async #loadOwners(): Promise<void> {
    const owners = await storedOwners(this.store);
    if (isDeepStrictEqual(owners, this.#storedOwners)) return;
    this.#storedOwners = owners;
    this.#configure();
  }

  #configure(): void {
    const { engine } = this;
    const before = engine.policy.owners();
    engine.configure(this.#configuration());
    // A new owner counts too: a start with no settings has left the grants of the former ones alone.
    if (this.#state !== 'running' || isDeepStrictEqual(before, engine.policy.owners())) return;
    engine.revokeOrphanedGrants().catch((err) => engine.log.warn({ err }, "Revoking a former owner's grants failed"));
  }

  #configuration(): Configuration {
    const { dataDir, extraOwners = [], protectedPaths = [keyFile(dataDir)] } = this.#options;
    const policy = createPolicy(this.#settings, {
      extraOwners: [...this.#storedOwners, ...extraOwners],
      protectedPaths,
    });
    const { limits, agents } = this.#settings;
    return { policy, limits, agents: new Map(Object.entries(agents)) };
  }

  async #orClose(step: () => Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      await this.#close();
      throw error;
    }
  }
}
