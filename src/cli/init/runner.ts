import { log } from '@clack/prompts';
import { PLATFORMS } from '../../adapters/platforms.ts';
import { CountersignError } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import type { Guardian } from '../../client/guard.ts';
import { connect } from '../../client/index.ts';
import { findOwnFiles } from '../../config/own-files.ts';
import { loadSettingsFile } from '../../config/settings-file.ts';
import type { Lock } from '../../core/model/store-port.ts';
import { libraryOver } from '../../library/countersign.ts';
import { Service } from '../../library/index.ts';
import type { Readiness } from '../../server/readiness.ts';
import { askReadiness, daemonAddress } from '../doctor/readiness.ts';
import { type Setup, TimedOut, waitFor } from './setup.ts';
import type { CheckedBot } from './tokens.ts';

/** Whoever runs the bots while `init` pairs and tests: the daemon if there is one, and otherwise this process. */
export interface Runner {
  by: 'init' | 'daemon' | 'outdated-daemon';
  /** Started only if it is `init` that runs the bots. */
  service: Service;
  guardian: Guardian;
  close(): Promise<void>;
}

const shown: Log['warn'] = (_fields, message) => log.warn(message);
const logger: Log = { debug() {}, info() {}, warn: shown, error: shown };

/** A bot is never run beside a daemon: two pollers or sockets would take each other's taps. */
export async function findRunner(setup: Setup, bots: CheckedBot[]): Promise<Runner> {
  const { cwd, variables } = setup;
  const env = Object.fromEntries(variables);
  const { input: settings, configFile } = loadSettingsFile(cwd, variables);
  const { dataDir, protectedPaths } = findOwnFiles({ cwd, env }, variables, configFile);
  const databaseUrl = variables.get('COUNTERSIGN_DATABASE_URL');
  const adapters = bots.map(({ adapter }) => adapter);
  const service = await Service.open({ settings, dataDir, databaseUrl, protectedPaths, adapters, logger });
  let lock: Lock | undefined;
  let mustRestart = bots.some(({ replaced }) => replaced);
  let problem = '';
  const close = (): Promise<void> => service.close().finally(() => lock?.release());

  /** A person can put it right while this waits. A script is told at once. */
  function blocked(why: string, otherFix: string): undefined {
    problem = why;
    if (setup.interactive) return undefined;
    throw new CountersignError('unreachable', `${why} Stop it, or ${otherFix}.`);
  }

  async function look(): Promise<Runner['by'] | undefined> {
    const address = daemonAddress(env);
    lock ??= databaseUrl ? undefined : await service.store.lock('daemon');
    const readiness = await askReadiness(env);
    if (typeof readiness === 'string') {
      if (lock || databaseUrl) return 'init';
      mustRestart = false;
      return blocked(`A daemon is using ${dataDir}, but does not answer at ${address}.`, 'set COUNTERSIGN_URL');
    }
    if (lock) {
      if (!bots.some((bot) => runs(readiness, bot))) return 'init';
      const why = `The daemon at ${address} has another data folder, and may be running this bot.`;
      return blocked(why, 'set COUNTERSIGN_DATA_DIR to its folder, or COUNTERSIGN_PORT to a free port');
    }
    const lacking = bots.filter((bot) => (mustRestart && bot.replaced) || !runs(readiness, bot));
    if (lacking.length === 0) return 'daemon';
    const titles = lacking.map(({ platform }) => PLATFORMS[platform].title).join(' and ');
    problem = `A daemon is running that was started without the new tokens for ${titles}.`;
    return setup.interactive ? undefined : 'outdated-daemon';
  }

  try {
    let by = await look();
    if (!by)
      log.warn(
        `${problem}\nStop it (Ctrl-C in its terminal, or \`countersign service uninstall\`), and this will go on.`,
      );
    by ??= await waitFor(setup, Date.now() + setup.timeoutMs, look);
    if (!by) throw new TimedOut('The daemon was not stopped in time.');
    if (by === 'outdated-daemon') log.warn(problem);
    if (by === 'daemon') log.info(`The daemon at ${daemonAddress(env)} is running, so the rest goes through it.`);
    if (by !== 'init') return { by, service, guardian: connect({ env }), close };
    await service.start();
    return { by, service, guardian: libraryOver(service, { agent: 'default', tenant: 'default' }), close };
  } catch (error) {
    await close();
    throw error;
  }
}

function runs({ bots }: Readiness, { platform }: CheckedBot): boolean {
  return bots.some((bot) => bot.platform === platform);
}
