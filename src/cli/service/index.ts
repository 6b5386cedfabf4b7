// Runs the daemon at login, through the system's own manager.

import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { CountersignError } from '../../base/errors.ts';
import type { Env } from '../../client/local.ts';
import { readVariables, type Surroundings } from '../../config/environment.ts';
import { quoteArgv } from '../arguments.ts';
import { askReadiness, daemonAddress } from '../doctor/readiness.ts';
import { launchFor } from './launch.ts';
import { launchd } from './launchd.ts';
import type { ServiceManager } from './manager.ts';
import { scheduledTask } from './scheduled-task.ts';
import { systemd } from './systemd.ts';

const MANAGERS: Partial<Record<NodeJS.Platform, ServiceManager>> = { darwin: launchd, win32: scheduledTask };
const START_WITHIN_MS = 20_000;
const STOP_WITHIN_MS = 5000;
const LOOK_EVERY_MS = 200;

export const manager = MANAGERS[process.platform] ?? systemd;

/** Why the command failed, if it did. */
function failureOf([program = '', ...words]: string[]): string | undefined {
  const { status, stderr, error } = spawnSync(program, words, { encoding: 'utf8', timeout: 30_000 });
  return status === 0 ? undefined : error?.message || stderr.trim() || `exit code ${status}`;
}

function runAll(commands: string[][], state: string): void {
  for (const command of commands) {
    const failure = failureOf(command);
    if (failure)
      throw new CountersignError('unavailable', `${state}, but \`${quoteArgv(command)}\` failed: ${failure}`);
  }
}

export function canInstallService(): boolean {
  return failureOf(manager.probe) === undefined;
}

export function isServiceInstalled(env: Env): boolean {
  return existsSync(manager.file(env));
}

export async function isAnswering(env: Env): Promise<boolean> {
  return typeof (await askReadiness(env)) !== 'string';
}

async function becomes(answering: boolean, env: Env, withinMs: number): Promise<boolean> {
  const deadline = performance.now() + withinMs;
  while ((await isAnswering(env)) !== answering) {
    if (performance.now() > deadline) return false;
    await setTimeout(LOOK_EVERY_MS);
  }
  return true;
}

/** Installs the service and starts it, or restarts it. Resolves to what there is to tell. */
export async function installService(surroundings: Surroundings): Promise<string> {
  const launch = launchFor(manager, surroundings);
  const env = Object.fromEntries(readVariables(surroundings));
  const file = manager.file(surroundings.env);
  if (existsSync(file) && !failureOf(manager.stop)) await becomes(false, env, STOP_WITHIN_MS);
  mkdirSync(launch.folder, { recursive: true, mode: 0o700 });
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, manager.definition(launch, surroundings.env), { mode: 0o644 });
  const wrote = `Wrote the ${manager.title} ${file}`;
  runAll(manager.enable(file), wrote);
  if (await isAnswering(env)) {
    return `${wrote}.\nA daemon is already running, so the service starts at your next login. To switch now, stop that one and run this again.`;
  }
  runAll(manager.start(file), wrote);
  if (await becomes(true, env, START_WITHIN_MS)) {
    return `${wrote}.\nThe daemon is running at ${daemonAddress(env)}, and starts at each login. Its settings are in ${launch.folder}.`;
  }
  throw new CountersignError('unreachable', `${wrote}, but the daemon does not answer. See ${manager.log(env)}`);
}

/** Stops and removes the service. The settings and the store stay. */
export function uninstallService(env: Env): string {
  const file = manager.file(env);
  if (!existsSync(file)) return 'The service is not installed.';
  // Without a manager to tell, as in a container, nothing can have been started.
  if (canInstallService()) {
    failureOf(manager.stop);
    runAll(manager.disable, 'The service was stopped');
  }
  rmSync(file);
  return `Removed ${file}. Your settings and the store were kept.\nUntil a daemon runs, guarded calls are refused.`;
}
