import type { Behaviour } from '../../base/types.ts';
import { guessCommands, judgeWords } from './dispatch.ts';
import type { Findings } from './findings.ts';
import { PROGRAMS } from './programs/index.ts';
import { type Node, type Option, type Reading, type Role, readWords } from './table.ts';
import { judgeVerbs, nameOfUnknown } from './unknown.ts';
import { programName } from './values.ts';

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
  /** The same for the recipe of another runner, which a grant would call `name`. */
  runRecipe(body: string, folder: string, building: boolean, name: string[]): void;
  /** The bodies of tasks that the door sent, by folder and name. */
  tasks: Map<string, Record<string, unknown>>;
  /** Whether the line has edited such a file so far. The test gets its path in lower case. */
  hasEdited(test: (path: string) => boolean): boolean;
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
  readonly reading: Reading;

  constructor(findings: Findings, shell: Shell, words: string[], node: Node) {
    this.findings = findings;
    this.shell = shell;
    this.words = words;
    this.program = programName(words[0] ?? '');
    this.reading = readWords(node, words);
    ({ subcommands: this.subcommands, options: this.options, operands: this.operands } = this.reading);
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
    if (this.reading.doubtful) this.mayRun(words, true);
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
      judgeVerbs(this.findings, words);
      if (/^(add|install)$/.test(rest[0] ?? '')) this.findings.add('system', 'dependency', rest[1]);
      for (const word of rest) this.findings.mentions(word);
    }
  }

  isOfFamily(program: string): boolean {
    return PROGRAMS.get(program)?.table === this.reading.node.table;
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

  #given(names: string): Option[] {
    const wanted = names.split(' ');
    return this.options.filter(({ name }) => wanted.includes(name));
  }
}
