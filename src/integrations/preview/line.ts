import type { Consequence, Preview } from '../../base/preview.ts';
import { aws, gcloud, kubernetes, terraform } from './cloud.ts';
import { type Step, stepsOf } from './commands.ts';
import { moveOver, remove, writeOver } from './files.ts';
import { find } from './find.ts';
import { git } from './git-commands.ts';
import type { Look } from './look.ts';
import { packageManager } from './publish.ts';
import { recipe, scripts } from './tasks.ts';

type Family = (step: Step, look: Look) => Preview | Promise<Preview>;

const FAMILIES: [programs: RegExp, family: Family][] = [
  [/^(rm|unlink)$/, remove],
  [/^(>|tee)$/, writeOver],
  [/^(mv|cp)$/, moveOver],
  [/^find$/, find],
  [/^git$/, git],
  [/^(npm|pnpm|yarn|bun)$/, packageManager],
  [/^(make|just)$/, recipe],
  [/^(kubectl|helm)$/, kubernetes],
  [/^(terraform|tofu)$/, terraform],
  [/^aws$/, aws],
  [/^gcloud$/, gcloud],
];
/** After these, a later command finds no more than the look did. */
const ADDS_NOTHING =
  /^(rm|>|ls|cat|echo|printf|pwd|true|test|\[|grep|rg|head|tail|wc|set|sleep|git (status|log|diff|show))( |$)/;

/** What each command of a line would do. One that cannot be measured says so, and the others still are. */
export async function measureLine(line: string, cwd: string, look: Look): Promise<Preview> {
  const preview: Preview = [];
  for (const [part, step] of stepsOf(line, cwd, look).entries()) {
    const family = FAMILIES.find(([programs]) => programs.test(step.program))?.[1];
    const isEarly = step.earlier.some((before) => !ADDS_NOTHING.test(before));
    const own = await measureStep(family, step, look, [{ kind: 'unmeasured', text: step.program }]);
    const found = own.length > 0 ? own : await measureStep(scripts, step, look, []);
    preview.push(...found.map((each) => ({ ...(isEarly ? asEarly(each) : each), part })));
  }
  return preview;
}

async function measureStep(family: Family | undefined, step: Step, look: Look, otherwise: Preview): Promise<Preview> {
  try {
    return (await family?.(step, look)) ?? [];
  } catch {
    return otherwise;
  }
}

/** Nothing now does not mean nothing by then. */
function asEarly(each: Consequence): Consequence {
  if (!('count' in each)) return each.kind === 'push' ? { ...each, early: true } : each;
  return { ...each, early: true, atLeast: each.atLeast || each.count === 0 || undefined };
}
