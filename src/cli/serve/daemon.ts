import type { FastifyInstance } from 'fastify';
import type { Clock } from '../../base/clock.ts';
import { CountersignError } from '../../base/errors.ts';
import { TERMINAL } from '../../base/identity.ts';
import type { Log } from '../../base/log.ts';
import { createViews } from '../../chat-surface/views/index.ts';
import type { DaemonConfig } from '../../config/daemon.ts';
import { parseSettings } from '../../config/settings.ts';
import type { Lock } from '../../core/model/store-port.ts';
import { Service } from '../../library/index.ts';
import { terminalVisitor } from '../../server/console/access.ts';
import { addConsole } from '../../server/console/index.ts';
import { Keyring } from '../../server/keys.ts';
import { addMetrics } from '../../server/metrics.ts';
import { createServer } from '../../server/server.ts';
import { loadAdapters } from './adapters.ts';
import { agentKeysOf } from './agent-keys.ts';
import { logHints } from './hints.ts';
import { checkPort, listen, localUrl } from './listen.ts';
import { offerPairing } from './pairing.ts';
import type { Terminal } from './terminal.ts';

/** After this long, a connection that has not finished by itself is cut. */
const LINGER_MS = 1000;

export interface Daemon {
  url: string;
  service: Service;
  /** A link to the console for whoever sits at the terminal, unless that could be one of several owners. */
  terminalLink(): Promise<string | undefined>;
  /** Takes the rules, people, limits and keys of a new configuration. */
  reload(config: DaemonConfig): void;
  stop(): Promise<void>;
}

export interface DaemonOptions {
  log: Log;
  /** For the operator's eyes, and not for the log. */
  print(text: string): void;
  /** Set if the daemon may ask in its own terminal. */
  terminal?: Terminal;
  clock?: Clock;
}

async function claimStore(service: Service, { dataDir, databaseUrl }: DaemonConfig): Promise<Lock | undefined> {
  if (databaseUrl) return undefined;
  const lock = await service.store.lock('daemon');
  if (lock) return lock;
  const fix = 'Stop it, or give this one another COUNTERSIGN_DATA_DIR. To run two together, use PostgreSQL.';
  throw new CountersignError('bad-config', `Another countersign daemon is already using ${dataDir}. ${fix}`);
}

async function closeServer(app: FastifyInstance): Promise<void> {
  // A connection that has just been answered would otherwise idle until its keep-alive ends.
  const sweep = setInterval(() => app.server.closeIdleConnections(), 20);
  const cut = setTimeout(() => app.server.closeAllConnections(), LINGER_MS);
  await app.close();
  clearInterval(sweep);
  clearTimeout(cut);
}

function warnOf({ warnings }: DaemonConfig, log: Log): void {
  for (const warning of warnings) log.warn({}, warning);
}

export async function startDaemon(config: DaemonConfig, options: DaemonOptions): Promise<Daemon> {
  const { log, print, clock } = options;
  const { settings, dataDir, databaseUrl, protectedPaths } = config;
  const adapters = await loadAdapters(config.platforms);
  const terminal = adapters.length === 0 ? options.terminal : undefined;
  const extraOwners = terminal ? [TERMINAL] : [];
  const service = await Service.open({
    settings,
    dataDir,
    databaseUrl,
    protectedPaths,
    adapters,
    extraOwners,
    logger: log,
    clock,
  });
  /** Undone last to first. */
  const undo: (() => unknown)[] = [];
  const stop = async (): Promise<void> => {
    for (const step of undo.splice(0).reverse()) await step();
  };
  let lock: Lock | undefined;
  undo.push(() => service.close().finally(() => lock?.release()));
  try {
    lock = await claimStore(service, config);
    await checkPort(config);
    const keyring = new Keyring(service, agentKeysOf(config));
    warnOf(config, log);
    let url = localUrl(config);
    let views = createViews(parseSettings(settings).language);
    const app = createServer({ service, keyring });
    addMetrics(app, service);
    logHints(service.engine);
    const linkFor = addConsole(app, { service, address: () => config.url ?? url, views: () => views });
    const terminalLink = async (): Promise<string | undefined> => {
      const visitor = terminalVisitor(service.engine);
      return visitor && linkFor(visitor);
    };
    service.consoleLink = (who) => linkFor({ who });
    await service.start();
    if (terminal) {
      const { TerminalSurface } = await import('./terminal.ts');
      const surface = new TerminalSurface(service.engine, { ...terminal, views: () => views, link: terminalLink });
      undo.push(() => surface.close());
      await surface.attend();
    }
    undo.push(() => closeServer(app));
    url = await listen(app, config);
    const pairing = offerPairing(service, adapters, print);
    undo.push(() => pairing.stop());
    const reload = (next: DaemonConfig): void => {
      const keys = agentKeysOf(next);
      service.reload(next.settings);
      keyring.replace(keys);
      views = createViews(parseSettings(next.settings).language);
      warnOf(next, log);
      pairing.ring();
    };
    return { url, service, terminalLink, reload, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
