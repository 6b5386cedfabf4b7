// How long the starter rules take to judge a usual shell line: npx tsx bench/judging.ts

import { readFileSync } from 'node:fs';
import type { Call } from '../src/base/types.ts';
import { parseSettings } from '../src/config/settings.ts';
import { parseYaml } from '../src/config/yaml-file.ts';
import { createPolicy } from '../src/policy/index.ts';

const ROUNDS = 50;
const read = (path: string): string => readFileSync(new URL(path, import.meta.url), 'utf8');

const policy = createPolicy(parseSettings(parseYaml(read('../examples/coding-agent.yaml'), 'starter rules').data));
const calls = read('../test/policy/lines/by-behaviour.txt')
  .split('\n')
  .filter((line) => line && !/^(# |\[\w+\]$)/.test(line))
  .map(
    (line): Call => ({
      scope: { tenant: 'default', user: 'default', project: '/srv/shop' },
      kind: 'dispatch',
      tool: 'Bash',
      args: { command: line.replaceAll('\\n', '\n'), cwd: '/srv/shop' },
      display: { kind: 'command', command: 'command', cwd: 'cwd' },
      effects: [],
      estimate: {},
    }),
  );

const times = Array.from({ length: ROUNDS }, () => calls)
  .flat()
  .map((call) => {
    const start = performance.now();
    policy.decide(call);
    return performance.now() - start;
  })
  .sort((a, b) => a - b);
const at = (share: number): string => (times[Math.floor(times.length * share)] ?? 0).toFixed(3);
console.log(`${calls.length} lines, ${ROUNDS} rounds: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms`);
