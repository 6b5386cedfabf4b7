import { closeSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { type DaemonConfig, loadDaemonConfig } from '../../config/daemon.ts';
import { readVariables } from '../../config/environment.ts';
import { print } from '../output.ts';
import { adoptProxy } from './adapters.ts';
import { startDaemon } from './daemon.ts';
import { greet } from './greeting.ts';
import { openLog } from './log.ts';

/** Service managers wait five seconds. Whatever is undone by then is in the store. */
const STOP_WITHIN_MS = 4500;

function readConfig(): DaemonConfig {
  return loadDaemonConfig({ cwd: process.cwd(), env: process.env });
}

/** Lets the daemon finish its shutdown after its window, or the pipe that it writes to, has closed. */
function outliveTheWindow(): void {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  const terminals = [0, 1, 2].filter((fd) => isatty(fd));
  // Node restores a terminal's settings as it exits, and aborts if that fails. It skips a closed descriptor.
  process.on('exit', () => {
    for (const fd of terminals) if (!isatty(fd)) closeSync(fd);
  });
}

/** Runs the daemon as this process, with its signals and its terminal, until it is told to stop. */
export async function runDaemon(pairing: boolean, onStarted: () => void): Promise<number> {
  const config = readConfig();
  adoptProxy(readVariables({ cwd: process.cwd(), env: process.env }));
  const log = await openLog(config.logLevel);
  let requestStop = (): void => {};
  const stopRequested = new Promise<undefined>((resolve) => {
    requestStop = () => resolve(undefined);
  });
  process.on('SIGINT', requestStop).on('SIGTERM', requestStop);
  outliveTheWindow();

  const typing = isatty(0);
  let onGreeted = (): void => {};
  const greeted = new Promise<void>((resolve) => {
    onGreeted = resolve;
  });
  const { stdin: input, stdout: output } = process;
  const terminal = typing ? { input, output, onInterrupt: requestStop, greeted } : undefined;
  const starting = startDaemon(config, { log, print: pairing ? print : undefined, terminal, readConfig });
  process.on('SIGHUP', async () => {
    // The same signal says that the window has closed, and then the terminal no longer is one.
    if (typing && !isatty(0)) return requestStop();
    // A failure of either is logged where it happens.
    await starting.then((daemon) => daemon.reload()).catch(() => {});
  });
  const daemon = await Promise.race([starting, stopRequested]);
  onStarted();
  if (daemon) await greet(daemon, { log, print, typing, watching: typing && isatty(1) });
  onGreeted();

  await stopRequested;
  const stopping = starting.then((started) => started.stop());
  await Promise.race([stopping, setTimeout(STOP_WITHIN_MS)]);
  log.info({}, 'Stopped');
  return 0;
}
