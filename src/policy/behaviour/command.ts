import type { Behaviour } from '../../base/types.ts';
import { judgeBuild } from './builds.ts';
import { guessCommands, judgeWords } from './dispatch.ts';
import type { Findings } from './findings.ts';
import { isMild } from './part.ts';
import { PROGRAMS } from './programs/index.ts';
import { isRole, type Node, type Option, type Reading, type Role, readWords } from './table.ts';
import { nameOfUnknown } from './unknown.ts';
import { ANYTHING, FILES, hasGlob, isKnown, programName } from './values.ts';

/** What a command needs of the line that it is in. */
export interface Shell {
  /** What is known of its standard input, and whether that is written out in the line. */
  input: string;
  inputIsWritten: boolean;
  /** What is known of its output. */
  prints: string;
  /** Judges a line that the command runs. Its commands become parts of their own. */
  runLine(text: string, folders: string[]): void;
  /** The same for the body of a task. It says whether all of it was mild. */
  runTask(body: string, folders: string[], building: boolean): boolean;
  /** The bodies of tasks that the door sent, by folder and name. */
  tasks: Map<string, Record<string, unknown>>;
  /** Counts work, and throws when a line has asked for too much. */
  spend(steps: number): void;
}

/** One program's words, read against its table entry. The tables' own `judge` functions work with this. */
export class Command {
  readonly findings: Findings;
  readonly shell: Shell;
  readonly words: string[];
  readonly program: string;
  readonly subcommands: string[];
  readonly options: Option[];
  readonly operands: string[];
  readonly #reading: Reading;

