// From a command's first word to the table entry that judges it.

import { Command, type Shell } from './command.ts';
import { judgeByEntry } from './entry.ts';
import { Findings } from './findings.ts';
import { isGrave } from './part.ts';
import { PROGRAMS } from './programs/index.ts';
import type { Node } from './table.ts';
import { behaviourOfTask, commandStarts, judgeVerbs, nameOfUnknown, runsScript } from './unknown.ts';
import { ANYTHING, FILES, hasGlob, isOption, programName } from './values.ts';

const ASKS_FOR_HELP = /^--(help|version)$/;
const SUBCOMMAND_LIKE =
  /^(\.|env|set|export|install|service|open|source|exec|eval|watch|script|at|patch|link|alias|history|mount|node|python|ruby|php|http|make|task|sh|bash|zsh|fish)$/;

/** Adds to the findings what this program, with these arguments, does. */
export function judgeWords(findings: Findings, shell: Shell, words: string[]): void {
  const [first = '', ...args] = words;
  shell.spend(words.length);
  shell.prints = ANYTHING;
  if (first.includes(ANYTHING) || first.includes(FILES) || (first !== '[' && hasGlob(first))) {
    findings.giveUp(first);
    guessCommands(findings, shell, args, false);
    return;
  }
  const name = programName(first);
  const isInstalled = first.includes('/') ? findings.isInstalled(first) : first === name;
  const node = lookUp(name);
  if (node && isInstalled) {
    if (onlyAsksForHelp(node, args)) return;
    const command = new Command(findings, shell, words, node);
    judgeByEntry(command);
    node.spec.always?.(command);
    return;
  }
  if (
    isInstalled &&
    args.length === 1 &&
    ASKS_FOR_HELP.test(args[0] ?? '') &&
    /^[a-z\d]+$/.test(name) &&
    !isGrave(behaviourOfTask(name))
  )
    return;
  if (first.includes('/')) runsScript(findings, [], words);
  else {
    findings.add('unknown');
    findings.part.name = nameOfUnknown(words);
    judgeVerbs(findings, words);
    for (const word of args) findings.mentions(word);
  }
  guessCommands(findings, shell, node ? words : args, false);
}

function lookUp(name: string): Node | undefined {
  return (
    PROGRAMS.get(name) ?? PROGRAMS.get(name.replace(/(?<=^(python|pypy|pip|ruby|php|gcc|g\+\+|clang))-?[\d.]+$/, ''))
  );
}

function onlyAsksForHelp({ spec }: Node, args: string[]): boolean {
  if (!ASKS_FOR_HELP.test(args.at(-1) ?? '')) return false;
  const isTopic = (word: string): boolean => /^[a-z][a-z-]*$/.test(word);
  return (
    args.length === 1 ||
    (spec.helps === true && args.length <= 3 && args.at(-1) === '--help' && args.slice(0, -1).every(isTopic))
  );
}

/** Judges what may be a command inside another, and keeps the grave part of what it would do. */
export function guessCommands(findings: Findings, shell: Shell, words: string[], surely: boolean): void {
  const { part } = findings;
  for (const start of commandStarts(words)) {
    const first = words[start] ?? '';
    const isLine =
      /\s/.test(first) && (surely || start === 0 || /^(-c|--|--cmd|--command|run|exec)$/.test(words[start - 1] ?? ''));
    const name = programName(isLine ? (first.trim().split(/\s/)[0] ?? '') : first);
    const node = lookUp(name);
    if (isLine && (surely || node)) shell.runLine(first, findings.folders);
    if (isLine || isOption(first)) continue;
    const inner = words.slice(start);
    // Many a tool has a subcommand such as `env` or `install`, which is not that program.
    const isCommand = node && (surely || words[start - 1] === '--' || !SUBCOMMAND_LIKE.test(name));
    if (surely || (isCommand && node.children.size > 0) || (isCommand && start === 0)) part.wrapped?.push(inner);
    if (!isCommand) continue;
    const trial = new Findings('', findings.places, findings.folders);
    trial.part.wrapped = part.wrapped;
    judgeWords(trial, shell, [name, ...inner.slice(1)]);
    for (const behaviour of trial.part.does.filter(isGrave))
      findings.add(behaviour, trial.part.why, trial.part.detail ?? name);
    if (trial.part.protected) part.protected = true;
    break;
  }
  shell.prints = ANYTHING;
}
