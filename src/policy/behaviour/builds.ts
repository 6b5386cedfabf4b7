// Builds, tests and tasks run the project's own code. These checks see that they stay with that.

import { below } from '../paths.ts';
import type { Command } from './command.ts';
import { holdsTasks } from './files.ts';
import { isGrave } from './part.ts';
import { behaviourOfTask } from './unknown.ts';
import { ANYTHING, isKnown, isNumeric, isOption, quoteWords } from './values.ts';
import { judgeVariable } from './variables.ts';

/** How tools commonly name an option whose value they write, or run. */
const OUTPUT =
  /^-(o|.*(out(put)?(-?(dir|file|path|directory))?|profile|report|xml|log-?file|(cache|target|build|dist|coverage|results)-?(dir|directory|location)))$/i;
const RUNS = /^--?(\w*exec|eval|command|cmd|shell|script-shell|node-options|[\w-]*wrapper|on-?success)$/i;
const PUBLISHES = /^--?(push|publish|deploy|upload)(=(?!false|never)|$)/;
const LEAVES = /^[/~]|(^|\/)\.\.(\/|$)|^[a-z]:[\\/]/i;

/** No table lists every option of every tool, so each word of a build is looked at for where it leads. */
export function judgeBuild({ findings, words, options }: Command): void {
  findings.add('build');
  if (!findings.isInProject('.')) findings.add('unknown', 'outside', findings.folders.at(-1));
  const known = new Set(options.flatMap(({ effect, value }) => (effect && value !== undefined ? value : [])));
  for (const [index, word] of words.entries()) {
    if (index === 0) continue;
    const [, attachedTo, attached] =
      /^(-[^=]+)=(.*)$/s.exec(word) ?? /^(-(?![IL])[a-zA-Z])([/~.].*)$/s.exec(word) ?? [];
    const option = attachedTo ?? (isOption(words[index - 1]) ? words[index - 1] : undefined);
    const value = attached ?? word;
    if (RUNS.test(attachedTo ?? word)) findings.surprise('code', 'option', word);
    else if (PUBLISHES.test(word)) findings.surprise('publish', 'option', word);
    if (known.has(value) || isOption(value)) continue;
    // As in `--cov-report=html:out`.
    const path = value.replace(/^\w{2,}[:=](?!\/\/)/, '');
    if (value.includes(ANYTHING)) findings.giveUp(word);
    else if (option && OUTPUT.test(option)) findings.writes(path, 'build');
    else if (LEAVES.test(path) && path !== '/dev/null' && !/^\/(\/|\w+:)/.test(path)) findings.loads(path);
    else if (/^\w+:\/\/(?!(localhost|127\.0\.0\.1)(:\d+)?(\/|$))/.test(value))
      findings.surprise('unknown', 'outside', word);
    else if (/(^|\/)\.git\//.test(path)) findings.writes(path, 'build');
    else if (findings.pathsOf(path).some((one) => findings.places.isProtected(one))) findings.protect(path);
    else findings.mentions(path);
  }
}

/** A task goes by its name. What the door could read of its recipe may not be all, so that only adds to it. */
export function judgeTaskByName(command: Command, task: string): void {
  const behaviour = behaviourOfTask(task);
  if (!isKnown(task) || /[*?[]/.test(task)) command.findings.giveUp(task);
  command.findings.add(behaviour, undefined, task);
  if (behaviour === 'build') judgeBuild(command);
  judgeRecipe(command, task, behaviour === 'build');
}

export function judgeRecipe(command: Command, task: string, building: boolean): void {
  const { shell, findings, program } = command;
  if (building) distrustRewritten(command, task);
  for (const folder of findings.folders) {
    const body = shell.tasks.get(folder)?.[`${program} ${task}`];
    if (typeof body === 'string') shell.runRecipe(body, folder, building, [program, task]);
  }
}

/** The door read the bodies before the line ran. */
export function distrustRewritten({ shell, findings }: Command, task: string): void {
  if (shell.hasEdited(holdsTasks)) findings.giveUp(task);
}

/** For `make` and its like: every operand is a task, or sets a variable. With none, the first task runs. */
export function judgeTasks(command: Command, byDefault = 'all'): void {
  const end = command.words.indexOf('--');
  const own =
    end < 0 ? command.operands : command.operands.slice(0, command.operands.length - (command.words.length - end - 1));
  const tasks = own.filter((operand) => !operand.includes('=') && !isNumeric(operand));
  for (const [, name = '', value = ''] of own.map((operand) => /^([^=]*)=(.*)$/s.exec(operand) ?? [])) {
    if (name) judgeVariable(command.findings, name, value, true);
  }
  // A path after a task is its argument.
  const named = tasks.filter((task, index) => index === 0 || !/[/.]/.test(task) || isGrave(behaviourOfTask(task)));
  command.named(...named);
  for (const task of named.length > 0 ? named : [byDefault]) judgeTaskByName(command, task);
  for (const task of tasks) if (!named.includes(task)) judgeRecipe(command, task, true);
}

/** The bodies that a script of this name may have, each with its folder. `exact` says that there is no other. */
function bodiesOf({ shell, findings }: Command, task: string, anywhere: boolean) {
  const isPackage = (names: string[]): boolean => names.length === 0 || names.some((name) => !name.includes(' '));
  const folders = [...shell.tasks]
    .flatMap(([folder, bodies]) => (isPackage(Object.keys(bodies)) ? folder : []))
    .sort((a, b) => b.length - a.length);
  const nearest = findings.folders.map((folder) => folders.find((one) => below(one, folder) !== undefined));
  const bodies = [...new Set(anywhere ? folders : nearest)].flatMap((folder) => {
    const body = folder === undefined ? undefined : shell.tasks.get(folder)?.[task];
    return folder !== undefined && typeof body === 'string' ? { folder, body } : [];
  });
  return {
    bodies,
    exact: !anywhere && findings.folders.every((folder) => bodies.some((one) => one.folder === folder)),
  };
}

/** Runs the bodies that the door sent for these scripts, and says whether all were mild. */
export function judgeBodies(command: Command, tasks: string[], building: boolean, args: string[] = []): boolean {
  const mild = tasks.flatMap((task) =>
    bodiesOf(command, task, spansWorkspace(command)).bodies.map(({ folder, body }) =>
      command.shell.runTask(`${body} ${quoteWords(args)}`.trim(), [folder], building),
    ),
  );
  return mild.every(Boolean);
}

function spansWorkspace(command: Command): boolean {
  const selects = command.has('--filter -F -r --recursive -w --workspace --workspaces -ws --workspace-root');
  return (
    selects || !/^(npm|pnpm|yarn|bun|node)$/.test(command.program) || /^workspace/.test(command.subcommands[0] ?? '')
  );
}

export function hasBody(command: Command, task: string): boolean {
  return bodiesOf(command, task, false).bodies.length > 0;
}

/** A script of a `package.json`: by its body, with those that run before and after it, or else by its name. */
export function judgeScript(command: Command, task: string, args: string[]): void {
  const byName = behaviourOfTask(task);
  const building = byName === 'build';
  const { bodies, exact } = bodiesOf(command, task, spansWorkspace(command));
  const around = judgeBodies(command, [`pre${task}`, `post${task}`], building);
  const isMild = judgeBodies(command, [task], building, args) && around;
  command.findings.part.name = [command.program, 'run', task];
  distrustRewritten(command, task);
  // What a body leaves unknown, a name such as `deploy` may tell.
  if (bodies.length === 0 || (isGrave(byName) && !(exact && isMild))) judgeTaskByName(command, task);
  else judgeBuild(command);
}
