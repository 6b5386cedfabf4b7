// How large the store grows in a simulated month of a coding agent's commands, all of which a rule allows.
import { randomBytes, randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { systemClock } from '../dist/base/clock.js';
import { DAY_MS } from '../dist/base/time-units.js';
import { newId } from '../dist/client/ids.js';
import { applyKeep } from '../dist/core/operations/retention.js';
import { indexSome } from '../dist/history/indexer.js';
import { provenanceOf } from '../dist/integrations/hooks/before.js';
import { describeUse } from '../dist/integrations/hooks/describe.js';
import { Service } from '../dist/library/service.js';
import { verifyChain } from '../dist/store/audit-chain.js';
import { Sqlite } from '../dist/store/sqlite-driver.js';
import { inParallel, printTable, scratch } from './support.ts';

const [IN_FLIGHT, CALLS_A_STEP, CALLS_A_TURN, CALLS_A_SESSION] = [16, 250, 10, 100];
const COMMANDS = [
  ['git status', 'Show the working tree status'],
  ['git diff --stat HEAD~N', 'Summarise the latest changes'],
  ['rg -n "handleOrderN" src --type ts', 'Find where the handler is used'],
  ["sed -n '1,Np' src/orders/checkout.ts", 'Read the checkout code'],
  ['ls -la src/moduleN', 'List the files of the module'],
];
const SETTINGS = { owners: ['telegram:123456789'], rules: [{ name: 'safe', does: 'read', action: 'allow' }] };

/** What Claude Code's hook sends, made by the hook's own code. */
async function hookRequest(n: number, project: string, sessionId: string, turnId: string) {
  const [command, description] = (COMMANDS[n % COMMANDS.length] ?? []).map((text) => text.replace('N', `${n % 997}`));
  const use = { tool: 'Bash', kind: 'bash', input: { command, description }, cwd: project, project, sessionId, turnId };
  const { binding: _, ...call } = await describeUse(use);
  const callId = `toolu_01${randomBytes(11).toString('hex')}`;
  const claim = { claimId: newId(), result: 'handed-off' };
  const asking = { tool: use.tool, callId, maxWait: '3590000ms', attached: true, keyboard: true, claim };
  return { ...call, ...provenanceOf(use, { title: 'Claude Code' }), ...asking };
}

function checkpointedBytes(file: string): number {
  const db = new Sqlite(file);
  db.pragma('wal_checkpoint(truncate)');
  db.close();
  return statSync(file).size;
}

/** The file's size at the end of each day. */
async function month(days: number, calls: number, keep?: string): Promise<number[]> {
  const [dataDir, project] = [scratch(), scratch()];
  let aheadMs = 0;
  const clock = { ...systemClock, now: () => Date.now() + aheadMs };
  const logger = { debug() {}, info() {}, warn() {}, error: console.error };
  const service = await Service.open({ dataDir, clock, logger, settings: { ...SETTINGS, limits: { keep } } });
  await service.start();
  const gate = service.gate({ agent: 'default', tenant: 'default' });
  const sizes: number[] = [];
  let [sessionId, turnId, n] = ['', '', 0];

  async function call(): Promise<void> {
    if (n % CALLS_A_SESSION === 0) sessionId = randomUUID();
    if (n % CALLS_A_TURN === 0) turnId = randomUUID();
    const request = await hookRequest(n++, project, sessionId, turnId);
    const { asked } = await gate.ask(request);
    await gate.finish(asked.id, request.claim.claimId, 'succeeded');
  }

  for (let day = 1; day <= days; day++) {
    while (n < day * calls) {
      const count = Math.min(CALLS_A_STEP, day * calls - n);
      await inParallel(IN_FLIGHT, (made) => made < count, call);
      aheadMs += Math.round((DAY_MS * count) / calls);
      // The daemon's own timers do both, by the real clock.
      await applyKeep(service.engine.context);
      while (await indexSome(service.engine));
    }
    sizes.push(checkpointedBytes(join(dataDir, 'countersign.db')));
  }
  if (!(await verifyChain(service.store)).ok) throw new Error('The audit does not verify.');
  await service.close();
  return sizes;
}

export async function run([days = '30', calls = '5000', keep = '7d']: string[]): Promise<void> {
  const all = await month(Number(days), Number(calls));
  const kept = await month(Number(days), Number(calls), keep);
  const rows = all.map((bytes, at) => [at + 1, bytes / 1e6, bytes / (at + 1) / Number(calls), (kept[at] ?? 0) / 1e6]);
  const head = ['day', 'no `keep`, MB', 'bytes a call', `\`keep: ${keep}\`, MB`];
  printTable(
    `${calls} allowed commands a day`,
    head,
    rows.filter((_, at) => at === 0 || (at + 1) % 5 === 0 || at === all.length - 1),
  );
}