  constructor(findings: Findings, shell: Shell, words: string[], node: Node) {
    this.findings = findings;
    this.shell = shell;
    this.words = words;
    this.program = programName(words[0] ?? '');
    this.#reading = readWords(node, words);
    ({ subcommands: this.subcommands, options: this.options, operands: this.operands } = this.#reading);
  }

  /** Whether it has any of these space-separated options. */
  has(names: string): boolean {
    return this.#given(names).length > 0;
  }

  values(names: string): string[] {
    return this.#given(names).flatMap(({ value }) => value ?? []);
  }

  does(behaviour: Behaviour): void {
    this.findings.add(behaviour);
  }

  /** Sets what a grant would bind: the program, its subcommands, and these words. */
  named(...words: string[]): void {
    this.findings.part.name = [this.program, ...this.subcommands, ...words];
  }

  use(role: Role, values: string[]): void {
    const { findings } = this;
    for (const value of values) {
      if (role === 'creates') findings.writes(value, 'commit');
      else if (role === 'folder') findings.enter(value);
      else if (role === 'line') this.runsLine(value);
      else if (role !== 'text') findings[role](value);
    }
  }

  /** It runs these words as a command. With `named`, a rule may allow it without spelling that command out. */
  runs(words: string[], named = false): void {
    const { part } = this.findings;
    if (this.#reading.doubtful) this.mayRun(words, true);
    if (words.length === 0) return;
    if (!named) this.reaches(words.length - 1);
    part.wrapped?.push(words);
    judgeWords(this.findings, this.shell, words);
  }

  /** It runs a package by its name, which is that program only within its own family. */
  runsPackage(words: string[], named = false): void {
    const [name = '', ...rest] = words;
    const tool = name.replace(/(?<=.)@(latest|[\d.^~]+)$/, '').replace(/^@biomejs\/(?=biome$)/, '');
    if (this.isOfFamily(tool)) this.runs([tool, ...rest], named);
    else {
      if (!named) this.reaches(words.length - 1);
      this.does('unknown');
      this.named(...nameOfUnknown(words));
      this.mayRun(words, true);
      for (const word of rest) this.findings.mentions(word);
    }
  }

  isOfFamily(program: string): boolean {
    return PROGRAMS.get(program)?.table === this.#reading.node.table;
  }

  runsLine(text: string): void {
    this.shell.runLine(text, this.findings.folders);
  }

  /** A command may start among these words. With `surely`, rules see it even if we do not know it. */
  mayRun(words: string[], surely = false): void {
    guessCommands(this.findings, this.shell, words, surely);
  }

  /** A rule must spell out all its words but the last `spare`. */
  reaches(spare: number): void {
    const { part } = this.findings;
    part.reach = Math.max(part.reach ?? 0, (part.words?.length ?? 0) - spare);
  }

  /** It runs code: these texts or, given none, what it reads from its input. */
  runsCode(texts: string[]): void {
    const { findings, shell } = this;
    this.does('code');
    if (texts.length === 0 && !shell.inputIsWritten) findings.part.fixed = false;
    for (const text of texts.length > 0 ? texts : [shell.input]) findings.scan(text);
  }

  judge(): void {
    const { findings, options, operands } = this;
    const { node, doubtful, inherited } = this.#reading;
    const { does = node.spec.judge ? 'read' : inherited, why, operands: role, judge, prints } = node.spec;
    this.named();
    for (const { effect, value, word, name } of options) {
      if (effect === 'line') findings.surprise('code', 'option', word);
      if (isRole(effect)) this.#useOption(effect, word, value);
      else if (effect && effect !== 'flag') findings.surprise(effect, 'option', word);
      else if (value !== undefined && !/exclude|ignore/.test(name)) findings.mentions(value);
    }
    if (doubtful) findings.add('unknown', 'option', options.find(({ effect }) => !effect)?.word);

    const changes = role !== undefined && !isRole(role) && operands.length > 0;
    if (changes) findings.add(role, role === 'system' ? why : undefined);
    else findings.add(does, role ? undefined : why);
    const isUnknown = does === 'unknown' && !judge;
    if (isUnknown) this.named(...nameOfUnknown(['', ...operands]).slice(1));
    if (isUnknown && node.children.size > 0) this.mayRun(operands);

    if (isRole(role)) this.use(role, operands);
    else if (!judge && isMild(does) && !changes) this.use('reads', operands);
    else if (!judge) for (const operand of operands) findings.mentions(operand);
    this.shell.prints = prints ?? ANYTHING;
    judge?.(this);
    if (does === 'build' && !changes) judgeBuild(this);
    if (does === 'commit' && !findings.isInProject('.')) findings.add('unknown', 'outside', findings.folders.at(-1));
    const folder = options.findLast(({ effect }) => effect === 'folder')?.value;
    if (folder && findings.part.why === 'outside') findings.surprise('unknown', 'outside', folder);
    if (!node.spec.stops) this.#checkHiddenOptions(node);
  }

  #useOption(role: Role, word: string, value: string | undefined): void {
    const { part } = this.findings;
    const before = part.does;
    if (value !== undefined) this.use(role, [value]);
    const added = part.does.findLast((one) => !before.includes(one));
    if (role === 'writes' && added) this.findings.surprise(added, 'option', word);
  }

  /** A glob or an unknown value could turn out to be a subcommand, or an option that acts. */
  #checkHiddenOptions(node: Node): void {
    const { globs = [] } = this.findings.part;
    if (globs.length === 0 && this.words.every(isKnown)) return;
    const mayChange = (word: string): boolean =>
      word.startsWith(ANYTHING) || word.includes(FILES) || (globs.includes(word) && /^[-*?[]/.test(word));
    const [first = ''] = this.operands;
    const end = this.words.indexOf('--');
    const isEnded = end > 0 && !this.options.some(({ value }) => value === '--');
    const open = this.operands.slice(0, isEnded ? this.operands.length - (this.words.length - end - 1) : undefined);
    const acts = [...node.options.values()].some((effect) => !['text', 'flag', 'reads', 'searches'].includes(effect));
    const hidden =
      (node.children.size > 0 && (!isKnown(first) || (hasGlob(first) && globs.includes(first))) ? first : undefined) ??
      (acts
        ? (open.find(mayChange) ??
          this.options.find(({ name }) => name.includes(ANYTHING) || name.includes(FILES) || hasGlob(name))?.word)
        : undefined);
    if (hidden !== undefined) this.findings.giveUp(hidden);
  }

  #given(names: string): Option[] {
    const wanted = names.split(' ');
    return this.options.filter(({ name }) => wanted.includes(name));
  }
}
