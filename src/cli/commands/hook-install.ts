import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { DURATION_HINT, parseDuration } from '../../base/duration.ts';
import { CountersignError } from '../../base/errors.ts';
import { cleanSetting, defaultDataDir, desktopDataDir, findUrl, parseUrl } from '../../client/local.ts';
import { readVariables, settingsFolder } from '../../config/environment.ts';
import { YAML_NAME } from '../../config/locations.ts';
import { yamlOf } from '../../config/settings-file.ts';
import { agentNamed } from '../../integrations/hooks/agents/index.ts';
import { withHooks, withoutHooks } from '../../integrations/hooks/install/entries.ts';
import { launcher } from '../../integrations/hooks/install/launcher.ts';
import { readSettings, writeSettings } from '../../integrations/hooks/install/settings-file.ts';
import { promptsFolder } from '../../integrations/hooks/prompts.ts';
import type { DaemonOptions } from '../../integrations/hooks/respond.ts';
import type { Agent } from '../../integrations/hooks/types.ts';
import { quoteArgv } from '../arguments.ts';
import { BIN } from '../bin-path.ts';
import { print } from '../output.ts';
import { loadRules } from '../running-daemon.ts';
import { LONGEST_TIMEOUT_SEC } from './hook.ts';

const STARTER_RULES = fileURLToPath(new URL('../../../examples/coding-agent.yaml', import.meta.url));
// The hook's own margin, and as much again, so that a card gets the whole of its wait.
const BEYOND_THE_WAIT_SEC = 60;

export interface HookUninstallOptions {
  /** The project's settings in place of the user's: a folder, or true for the current one. */
  project?: string | boolean;
  /** Show the change and write nothing. */
  dryRun?: boolean;
}

export interface HookInstallOptions extends HookUninstallOptions, DaemonOptions {
  /** The longest that a card may wait. Default 1h. */
  wait?: string;
  /** Also write the starter rules: to this file, or with true to the daemon's default one. */
  rules?: string | boolean;
  /** The shell words that start countersign. Default: this installation, under this Node or the one that replaces it. */
  command?: string;
  /** Hold every call that asks, and show no prompt beside its card. */
  phoneOnly?: boolean;
}

/** `countersign hook install <agent>`. */
export async function hookInstall(name: string, options: HookInstallOptions = {}): Promise<number> {
  const agent = agentNamed(name);
  const file = settingsFile(agent, options);
  const plan = {
    command: hookCommand(agent, options),
    timeoutSec: timeoutSecFor(options.wait ?? '1h'),
    keyboard: !options.phoneOnly,
    hasPrompts: promptsTest(options),
  };
  const before = readSettings(file);
  const after = withHooks(before, file, agent, plan);
  if (after === before) print(`The ${agent.title} hook in ${file} is up to date.`);
  else change(file, before, after, options);

  if (options.rules) await writeStarterRules(options);
  else print('For starter rules, under which routine commands need no tap, run this again with --rules.');
  if (!options.command && BIN.includes('_npx')) {
    print(
      'This copy of countersign is in the npx cache, and calls are blocked once that is cleared. Install it for good.',
    );
  }
  if (cleanSetting(process.env.COUNTERSIGN_API_KEY) && !options.keyFile) {
    print(`COUNTERSIGN_API_KEY is not written to settings. If ${agent.title} lacks that variable, use --key-file.`);
  }
  print(agent.settings.nextStep);
  return 0;
}

/** `countersign hook uninstall <agent>`. */
export async function hookUninstall(name: string, options: HookUninstallOptions = {}): Promise<number> {
  const agent = agentNamed(name);
  const file = settingsFile(agent, options);
  const before = readSettings(file);
  const after = withoutHooks(before, file, agent);
  if (after === before) print(`There is no countersign hook in ${file}.`);
  else change(file, before, after, options);
  return 0;
}

function settingsFile({ settings }: Agent, { project }: HookUninstallOptions): string {
  if (!project) return resolve(settings.userFile(process.env));
  const folder = resolve(project === true ? '.' : project);
  if (existsSync(folder) && statSync(folder).isDirectory()) return join(folder, settings.projectFile);
  throw new CountersignError('bad-request', `--project names ${folder}, which is not a folder.`);
}

/** The daemon that this shell would use is written into the command, since the agent may start without its variables. */
function hookCommand(agent: Agent, { command, url, dataDir, keyFile }: HookInstallOptions): string {
  const { env } = process;
  const address = url === undefined ? findUrl(env) : parseUrl(url, '--url');
  const folder = dataDir === undefined ? defaultDataDir(env) : resolve(dataDir);
  const words = ['hook', agent.name];
  if (address.href !== findUrl({}).href) words.push('--url', address.origin + address.pathname.replace(/\/$/, ''));
  if (folder !== desktopDataDir(env)) words.push('--data-dir', folder);
  if (keyFile !== undefined) words.push('--key-file', resolve(keyFile));
  // On Windows the agents use different shells, and only a bare name starts a program in all of them.
  const program = command ?? (process.platform === 'win32' ? 'countersign' : lastingCommand());
  return `${program} ${quoteArgv(words)}`;
}

function lastingCommand(): string {
  const { folders, argv } = launcher(BIN, process.execPath, process.env.PATH);
  return (folders.length > 0 ? `PATH=${quoteArgv([folders.join(':')])}:"$PATH" ` : '') + quoteArgv(argv);
}

/** None for Windows' shells, or for a line that is shared with people whose folders differ. */
function promptsTest({ command, dataDir }: HookInstallOptions): string | undefined {
  if (command !== undefined || process.platform === 'win32') return undefined;
  return `[ -d ${quoteArgv([promptsFolder(resolve(dataDir ?? defaultDataDir(process.env)))])} ]`;
}

function timeoutSecFor(wait: string): number {
  const timeoutSec = Math.ceil((parseDuration(wait) ?? 0) / 1000) + BEYOND_THE_WAIT_SEC;
  if (timeoutSec > BEYOND_THE_WAIT_SEC && timeoutSec <= LONGEST_TIMEOUT_SEC) return timeoutSec;
  throw new CountersignError('bad-request', `--wait must be under 20 days: ${DURATION_HINT}.`);
}

async function writeStarterRules(options: HookInstallOptions): Promise<void> {
  const { rules, wait } = options;
  const surroundings = { cwd: process.cwd(), env: process.env };
  const variables = readVariables(surroundings);
  const usual = resolve(yamlOf(surroundings.cwd, variables) ?? join(settingsFolder(surroundings), YAML_NAME));
  const file = typeof rules === 'string' ? resolve(rules) : usual;
  const starter = readSettings(STARTER_RULES).replace('wait: 1h', `wait: ${wait ?? '1h'}`);
  const present = readSettings(file);
  if (present === '') change(file, '', starter, options);
  else if (present !== starter) print(`${file} was left as it is. Copy the rules that you want from ${STARTER_RULES}.`);
  if (file !== usual) return print(`The daemon reads it when started with COUNTERSIGN_CONFIG=${quoteArgv([file])}.`);
  if (present !== '' || options.dryRun) return;
  print((await loadRules(Object.fromEntries(variables), file)) ?? 'The daemon reads them when it starts.');
}

function change(file: string, before: string, after: string, { dryRun }: HookUninstallOptions): void {
  print(
    createTwoFilesPatch(file, file, before, after, undefined, undefined, {
      context: 2,
      headerOptions: FILE_HEADERS_ONLY,
    }),
  );
  if (!dryRun) writeSettings(file, after);
  print(dryRun ? `Nothing was written to ${file}.` : `Wrote ${file}.`);
}
