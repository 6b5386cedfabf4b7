import { resolve } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { connect } from '../../client/index.ts';
import { defaultDataDir, type Env } from '../../client/local.ts';
import type { Variables } from '../../config/environment.ts';
import { platformsIn } from '../../config/platforms.ts';
import { yamlOf } from '../../config/settings-file.ts';
import { quoteArgv } from '../arguments.ts';
import { askDaemon } from '../running-daemon.ts';
import { askReadiness, daemonAddress } from './readiness.ts';
import { fault, ok, type Result, warning } from './report.ts';

/** The shell line that tells a client what the daemon has from `.env` alone, if there is any such thing. */
export function clientExports(variables: Variables, shell: Env): string | undefined {
  const daemon = Object.fromEntries(variables);
  const words: string[] = [];
  const [address, dataDir] = [daemonAddress(daemon), defaultDataDir(daemon)];
  if (address !== daemonAddress(shell)) words.push(`COUNTERSIGN_URL=${quoteArgv([address])}`);
  if (variables.has('COUNTERSIGN_API_KEY')) {
    if (!shell.COUNTERSIGN_API_KEY) words.push('COUNTERSIGN_API_KEY=…');
  } else if (dataDir !== defaultDataDir(shell)) words.push(`COUNTERSIGN_DATA_DIR=${quoteArgv([dataDir])}`);
  return words.length > 0 ? `export ${words.join(' ')}` : undefined;
}

/** Only the daemon can see a second poller or a dead socket, so it is asked. */
export async function checkDaemon(variables: Variables): Promise<Result[]> {
  const env = Object.fromEntries(variables);
  const address = daemonAddress(env);
  const exports = clientExports(variables, process.env);
  const clients = exports ? [warning('Hooks, run and mcp do not read .env, so they miss this daemon.', exports)] : [];
  const readiness = await askReadiness(env);
  if (readiness === 'silent') {
    const text = `No daemon answers at ${address}. Until one does, every call is refused.`;
    return [
      warning(
        text,
        'Run `countersign serve` or `countersign service install`. Then run this again: only a daemon sees a second poller.',
      ),
      ...clients,
    ];
  }
  if (readiness === 'foreign') {
    return [fault(`What answers at ${address} is not countersign.`, 'Set COUNTERSIGN_PORT or COUNTERSIGN_URL.')];
  }

  const { store, bots } = readiness;
  const results = [
    ok(`It is running at ${address}.`),
    await checkKey(env),
    ...(await checkRules(variables)),
    ...clients,
  ];
  if (!store.open) results.push(fault(`It cannot write to its store: ${store.problem}`, 'Check the disk or database.'));
  else if (store.problem) results.push(fault(store.problem));
  for (const { platform, connected, standby, problem, sending } of bots) {
    if (sending) results.push(fault(`Its ${platform} bot is not getting cards out. ${sending.problem}`));
    if (connected) results.push(ok(`Its ${platform} bot is connected.`));
    else if (standby) results.push(ok(`Another process on the same store runs its ${platform} bot.`));
    else results.push(fault(`Its ${platform} bot gets no taps. ${problem ?? 'It is still connecting.'}`));
  }
  for (const platform of platformsIn(variables).filter((name) => !bots.some((bot) => bot.platform === name))) {
    results.push(fault(`It runs no ${platform} bot, though there is a token here.`, 'Restart it in this folder.'));
  }
  return results;
}

/** A daemon that was started elsewhere, or before the file was there, goes by other rules than those checked here. */
async function checkRules(variables: Variables): Promise<Result[]> {
  const loaded = await askDaemon(Object.fromEntries(variables), 'settings');
  const name = yamlOf(process.cwd(), variables);
  const expected = name && resolve(name);
  if (!loaded || loaded.configFile === expected) return [];
  if (!expected) return [ok(`Its rules are in ${loaded.configFile}.`)];
  return [fault(`It goes by ${loaded.configFile ?? 'no rules'}, not by ${expected}.`, 'Restart it in this folder.')];
}

async function checkKey(env: Env): Promise<Result> {
  const client = connect({ env });
  try {
    // A session that holds nothing, so that no call's facts are fetched.
    await client.list({ sessionId: 'doctor' });
    return ok(`It accepts ${env.COUNTERSIGN_API_KEY ? 'COUNTERSIGN_API_KEY' : 'the local key'}.`);
  } catch (error) {
    const fix = 'Set COUNTERSIGN_API_KEY or COUNTERSIGN_DATA_DIR as it is set for the daemon.';
    return fault(`It does not accept this shell's key. ${messageOf(error)}`, fix);
  } finally {
    client.close();
  }
}
