// What `countersign serve` runs: one service, its bots and its HTTP server, from start to stop.

import { existsSync } from 'node:fs';
import type { FastifyInstance } from 'fastify';
import type { Alarm } from '../../base/alarm.ts';
import type { Clock } from '../../base/clock.ts';
import { CountersignError, messageOf } from '../../base/errors.ts';
import { TERMINAL } from '../../base/identity.ts';
import type { Log } from '../../base/log.ts';
import type { Adapter } from '../../chat-surface/adapter.ts';
import { createViews } from '../../chat-surface/views/index.ts';
import { isLoopback } from '../../client/local.ts';
import type { DaemonConfig } from '../../config/daemon.ts';
import { parseSettings } from '../../config/settings.ts';
import type { Lock } from '../../core/model/store-port.ts';
import { Service } from '../../library/index.ts';
import { signOutFormerOwners, terminalVisitor } from '../../server/console/access.ts';
import { addConsole } from '../../server/console/index.ts';
import { Keyring } from '../../server/keys.ts';
import { addMetrics } from '../../server/metrics.ts';
import { createServer } from '../../server/server.ts';
import { Webhooks } from '../../server/webhooks/index.ts';
import { refuseToLeaveBehind } from '../left-behind.ts';
import { loadAdapters } from './adapters.ts';
import { agentKeysOf } from './agent-keys.ts';
import { addControl } from './control.ts';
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
  /** Reads the rules, people, limits and keys again. On a mistake the old ones stay, and that is logged and thrown. */
  reload(): void;
  stop(): Promise<void>;
}

export interface DaemonOptions {
  log: Log;
  /** Shows a pairing code, which is for the operator's eyes and not for the log. Without it, none is made. */
  print?(text: string): void;
  /** Set if the daemon may ask in its own terminal. */
  terminal?: Terminal;
  clock?: Clock;
  /** Bots in place of those that the configuration names. */
  adapters?: Adapter[];
  /** Reads the configuration as it is now. */
  readConfig?(): DaemonConfig;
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

function isShared({ host, url }: DaemonConfig): boolean {
  const own = `http://${host.includes(':') ? `[${host}]` : host}`;
  return [own, url ?? own].some((address) => !isLoopback(new URL(address)));
}

function warnOf({ warnings }: DaemonConfig, log: Log): void {
  for (const warning of warnings) log.warn({}, warning);
}

/** An editor or a deployment may leave the file empty or missing for a moment, and that must not drop every rule. */
function unlessEmptied(old: DaemonConfig, next: DaemonConfig): DaemonConfig {
  const isEmptied = old.hasYaml && (!next.hasYaml || !existsSync(old.configFile ?? ''));
  if (!isEmptied) return next;
  const fix = 'To drop every rule, write `rules: []`. To move the file, restart the daemon.';
  throw new CountersignError('bad-config', `${old.configFile} is empty or gone. ${fix}`);
}

export async function startDaemon(config: DaemonConfig, options: DaemonOptions): Promise<Daemon> {
  const { log, print, clock, readConfig = () => config } = options;
  const { settings, dataDir, databaseUrl, protectedPaths } = config;
  await refuseToLeaveBehind(config);
  const adapters = options.adapters ?? (await loadAdapters(config.platforms));
  const { terminal } = options;
  const extraOwners = terminal && adapters.length === 0 ? [TERMINAL] : [];
  const service = await Service.open({
    settings,
    dataDir,
    databaseUrl,
    protectedPaths,
    adapters,
    extraOwners,
    isShared: isShared(config),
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
    addMetrics(app, service, () => webhooks);
    logHints(service.engine);
    const linkFor = addConsole(app, { service, address: () => config.url ?? url, views: () => views });
    const terminalLink = async (): Promise<string | undefined> => {
      const visitor = terminalVisitor(service.engine);
      return visitor && linkFor(visitor);
    };
    service.consoleLink = (who) => linkFor({ who });
    await service.start();
    await signOutFormerOwners(service.engine);
    const webhooks = new Webhooks(service.engine, config.webhooks);
    undo.push(() => webhooks.stop());
    if (terminal && service.engine.policy.isOwner(TERMINAL)) {
      const { TerminalSurface } = await import('./terminal.ts');
      const surface = new TerminalSurface(service.engine, { ...terminal, views: () => views, link: terminalLink });
      undo.push(() => surface.close());
      await surface.attend();
    }
    let loaded = config;
    let pairing: Alarm | undefined;
    const reload = (): void => {
      try {
        const next = unlessEmptied(loaded, readConfig());
        const keys = agentKeysOf(next);
        service.reload(next.settings);
        keyring.replace(keys);
        webhooks.replace(next.webhooks);
        views = createViews(parseSettings(next.settings).language);
        loaded = next;
      } catch (error) {
        log.error({}, `The configuration was not reloaded, and the old one stays: ${messageOf(error)}`);
        throw error;
      }
      void signOutFormerOwners(service.engine);
      warnOf(loaded, log);
      log.info({}, 'The configuration was reloaded');
      pairing?.ring();
    };
    addControl(app, keyring, { reload, loaded: () => ({ configFile: loaded.configFile }) });
    undo.push(() => closeServer(app));
    url = await listen(app, config);
    pairing = offerPairing(service, adapters, print);
    undo.push(() => pairing?.stop());
    return { url, service, terminalLink, reload, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
