// npm run bench:agents. A whole tool call as its user feels it: from the model's answer to the agent's next request.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { startCli } from '../support/daemon.ts';
import { AGENTS, type RealAgent } from './support/agents.ts';
import { setUpDesk } from './support/desk.ts';
import type { Step } from './support/model.ts';

const CALLS = 15;
const KINDS = ['shell', 'read'] as const;

/** The median time in ms of each kind of call, all of which the starter rules allow. */
async function time(agent: RealAgent, withHooks: boolean) {
  const script: Step[] = [];
  const desk = await setUpDesk(agent, script);
  if (!withHooks) await startCli(['hook', 'uninstall', agent.name], { cwd: desk.home }).exited;
  const starts: number[] = [];
  // Each call differs, or an agent takes them for a loop. The last only ends the one before.
  for (let call = 0; call <= CALLS * KINDS.length; call++) {
    const file = join(desk.project, `${call}.txt`);
    writeFileSync(file, `Content ${call}.\n`);
    script.push(() => {
      starts.push(performance.now());
      return KINDS[call % KINDS.length] === 'read' ? agent.read(file) : agent.shell(`cat ${call}.txt`);
    });
  }
  await desk.headless();
  for (const call of starts.keys()) expect(desk.model.heard[call + 1]).toContain(`Content ${call}.`);
  const stored = (await desk.daemon.api('GET', '/v1/approvals')).body.items;
  expect(stored.length > 0).toBe(withHooks);
  const spans = starts.slice(1).map((end, call) => end - starts[call]);
  return KINDS.map((_, kind) => {
    const sorted = spans.filter((_, call) => call % KINDS.length === kind).sort((a, b) => a - b);
    return Math.round(sorted[Math.floor(CALLS / 2)]);
  });
}

it.each(AGENTS)('a tool call in $name', async (agent) => {
  const [alone, guarded] = [await time(agent, false), await time(agent, true)];
  for (const [at, kind] of KINDS.entries()) {
    console.log(`${agent.name}, ${kind}: ${alone[at]} ms alone, ${guarded[at]} ms with countersign`);
  }
});
