// What a table's entry says of one command: its options, its operands, and the program itself.

import { judgeBuild } from './builds.ts';
import type { Command } from './command.ts';
import { isMild } from './part.ts';
import { isRole, type Node, type Role } from './table.ts';
import { judgeVerbs, nameOfUnknown } from './unknown.ts';
import { ANYTHING, FILES, hasGlob, isKnown } from './values.ts';

export function judgeByEntry(command: Command): void {
  const { findings, options, operands } = command;
  const { node, doubtful, inherited } = command.reading;
  const { does = node.spec.judge ? 'read' : inherited, why, operands: role, judge, prints } = node.spec;
  command.named();
  for (const { effect, value, word, name } of options) {
    if (effect === 'line') findings.surprise('code', 'option', word);
    if (isRole(effect)) useOption(command, effect, word, value);
    else if (effect && effect !== 'flag') findings.surprise(effect, 'option', word);
    else if (value !== undefined && !/exclude|ignore/.test(name)) findings.mentions(value);
  }
  if (doubtful) findings.add('unknown', 'option', options.find(({ effect }) => !effect)?.word);

  const changes = role !== undefined && !isRole(role) && operands.length > 0;
  if (changes) findings.add(role, role === 'system' ? why : undefined);
  else findings.add(does, role ? undefined : why);
  const isUnknown = does === 'unknown' && !judge;
  if (isUnknown) command.named(...nameOfUnknown(['', ...operands]).slice(1));
  if (isUnknown && node.children.size > 0) command.mayRun(operands);
  if (isUnknown && node.children.size > 0) judgeVerbs(findings, command.words);

  if (isRole(role)) command.use(role, operands);
  else if (!judge && isMild(does) && !changes) command.use('reads', operands);
  else if (!judge) for (const operand of operands) findings.mentions(operand);
  command.shell.prints = prints ?? ANYTHING;
  judge?.(command);
  if (does === 'build' && !changes) judgeBuild(command);
  if (does === 'commit' && !findings.isInProject('.')) findings.add('unknown', 'outside', findings.folders.at(-1));
  const folder = options.findLast(({ effect }) => effect === 'folder')?.value;
  if (folder && findings.part.why === 'outside') findings.surprise('unknown', 'outside', folder);
  if (!node.spec.stops) checkHiddenOptions(command, node);
}

function useOption(command: Command, role: Role, word: string, value: string | undefined): void {
  const { part } = command.findings;
  const before = part.does;
  if (value !== undefined) command.use(role, [value]);
  const added = part.does.findLast((one) => !before.includes(one));
  if (role === 'writes' && added) command.findings.surprise(added, 'option', word);
}

/** A glob or an unknown value could turn out to be a subcommand, or an option that acts. */
function checkHiddenOptions(command: Command, node: Node): void {
  const { globs = [] } = command.findings.part;
  if (globs.length === 0 && command.words.every(isKnown)) return;
  const mayChange = (word: string): boolean =>
    word.startsWith(ANYTHING) || word.includes(FILES) || (globs.includes(word) && /^[-*?[]/.test(word));
  const [first = ''] = command.operands;
  const end = command.words.indexOf('--');
  const isEnded = end > 0 && !command.options.some(({ value }) => value === '--');
  const open = command.operands.slice(
    0,
    isEnded ? command.operands.length - (command.words.length - end - 1) : undefined,
  );
  const acts = [...node.options.values()].some((effect) => !['text', 'flag', 'reads', 'searches'].includes(effect));
  const hidden =
    (node.children.size > 0 && (!isKnown(first) || (hasGlob(first) && globs.includes(first))) ? first : undefined) ??
    (acts
      ? (open.find(mayChange) ??
        command.options.find(({ name }) => name.includes(ANYTHING) || name.includes(FILES) || hasGlob(name))?.word)
      : undefined);
  if (hidden !== undefined) command.findings.giveUp(hidden);
}
