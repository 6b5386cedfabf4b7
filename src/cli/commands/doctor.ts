import { readVariables, type Variables } from '../../config/environment.ts';
import { platformsIn } from '../../config/platforms.ts';
import { installedHooks } from '../../integrations/hooks/install/installed.ts';
import { type Bots, checkBot, checkOwners, checkRuleChats } from '../doctor/bots.ts';
import { checkConfiguration } from '../doctor/configuration.ts';
import { checkDaemon } from '../doctor/daemon.ts';
import { checkGroups } from '../doctor/groups.ts';
import { allOwners } from '../doctor/owners.ts';
import {
  attempt,
  exitCodeOfReport,
  fault,
  faultOf,
  formatReport,
  ok,
  type Result,
  type Section,
  warning,
} from '../doctor/report.ts';
import { checkStore } from '../doctor/store.ts';
import { findStore } from '../find-store.ts';

/** `countersign doctor`: checks all that lies between a call and a tap. It changes nothing and sends no message. */
export async function doctor({ json = false }: { json?: boolean }): Promise<number> {
  const sections = (await examine()).filter(([, results]) => results.length > 0);
  const rows = sections.flatMap(([topic, results]) =>
    results.map(({ level, text, fix }) => ({ topic, level, text, fix })),
  );
  process.stdout.write(json ? `${JSON.stringify(rows)}\n` : formatReport(sections));
  return exitCodeOfReport(sections);
}

async function examine(): Promise<Section[]> {
  const surroundings = { cwd: process.cwd(), env: process.env };
  let variables: Variables;
  try {
    variables = readVariables(surroundings);
  } catch (error) {
    // Without `.env`, any other check would look at the wrong store, bots and daemon.
    return [
      ['Configuration', [faultOf(error)]],
      ['Hooks', await attempt(checkHooks)],
    ];
  }
  const bots: Bots = new Map();
  const [{ results: configuration, settings }, { results: store, paired }, daemon, ...platforms] = await Promise.all([
    checkConfiguration(surroundings.cwd, variables),
    checkStore(findStore()),
    attempt(() => checkDaemon(variables)),
    ...platformsIn(variables).map((platform) => checkBot(platform, variables, bots)),
  ]);
  const owners = settings ? allOwners(settings, paired) : (paired ?? []);
  const allKnown = settings && paired;
  const unknown = warning('Some owners may not have been checked.', 'Mend the configuration and the store first.');
  return [
    ['Configuration', configuration],
    ['Store', store],
    ['Bots', platforms.flat()],
    [
      'Owners',
      [...(allKnown || owners.length > 0 ? await checkOwners(bots, owners) : []), ...(allKnown ? [] : [unknown])],
    ],
    ['Chats of rules', settings ? await checkRuleChats(bots, settings) : []],
    ['Groups of approvers', settings ? await checkGroups(bots, settings) : []],
    ['Daemon', daemon],
    ['Hooks', await attempt(checkHooks)],
  ];
}

function checkHooks(): Result[] {
  const hooks = installedHooks({ cwd: process.cwd(), env: process.env });
  if (hooks.length === 0) return [ok('None is installed. `countersign hook install` guards a coding agent.')];
  return hooks.map(({ agent, file, problems, fix }) =>
    problems.length === 0 ? ok(`${agent}: ${file}`) : fault(`${agent}: ${file}\n${problems.join('\n')}`, fix),
  );
}
