import type { Assignment, Command as CommandNode, Redirection } from 'unbash';
import { BUILTINS } from './builtins.ts';
import type { Shell } from './command.ts';
import { judgeWords } from './dispatch.ts';
import type { Findings } from './findings.ts';
import { isMild } from './part.ts';
import { leaving, type Outcome, type State, withVariable } from './state.ts';
import { ANYTHING, isKnown, isOption, shown } from './values.ts';
import { judgeVariable } from './variables.ts';
import type { Walk } from './walk.ts';
import type { Expansion } from './words.ts';

/** Our subcommands that change owners, settings or data, or that would put another daemon in our place. */
const CHANGES_US = new RegExp(
  String.raw`\bcountersign(@\S{1,20}|\.(cmd|exe|ps1)|/\S{1,60}\.[cm]?js)?\s+(-\S{0,40}\s+){0,8}((owners?|init|hook|serve|backup|service|migrate)\b|${ANYTHING})`,
  'i',
);

/** One command with its assignments and redirections. */
export function judgeSimpleCommand(walk: Walk, node: CommandNode, state: State, piped: string): Outcome {
  const findings = walk.open(node, state);
  const { part } = findings;
  const expansion = walk.expansion(findings, state, piped);
  const assignedBy = ({ value, index, append }: Assignment): string => {
    if (value.type === 'Word' && !index && !append) return expansion.value(value);
    for (const word of [index ?? [], value.type === 'Word' ? value : value.elements].flat()) expansion.value(word);
    findings.giveUp();
    return ANYTHING;
  };
  const words = (node.name ? [node.name, ...node.args] : []).flatMap((word) =>
    word.type === 'Word' ? expansion.fields(word) : `${word.name}=${assignedBy(word)}`,
  );

  let assigned = state;
  const assignments = node.prefix.filter((one) => one.type === 'Assignment');
  for (const assignment of assignments) {
    const { name } = assignment;
    // In `A=1 B=$A` the second sees the first.
    const written = assignedBy(assignment);
    const value = assigned !== state && assignment.text.includes('$') ? ANYTHING : written;
    if (!(name === 'IFS' && words[0] === 'read')) judgeVariable(findings, name, value, words.length > 0);
    part.fixed &&= isKnown(value);
    assigned = withVariable(assigned, name, value);
  }
  const { input = piped, isWritten } = judgeRedirections(walk, node.redirects, findings, expansion, state);
  const onlyTests = words[0] === 'test' || words[0] === '[';
  if (!onlyTests) for (const name of expansion.secrets) findings.add('secret', 'variable', name);
  if (words.length === 0) return leaving(assigned);

  part.words = words;
  part.wrapped = [];
  part.globs = expansion.globs;
  part.plain = expansion.plain && assignments.length === 0 && !isWritten;
  part.fixed &&= words.every(isKnown) && (!isWritten || isKnown(input));
  const outcome = run(walk, findings, words, state, { input, inputIsWritten: isWritten });

  if (!part.does.every(isMild)) {
    if ([words, ...part.wrapped].some((one) => CHANGES_US.test(one.join(' ')))) findings.protect('countersign');
    if (part.does.includes('unknown'))
      for (const word of ['.', ...words.slice(1)]) if (!isOption(word) || word.includes('=')) findings.scan(word);
  }
  const [folder = ANYTHING] = findings.folders;
  part.cwd = isKnown(folder)
    ? (findings.folders.find((one) => walk.places.zoneOf(one) !== 'project') ?? folder)
    : undefined;
  if (findings.folders.some((one) => one.includes(ANYTHING))) part.fixed = false;
  // A grant for `shopctl status` is not one for the same with `STAGE=prod`.
  const steering = [...assignments.map(({ text }) => text), ...words].filter((word) =>
    part.surprises?.some((name) => word.startsWith(`${name}=`)),
  );
  part.name = part.name && [...steering, ...part.name].map(shown);
  return outcome;
}

function run(
  walk: Walk,
  findings: Findings,
  words: string[],
  state: State,
  input: Pick<Shell, 'input' | 'inputIsWritten'>,
): Outcome {
  const { part } = findings;
  const [name = '', ...args] = words;
  const builtin = BUILTINS.get(name);
  if (builtin) {
    part.name = [name];
    if (!/^(cd|pushd|popd)$/.test(name)) part.reach = Infinity;
    return builtin(findings, args, state, input.input);
  }
  const from = (folders: string[]): State => ({ folders, variables: new Map() });
  const shell: Shell = {
    ...input,
    prints: ANYTHING,
    tasks: walk.tasks,
    hasEdited: (test) =>
      walk.parts.some(({ does, paths }) => does.includes('edit') && paths?.some((path) => test(path.toLowerCase()))),
    spend: (steps) => walk.spend(steps),
    runLine: (text, folders) => void walk.line(text, from(folders), { span: part.span }),
    runTask: (body, folders, building) =>
      walk.task(body, from(folders), { span: part.span, task: part.task ?? part, building }),
    runRecipe: (body, folder, building, name) =>
      walk.recipe(body, from([folder]), { span: part.span, task: part.task ?? part, building }, name),
  };
  judgeWords(findings, shell, words);
  return leaving(state, shell.prints);
}

/** A file that is written is a part of its own. What is read belongs to the command. */
export function judgeRedirections(
  walk: Walk,
  redirections: readonly Redirection[],
  findings: Findings,
  expansion: Expansion,
  state: State,
): { input?: string; isWritten: boolean } {
  let input: string | undefined;
  let isWritten = false;
  for (const redirection of redirections) {
    const { descriptor } = redirection;
    if (descriptor?.type === 'FileDescriptorVariable') findings.giveUp(descriptor.name);
    if (redirection.type === 'HereDoc') {
      const { parts, text } = redirection.body;
      input = parts ? expansion.text(parts) : text;
      findings.part.text += `\n${text}`;
    } else if (redirection.type === 'HereString') input = redirection.target ? expansion.value(redirection.target) : '';
    if (redirection.type !== 'Redirect') {
      isWritten = !descriptor;
      continue;
    }
    const { operator, target } = redirection;
    for (const file of target ? expansion.fields(target) : []) {
      const isDescriptor = operator.endsWith('&') && /^(\d+|-)$/.test(file);
      if (operator.startsWith('<')) [input, isWritten] = [ANYTHING, false];
      if (isDescriptor || file === '/dev/null') continue;
      if (operator === '<') findings.reads(file);
      else walk.open(redirection, state).writes(file);
    }
  }
  return { input, isWritten };
}
