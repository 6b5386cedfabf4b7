import { dirname } from 'node:path';
import { cancel, intro, log, outro } from '@clack/prompts';
import { PLATFORM_NAMES, type Platform } from '../../adapters/platforms.ts';
import { DURATION_HINT, parseDuration } from '../../base/duration.ts';
import { CountersignError } from '../../base/errors.ts';
import { readIdentity } from '../../config/addresses.ts';
import { envFileOf, readVariables } from '../../config/environment.ts';
import { exitCodeOf } from '../../integrations/child.ts';
import { onInterruption } from '../../integrations/interruption.ts';
import { checkAllButBots } from '../doctor/configuration.ts';
import { clientExports } from '../doctor/daemon.ts';
import { EXIT } from '../exit-codes.ts';
import { couldBeCommitted } from '../init/env-file.ts';
import { offerHooks, offerService } from '../init/offers.ts';
import { admit, ownersOf, pairWhereNeeded, saveOwners } from '../init/owners.ts';
import { findRunner, type Runner } from '../init/runner.ts';
import { type Setup, TimedOut } from '../init/setup.ts';
import { checkReach, sendTestCard } from '../init/test-card.ts';
import { type CheckedBot, pickPlatforms, setUpBot } from '../init/tokens.ts';
import { Cancelled, hasTerminal } from '../prompts.ts';
import { askDaemon } from '../running-daemon.ts';
import { isServiceInstalled } from '../service/index.ts';

export interface InitOptions {
  platform?: string[];
  owner?: string[];
  /** False with `--no-test`. */
  test: boolean;
  /** False with `--no-input`. */
  input: boolean;
  force?: boolean;
  timeout?: string;
}

/** `countersign init`: from nothing to a first approval. It can be run again, and then does only what is missing. */
export async function init(options: InitOptions): Promise<number> {
  const platforms = listed(options.platform).map(parsePlatform);
  const owners = listed(options.owner).map((text) => readIdentity(text, badUsage('--owner'), PLATFORM_NAMES));
  const timeoutMs = parseDuration(options.timeout ?? '10m') || badUsage('--timeout')(DURATION_HINT);
  const interrupted = new AbortController();
  const { signal } = interrupted;
  const cwd = process.cwd();
  const variables = readVariables({ cwd, env: process.env });
  const envFile = envFileOf({ cwd, env: process.env });
  const interactive = options.input && hasTerminal();
  const setup: Setup = { cwd, envFile, variables, interactive, force: options.force ?? false, timeoutMs, signal };
  // A mistake that would stop the daemon is told before anyone fetches a token.
  checkAllButBots(cwd);

  intro('countersign init');
  let stopListening = (): void => {};
  let runner: Runner | undefined;
  try {
    const newOwners = await admit(setup, owners);
    const bots: CheckedBot[] = [];
    for (const platform of platforms.length > 0 ? new Set(platforms) : await pickPlatforms(setup)) {
      bots.push(await setUpBot(setup, platform));
    }
    await saveOwners(setup, newOwners);
    if (couldBeCommitted(envFile)) log.warn('Git does not ignore .env. Add it to .gitignore.');

    stopListening = onInterruption((name) => interrupted.abort(name));
    runner = await findRunner(setup, bots);
    if (runner.by === 'outdated-daemon' || (runner.by === 'daemon' && newOwners.length > 0 && !(await reload(setup)))) {
      outro(`Restart the daemon, so that it reads ${envFile}. Then run this again to test it.`);
      return 0;
    }
    await pairWhereNeeded(setup, runner, bots);
    if (options.test) {
      await checkReach(bots, await ownersOf(setup));
      await sendTestCard(setup, runner.guardian);
    }
    // The service cannot start while this process runs the bots.
    await runner.close();
    stopListening();
    if (interactive) await offerHooks(setup);
    const started =
      interactive && !(runner.by === 'daemon' && isServiceInstalled(process.env)) && (await offerService(setup));
    sayWhatNext(setup, started || runner.by === 'daemon');
    return 0;
  } catch (error) {
    if (!(signal.aborted || error instanceof Cancelled || error instanceof TimedOut)) throw error;
    cancel(`${signal.aborted ? 'Cancelled.' : (error as Error).message} Run \`countersign init\` again to go on.`);
    return error instanceof TimedOut ? EXIT.pending : exitCodeOf(signal.reason ?? 'SIGINT');
  } finally {
    stopListening();
    await runner?.close();
  }
}

async function reload({ variables }: Setup): Promise<boolean> {
  const loaded = await askDaemon(Object.fromEntries(variables), 'reload');
  return loaded !== undefined && !loaded.problem;
}

function listed(values: string[] = []): string[] {
  return values.flatMap((value) => value.split(',')).filter((value) => value.trim());
}

function badUsage(option: string): (problem: string) => never {
  return (problem) => {
    throw new CountersignError('bad-request', `${option}: ${problem}`);
  };
}

function parsePlatform(text: string): Platform {
  const named = PLATFORM_NAMES.find((platform) => platform === text.trim().toLowerCase());
  return named ?? badUsage('--platform')(`write one of ${PLATFORM_NAMES.join(', ')}`);
}

function sayWhatNext({ cwd, envFile, variables }: Setup, isRunning: boolean): void {
  const where = dirname(envFile) === cwd ? ' in this folder' : '';
  const start = [
    `Next, start the daemon${where}:`,
    '  countersign serve              until you stop it',
    '  countersign service install    now, and at each login',
  ];
  const exports = clientExports(variables, process.env);
  log.step(
    [
      ...(isRunning ? [] : start),
      isRunning ? 'Next, ask for a command:' : 'Then, in another terminal, ask for a command:',
      ...(exports ? [`  ${exports}`] : []),
      '  countersign run -- echo hello',
      'Or guard a coding agent (claude-code, codex, gemini, cursor or copilot):',
      '  countersign hook install claude-code --rules',
    ].join('\n'),
  );
  outro('If a card ever fails to arrive, run: countersign doctor');
}
