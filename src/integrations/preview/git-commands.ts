import type { Consequence, Preview } from '../../base/preview.ts';
import type { Step } from './commands.ts';
import { gitIn } from './git.ts';
import { branch, checkout, clean, type GitFamily, reset, restore, stash } from './git-work.ts';
import { giveUp, type Look } from './look.ts';
import { push } from './push.ts';

const SUBCOMMANDS = new Map<string, GitFamily>(
  Object.entries({ branch, checkout, clean, push, reset, restore, stash, switch: checkout }),
);
const TAKES_A_VALUE = /^(-[Cc]|--(git-dir|work-tree|namespace))$/;
const CHANGES_WHERE_A_PUSH_GOES = /^(git|gh) (.* )?(checkout|switch|remote|config|branch|tag)\b/;

export async function git(step: Step, look: Look): Promise<Preview> {
  let at = 0;
  while (step.words[at]?.startsWith('-')) at += TAKES_A_VALUE.test(step.words[at] ?? '') ? 2 : 1;
  const family = SUBCOMMANDS.get(step.words[at] ?? '');
  if (!family) return [];
  const args = step.args();
  const open = (): ReturnType<typeof gitIn> => {
    let folder = step.cwd();
    for (let index = 0; index < at; index++) {
      if (args[index] === '-C') folder = look.target(args[++index] ?? '', folder);
      else if (args[index] !== '--no-pager') giveUp();
    }
    const isElsewhere = ['GIT_DIR', 'GIT_WORK_TREE'].some((name) => step.variable(name) !== process.env[name]);
    return isElsewhere ? giveUp() : gitIn(folder, look);
  };
  if (family !== push) return family(args.slice(at + 1), open, look);

  const earlier = step.earlier.filter((line) => !/^git (status|add|diff|log)\b/.test(line));
  if (earlier.some((line) => !line.startsWith('git commit') && CHANGES_WHERE_A_PUSH_GOES.test(line))) giveUp();
  const commitsFirst = earlier.some((line) => /^(git|npm version) /.test(line));
  const pushes = await push(args.slice(at + 1), open, look);
  return commitsFirst ? pushes.map(withMoreToCome) : pushes;
}

function withMoreToCome(each: Consequence): Consequence {
  if (each.kind !== 'push') return each;
  const { sent, dropped } = each;
  return {
    ...each,
    sent: sent && { ...sent, atLeast: true },
    dropped: dropped && { ...dropped, atLeast: !dropped.count },
  };
}
