import { type Command, forEachChild, parse, type Redirect, type SyntaxNode } from 'unbash';
import { finishesWithin } from '../../base/time-limit.ts';
import { FIXED_NODES, PLAIN_NODES } from './node-kinds.ts';
import { handoverOf } from './programs.ts';

export interface ShellCommand {
  /** Its name and arguments, unquoted. */
  words: string[];
  /** Those of its words that the shell will expand to file names. */
  globs: string[];
  /** The commands that it may be wrapping, such as `rm x` in `sudo rm x`. */
  wrapped: string[][];
  /** How many words an allow rule must spell out. */
  reach: number;
}

export interface ShellLine {
  /** Every distinct command that was recognised, at any depth. */
  commands: ShellCommand[];
  /** The files that it redirects to or from. */
  redirects: string[];
  /** Nothing acts in it but its commands. */
  plain: boolean;
  /** Its text alone says what it does. */
  fixed: boolean;
}

// Shells disagree on control characters, on a line continuation inside a token, and on where `$[` ends.
const UNCERTAIN_TEXT = /[^\P{Cc}\t\n]|[^ \t]\\\n|\$\[/u;
const OPENER = /[(`]|\$[{[]|<</g;
const NESTING = /(?:\$?[(){[`]|<<){1,1000}/g;
const FEW_OPENERS = 6;
const NESTED_PARSE_MS = 200;
const DEEPEST = 16;
const MOST_GLOBS = 100;

/** Finds what a bash line would run. What is not understood makes it neither plain nor fixed. */
export function analyseLine(text: string): ShellLine {
  return new LineReader(text).line;
}

class LineReader {
  readonly line: ShellLine = { commands: [], redirects: [], plain: true, fixed: true };
  /** What may still be read a second time, so that nesting cannot make the work quadratic. */
  #spareChars: number;
  #spareMs = NESTED_PARSE_MS;
  #globs = 0;
  readonly #seen = new Set<string>();

  constructor(text: string) {
    this.#spareChars = text.length + 65_536;
    try {
      this.#read(text, 0);
    } catch {
      // Deep nesting can overflow the stack.
      this.#giveUp();
    }
  }

  #read(text: string, depth: number): void {
    if (UNCERTAIN_TEXT.test(text)) this.#giveUp();
    const visit = (node: SyntaxNode): void => {
      this.#note(node, depth);
      forEachChild(node, visit);
    };
    if ((text.match(OPENER)?.length ?? 0) <= FEW_OPENERS) {
      visit(parse(text));
      return;
    }
    // A kilobyte of openers that are never closed can keep the parser busy for seconds. Flattened, it cannot.
    const startedAt = performance.now();
    const finished = finishesWithin(this.#spareMs, () => visit(parse(text)));
    this.#spareMs -= performance.now() - startedAt;
    if (finished) return;
    this.#giveUp();
    visit(parse(text.replace(NESTING, '\n')));
  }

  #note(node: SyntaxNode, depth: number): void {
    if (FIXED_NODES.has(node.type)) this.line.plain = false;
    else if (!PLAIN_NODES.has(node.type)) this.#giveUp();

    if (node.type === 'Command') this.#noteCommand(node, depth);
    else if (node.type === 'Redirect') this.#noteRedirect(node);
    else if (node.type === 'Script' && node.errors?.length) this.#giveUp();
    else if (node.type === 'Statement' && node.background) this.line.plain = false;
    else if (node.type === 'Assignment' && node.index) this.#giveUp();
    else if (node.type === 'Glob') {
      this.line.fixed = false;
      if (++this.#globs > MOST_GLOBS) this.line.plain = false;
    }
  }

  #noteRedirect({ operator, target }: Redirect): void {
    const file = target?.value ?? '';
    if (file === '/dev/null' || (operator.endsWith('&') && /^(\d+|-)$/.test(file))) return;
    this.line.redirects.push(file);
    // Bash opens a connection for /dev/tcp/…, which a glob or a tilde could also spell.
    if (operator !== '<' || /\/dev\/|[*?[~]/.test(file)) this.line.plain = false;
  }

  #noteCommand(node: Command, depth: number): void {
    if (!node.name) {
      this.line.plain = false;
      return;
    }
    const command: ShellCommand = { words: [], globs: [], wrapped: [], reach: 0 };
    for (const word of [node.name, ...node.args]) {
      const value = word.type === 'Word' ? word.value : word.text;
      command.words.push(value);
      if (word.type !== 'Word' || !word.parts?.some((part) => part.type === 'Glob')) continue;
      command.globs.push(value);
      if (word === node.name) this.#giveUp();
    }
    const key = `${command.globs.length}\0${command.words.join('\0')}`;
    if (this.#seen.has(key) && node.redirects.length === 0) return;
    this.#seen.add(key);
    this.line.commands.push(command);
    command.reach = this.#follow(command, command.words, node, depth);
  }

  /** Records what these words hand over to, and returns their reach. */
  #follow(command: ShellCommand, words: string[], node: Command, depth: number): number {
    const handover = handoverOf(words, command.globs);
    if (!handover) return 0;
    const { starts = [], scripts = [], runsInput, open } = handover;
    if (open) this.line.fixed = false;
    for (const script of runsInput ? inputsOf(node) : scripts) {
      if (this.#afford(script.length, depth)) this.#read(script, depth + 1);
    }
    let { reach } = handover;
    for (const start of starts) {
      if (!this.#afford(words.length - start, depth)) break;
      const inner = words.slice(start);
      command.wrapped.push(inner);
      const innerReach = this.#follow(command, inner, node, depth + 1);
      if (innerReach > 0) reach = Math.max(reach, start + innerReach);
    }
    return reach;
  }

  #afford(chars: number, depth: number): boolean {
    this.#spareChars -= chars + 1;
    const affordable = this.#spareChars >= 0 && depth < DEEPEST;
    if (!affordable) this.#giveUp();
    return affordable;
  }

  #giveUp(): void {
    this.line.plain = false;
    this.line.fixed = false;
  }
}

function inputsOf({ redirects }: Command): string[] {
  return redirects.flatMap((redirect) => {
    if (redirect.type === 'HereDoc') return redirect.body.text;
    return redirect.type === 'HereString' ? (redirect.target?.value ?? '') : [];
  });
}
