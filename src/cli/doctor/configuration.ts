import { statSync } from 'node:fs';
import { PLATFORM_VARIABLES } from '../../adapters/platforms.ts';
import { messageOf } from '../../base/errors.ts';
import { loadDaemonConfig, unreadTokens } from '../../config/daemon.ts';
import type { Variables } from '../../config/environment.ts';
import { envFileOf } from '../../config/environment.ts';
import { userFolder } from '../../config/locations.ts';
import type { Settings } from '../../config/settings.ts';
import { loadSettingsFile } from '../../config/settings-file.ts';
import { warningsOf } from '../../config/warnings.ts';
import { quoteArgv } from '../arguments.ts';
import { attempt, ok, type Result, warning } from './report.ts';

const OTHERS_MAY_READ = 0o044;

/** Throws what would stop the daemon, unless its place is a platform's variable: those are told bot by bot. */
export function checkAllButBots(cwd: string): void {
  try {
    loadDaemonConfig({ cwd, env: process.env });
  } catch (error) {
    if (!PLATFORM_VARIABLES.some((name) => messageOf(error).startsWith(`${name}: `))) throw error;
  }
}

/** `settings` is absent if the rules or the owners cannot be read. */
export async function checkConfiguration(
  cwd: string,
  variables: Variables,
): Promise<{ results: Result[]; settings?: Settings }> {
  let settings: Settings | undefined;
  const results = await attempt(() => {
    const file = loadSettingsFile(cwd, variables);
    settings = file.settings;
    checkAllButBots(cwd);
    const { length } = settings.rules;
    if (!file.configFile)
      return [ok(`There is no countersign.yaml here or in ${userFolder(process.env)}, so every call asks the owners.`)];
    return [ok(`${file.configFile} is valid, with ${length} rule${length === 1 ? '' : 's'}.`)];
  });
  const warnings = [...(settings ? warningsOf(settings) : []), ...unreadTokens(variables)].map((text) => warning(text));
  return {
    results: [...results, ...warnings, ...(await attempt(() => checkPrivacy(envFileOf({ cwd, env: process.env }))))],
    settings,
  };
}

function checkPrivacy(envFile: string): Result[] {
  const mode = statSync(envFile, { throwIfNoEntry: false })?.mode ?? 0;
  if (process.platform === 'win32' || (mode & OTHERS_MAY_READ) === 0) return [];
  return [warning(`Other users can read ${envFile}.`, quoteArgv(['chmod', '600', envFile]))];
}
