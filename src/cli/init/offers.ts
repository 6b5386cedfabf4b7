// What `init` offers once a card has got through: hooks for the agents that are here, and the service.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { confirm, log } from '@clack/prompts';
import { messageOf } from '../../base/errors.ts';
import { AGENTS } from '../../integrations/hooks/agents/index.ts';
import { installedHooks } from '../../integrations/hooks/install/installed.ts';
import type { Agent } from '../../integrations/hooks/types.ts';
import { hookInstall } from '../commands/hook-install.ts';
import { daemonAddress } from '../doctor/readiness.ts';
import { answerTo } from '../prompts.ts';
import { canInstallService, installService, isServiceInstalled } from '../service/index.ts';
import type { Setup } from './setup.ts';

/** An agent that has ever run has made its folder. Some keep hooks in a folder of their own, inside that. */
function isPresent({ settings }: Agent): boolean {
  const folder = dirname(settings.userFile(process.env));
  return existsSync(folder.endsWith('hooks') ? join(folder, '..') : folder);
}

/** An offer that fails is told, and spoils nothing that is already set up. Resolves to whether it was done. */
async function offer(message: string, take: () => Promise<unknown>): Promise<boolean> {
  if (!(await answerTo(confirm({ message })))) return false;
  return take().then(
    () => true,
    (error) => {
      log.warn(messageOf(error));
      return false;
    },
  );
}

export async function offerHooks({ cwd, variables }: Setup): Promise<void> {
  const guarded = new Set(installedHooks({ cwd, env: process.env }).map(({ agent }) => agent));
  const daemon = { url: daemonAddress(Object.fromEntries(variables)), dataDir: variables.get('COUNTERSIGN_DATA_DIR') };
  for (const agent of AGENTS.filter((each) => isPresent(each) && !guarded.has(each.name))) {
    const message = `Guard ${agent.title}? Routine calls pass under the starter rules, and the rest ask you.`;
    await offer(message, () => hookInstall(agent.name, { ...daemon, rules: true }));
  }
}

/** Resolves to whether the service now runs the daemon. */
export async function offerService({ cwd }: Setup): Promise<boolean> {
  if (!canInstallService()) return false;
  const message = isServiceInstalled(process.env)
    ? 'Start the daemon now?'
    : 'Start the daemon now, and at each login?';
  return offer(message, async () => log.success(await installService({ cwd, env: process.env })));
}
