import { z } from 'zod';
import type { Clock } from '../base/clock.ts';
import { CountersignError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { harmlessLog } from '../base/log.ts';
import type { Adapter } from '../chat-surface/adapter.ts';
import type { BotStatus } from '../chat-surface/bot.ts';
import { createGuard, type Guardian } from '../client/guard.ts';
import { createQuestioner, type Questioner } from '../client/questions.ts';
import type { SettingsInput } from '../config/settings.ts';
import type { Grant } from '../core/model/approval.ts';
import type { AuditEntry } from '../core/model/store-port.ts';
import type { Agent } from './agent-gate.ts';
import { type Approvals, createApprovals } from './approvals.ts';
import { checked } from './inputs.ts';
import { Leases } from './leases.ts';
import { localGate } from './local-gate.ts';
import { localQuestions } from './question-gate.ts';
import { Service, type ServiceOptions } from './service.ts';

/** Beside these, it takes the keys of `countersign.yaml`. */
export interface CountersignOptions extends SettingsInput {
  /** Holds `countersign.db`. Default: `COUNTERSIGN_DATA_DIR`, else the user's data folder. */
  dataDir?: string;
  /** PostgreSQL in place of SQLite. */
  databaseUrl?: string;
  adapters?: Adapter[];
  /** The name of this program on cards and in rules. Default: `default`. */
  agent?: string;
  tenant?: string;
  /** A pino logger. Default: warnings and errors on stderr. */
  logger?: Log;
  clock?: Clock;
  /** Gets a copy of each audit entry that this process writes. If it fails, no outcome changes. */
  onAudit?(entry: AuditEntry): unknown;
}

/** Settings are only read, so they may be written `as const`. */
type DeepReadonly<T> = { readonly [Key in keyof T]: DeepReadonly<T[Key]> };
type GivenOptions = Omit<CountersignOptions, keyof SettingsInput> & DeepReadonly<SettingsInput>;

export interface Countersign extends Guardian, Questioner {
  approvals: Approvals;
  leases: Leases;
  grants: { list(): Promise<Grant[]>; revoke(id: string): Promise<boolean> };
  /** Cancels what a turn still waits for, and refuses what it asks later. Resolves to how many were cancelled. */
  endTurn(turnId: string, sessionId?: string): Promise<number>;
  /** Refuses every call until `resume`, and withdraws open cards and unclaimed leases. */
  pause(): Promise<void>;
  resume(): Promise<void>;
  /** Replaces all the YAML's keys, and ignores the other options. Bad settings throw, and change nothing. */
  reload(settings: DeepReadonly<SettingsInput>): void;
  bots(): BotStatus[];
  /** Cancels what this process awaits and stops its bots. Surfaces stay registered for the next `start`. */
  stop(): Promise<void>;
  start(): Promise<void>;
  /** Stops for good, and closes the store. */
  close(): Promise<void>;
}

const text = z.string().min(1).optional();
const method = z.function();
const optionsSchema = z.object({
  dataDir: text,
  databaseUrl: text,
  agent: text,
  tenant: text,
  adapters: z.array(z.object({ platform: z.string(), listen: method })).optional(),
  logger: z.object({ debug: method, info: method, warn: method, error: method }).optional(),
  clock: z.object({ now: method, after: method }).optional(),
  onAudit: method.optional(),
});

/** Tells the YAML's keys from the other options. */
function split(options: GivenOptions): ServiceOptions & Agent & { settings: SettingsInput } {
  const { error } = optionsSchema.safeParse(options);
  if (error) throw new CountersignError('bad-config', z.prettifyError(error));
  const {
    dataDir,
    databaseUrl,
    adapters,
    logger,
    clock,
    onAudit,
    agent = 'default',
    tenant = 'default',
    ...settings
  } = options as CountersignOptions;
  return {
    dataDir,
    databaseUrl,
    adapters,
    logger: logger && harmlessLog(logger),
    clock,
    onAudit,
    agent,
    tenant,
    settings,
  };
}

function logWarnings(service: Service): void {
  for (const warning of service.warnings()) service.engine.log.warn({}, warning);
}

/**
 * Runs approvals inside this process.
 *
 * @example
 * const countersign = await createCountersign({ owners: ['telegram:123'], adapters: [telegram({ token })] });
 * const deploy = countersign.guard('deploy', (args: { env: string }) => ship(args.env));
 * await deploy({ env: 'prod' });
 */
export async function createCountersign(options: GivenOptions = {}): Promise<Countersign> {
  const { agent, tenant, ...serviceOptions } = split(options);
  const service = await Service.open({ ...serviceOptions, library: { agent, tenant } });
  await service.start();
  logWarnings(service);
  return libraryOver(service, { agent, tenant });
}

export function libraryOver(service: Service, agent: Agent): Countersign {
  const { engine } = service;
  const gate = service.gate(agent);
  const onAwait = (): void => service.awaiting();
  const guard = createGuard(localGate(engine, gate, onAwait), engine.log);
  return {
    guard(tool, fn, options) {
      checked('tool', tool);
      checked('fn', fn);
      return guard(tool, fn, options);
    },
    ...createQuestioner(localQuestions(engine, gate.questions, onAwait)),
    approvals: createApprovals(engine, agent, onAwait),
    leases: new Leases(engine, { ...agent, user: 'default' }),
    grants: { list: () => engine.listGrants(), revoke: async (id) => engine.revokeGrant(checked('id', id)) },
    endTurn: async (turnId, sessionId) => gate.endTurn(checked('turnId', turnId), checked('sessionId', sessionId)),
    pause: () => engine.setPaused(true),
    resume: () => engine.setPaused(false),
    reload(settings) {
      service.reload(split(settings).settings);
      logWarnings(service);
    },
    bots: () => service.bots(),
    stop: () => service.stop(),
    start: () => service.start(),
    close: () => service.close(),
  };
}
