// Each feature through each interface that offers it, on a small and a large input. `features WORD` times only those
// whose names hold the word.

import { monitorEventLoopDelay } from 'node:perf_hooks';
import { fileURLToPath } from 'node:url';
import { startPostgres } from '../test/support/postgres.ts';
import { mcpClient } from './commands.ts';
import { callFeatures, RULES } from './features/calls.ts';
import { filledWorld, storeFeatures } from './features/stores.ts';
import { type Feature, startWorld } from './features/world.ts';
import { median, printTable, scratch, timeMs } from './support.ts';

const STARTER_RULES = fileURLToPath(new URL('../examples/coding-agent.yaml', import.meta.url));
const MOST_ROUNDS = 21;
const ENOUGH_MS = 400;

async function typicalMs(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  const start = performance.now();
  while (times.length < MOST_ROUNDS && performance.now() < start + ENOUGH_MS) times.push(await timeMs(work));
  return median(times);
}

async function measure(title: string, features: Feature[], word = ''): Promise<void> {
  const rows: (string | number)[][] = [];
  for (const [name, sizes, through] of features.filter(([name]) => name.includes(word))) {
    for (const [door, prepare] of Object.entries(through)) {
      const [small, large] = [await prepare(false), await prepare(true)];
      // The daemon runs in this process, so this is how long it serves nobody else. Starting processes adds to it.
      const delay = monitorEventLoopDelay({ resolution: 1 });
      delay.enable();
      rows.push([`${name} (${sizes})`, door, await typicalMs(small), await typicalMs(large), delay.max / 1e6]);
      delay.disable();
    }
  }
  printTable(title, ['', 'through', 'small, ms', 'large, ms', 'longest turn of the loop, ms'], rows);
}

export async function run([word]: string[]): Promise<void> {
  const world = await startWorld(RULES);
  const mcp = await mcpClient(world.env, ['--ask']);
  await measure('Features, by the size of the call', callFeatures(world, mcp), word);
  await mcp.close();
  await world.stop();

  const postgres = await startPostgres();
  const [small, large] = [await filledWorld(100), await filledWorld(10_000)];
  const rulesEnv = { COUNTERSIGN_CONFIG: STARTER_RULES, HOME: scratch() };
  await measure('Features, by how much there is', storeFeatures([small, large], rulesEnv, postgres), word);
  await Promise.all([small.stop(), large.stop(), postgres.stop()]);
}
