// The commands of a shell line, each with the folder and the variables that it would run with.

import { basename } from 'node:path';
import { type AndOr, type Command, forEachChild, parse, type SyntaxNode, type Word } from 'unbash';
import { attempt } from '../../base/errors.ts';
import { finishesWithin } from '../../base/time-limit.ts';
import { expand } from './expand.ts';
import { giveUp, type Look, lstatOf } from './look.ts';
import { wrappingOf } from './wrappers.ts';

const MOST_COMMANDS = 200;
const SHELL = /^(ba|da|z|k|a)?sh$/;
const OWN_SHELL = new Set(['Subshell', 'CommandExpansion', 'ProcessSubstitution', 'Coproc']);
const CONDITIONAL = new Set(['If', 'For', 'ArithmeticFor', 'While', 'Select', 'Case', 'Function']);
const TRUNCATING = new Set(['>', '>|', '&>']);

/** A variable that is null was set to something unknown. `*` stands for all that are not named. */
type Variables = Record<string, string | null>;

interface Shell {
  /** Undefined once the line has moved to a folder that its text does not tell. */
  cwd: string | undefined;
  variables: Variables;
}

/** One command. A redirection that empties a file counts as the program `>`. */
export interface Step {
  program: string;
  /** As they are written, without quotes. */
  words: string[];
  /** The same, after the program's name as it is written. */
  argv: string[];
  /** These give up if the text does not tell. */
  args(): string[];
  cwd(): string;
  variable(name: string): string | undefined;
  /** The commands before it, each as a line. */
  earlier: string[];
}

export function stepsOf(line: string, cwd: string, look: Look): Step[] {
  const steps: Step[] = [];

  function read(text: string, shell: Shell): void {
    const script = parse(text);
    if (script.errors?.length) giveUp();
    visit(script, shell);
  }

  function visit(node: SyntaxNode, shell: Shell): void {
    const isApart =
      OWN_SHELL.has(node.type) ||
      (node.type === 'Pipeline' && node.commands.length > 1) ||
      (node.type === 'Statement' && node.background);
    const { cwd } = shell;
    if (node.type === 'AndOr') visitChain(node, shell);
    else forEachChild(node, (child) => visit(child, isApart ? { ...shell } : shell));
    if (CONDITIONAL.has(node.type) && shell.cwd !== cwd) shell.cwd = undefined;
    if (node.type === 'Command') noteCommand(node, shell);
    if (
      node.type === 'Redirect' &&
      node.target &&
      TRUNCATING.has(node.operator) &&
      !/^\/dev\//.test(node.target.value)
    ) {
      add('>', [node.target], shell);
    }
  }

  /** Only the first of a chain is sure to run, so a later `cd` holds just for what `&&` ties to it. */
  function visitChain({ commands, operators }: AndOr, shell: Shell): void {
    let sure = shell.cwd;
    for (const [index, command] of commands.entries()) {
      if (operators.slice(0, index).includes('||') && shell.cwd !== sure) shell.cwd = undefined;
      visit(command, shell);
      if (index === 0) sure = shell.cwd;
    }
    if (shell.cwd !== sure) shell.cwd = undefined;
  }

  function known(word: Word, shell: Shell): string | null {
    return attempt(() => expand(word, shell.cwd, look)[0]) ?? null;
  }

  function noteCommand(node: Command, shell: Shell): void {
    const own = { ...shell, variables: { ...shell.variables } };
    for (const each of [...node.prefix, ...node.args]) {
      if (each.type === 'Assignment')
        own.variables[each.name] = each.value.type === 'Word' ? known(each.value, shell) : null;
    }
    const given = node.name ? [node.name, ...node.args.filter((arg) => arg.type === 'Word')] : [];
    const { words, isFed } = unwrap(given, own);
    const [name, ...args] = words;
    const program = basename(name?.value ?? 'export');
    if (program === 'unset') for (const { value } of args) own.variables[value] = '';
    if (program === 'export' || program === 'unset') shell.variables = own.variables;
    else if (/^(cd|pushd|popd)$/.test(program)) shell.cwd = attempt(() => folderOf(args, shell));
    else {
      const inner = SHELL.test(program) ? inlineScript(node, args) : undefined;
      if (inner === undefined) add(name?.value ?? '', args, own, isFed);
      else read(inner, own);
    }
  }

  function folderOf(args: Word[], shell: Shell): string {
    const from = shell.cwd ?? giveUp();
    const [word, ...more] = args.flatMap((arg) => expand(arg, from, look));
    const folder = word === undefined || word === '-' || more.length > 0 ? giveUp() : look.target(word, from);
    return lstatOf(folder)?.isDirectory() ? folder : giveUp();
  }

  /** Takes `sudo`, `env` and their like off the front, and notes what they change. */
  function unwrap(given: Word[], own: Shell): { words: Word[]; isFed: boolean } {
    const { start, assignments, isFed, hidesVariables, movesFolder } = wrappingOf(given.map(({ value }) => value));
    for (const word of given.filter((_word, index) => assignments.includes(index))) {
      const [name = ''] = word.value.split('=');
      own.variables[name] = known(word, own)?.slice(name.length + 1) ?? null;
    }
    if (hidesVariables) own.variables['*'] = null;
    if (movesFolder) own.cwd = undefined;
    return { words: given.slice(start), isFed };
  }

  function add(name: string, words: Word[], { cwd, variables }: Shell, isFed = false): void {
    if (steps.length === MOST_COMMANDS) giveUp();
    const values = words.map((word) => word.value);
    let args: string[] | undefined;
    steps.push({
      program: basename(name),
      words: values,
      argv: [name, ...values],
      args: () => (args ??= isFed ? giveUp() : words.flatMap((word) => expand(word, cwd, look))),
      cwd: () => cwd ?? giveUp(),
      variable(name) {
        const value = Object.hasOwn(variables, name) ? variables[name] : '*' in variables ? null : process.env[name];
        return value === null ? giveUp() : value || undefined;
      },
      earlier: steps.map(lineOf),
    });
  }

  // Openers that are never closed can keep the parser busy for seconds.
  if (!finishesWithin(look.msLeft, () => read(line, { cwd, variables: {} }))) giveUp();
  return steps;
}

function lineOf({ program, words }: Step): string {
  return [program, ...words].join(' ');
}

/** What a shell is given by `-c`, or on its input when it has no script. */
function inlineScript({ redirects }: Command, args: Word[]): string | undefined {
  const option = args.findIndex(({ value }) => /^-\w*c$/.test(value));
  if (option >= 0) return args[option + 1]?.value;
  if (args.some(({ value }) => !value.startsWith('-'))) return undefined;
  return redirects.find((redirect) => redirect.type === 'HereDoc')?.body.text;
}
