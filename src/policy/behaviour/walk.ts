// Follows a bash line in the order that it would run, and gives each command and redirection its part.

import { forEachChild, type ParsedScript, parse, type SyntaxNode } from 'unbash';
import { judgeCompound } from './compound.ts';
import { Findings } from './findings.ts';
import { gravity, isGrave, isMild, type Part } from './part.ts';
import type { Places } from './places.ts';
import { judgeRedirections, judgeSimpleCommand } from './simple-command.ts';
import { either, leaving, type Outcome, type State } from './state.ts';
import { ANYTHING } from './values.ts';
import { Expansion } from './words.ts';

export type Tasks = Map<string, Record<string, unknown>>;

/** The text that is being walked: the line, or a line or task that a command of it runs. */
interface Source {
  text: string;
  depth: number;
  /** The place in the line of the command that runs it. */
  span?: [number, number];
  task?: Part;
  building: boolean;
}

// Shells disagree on control characters, on a line continuation inside a token, and on where `$[` ends.
const UNCERTAIN_TEXT = /[^\P{Cc}\t\n]|[^ \t]\\\n(?![ \t])|(?<!(?<!\\)\\)\$\[/u;
const DEEPEST = 12;
const MOST_STEPS = 50_000;
const STEPS_A_PART = 10;

export class Walk {
  readonly parts: Part[] = [];
  readonly places: Places;
  readonly tasks: Tasks;
  /** The recipes that are being walked. One may run itself on a branch that is not taken. */
  readonly #recipes = new Set<string>();
  #source: Source;
  #steps = 0;

  constructor(text: string, places: Places, tasks: Tasks) {
    this.places = places;
    this.tasks = tasks;
    this.#source = { text, depth: 0, building: false };
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MOST_STEPS || this.#source.depth > DEEPEST) throw new RangeError('The line is too much work.');
  }

  line(text: string, state: State, from: Partial<Source>): Outcome {
    this.spend(text.length / 16);
    return this.#within({ ...from, text, depth: this.#source.depth + 1 }, () => {
      const script = parse(text);
      if (UNCERTAIN_TEXT.test(text)) this.#giveUp(script, state);
      return this.node(script, state, ANYTHING);
    });
  }

  /** Walks a task's body, and says whether all of it is mild. Only what is not becomes a part. */
  task(body: string, state: State, from: Partial<Source>): boolean {
    const start = this.parts.length;
    this.line(body, state, from);
    const kept = this.parts.splice(start).filter(({ does }) => !does.every(isMild));
    for (const part of kept) {
      part.why = part.protected ? 'protected' : 'task';
      // Whoever allows `npm test` has not allowed a push.
      const isSurprise = from.building && (part.opaque || part.does.some(isGrave));
      this.parts.push(Object.assign(part, { strays: part.strays || isSurprise }));
    }
    return kept.length === 0;
  }

  /** Much of a Makefile cannot be followed. That asks, but unlike on a line it has a grant, for this very recipe. */
  recipe(body: string, state: State, from: Partial<Source>, name: string[]): void {
    const [start, key] = [this.parts.length, `${state.folders} ${name}`];
    if (this.#recipes.has(key)) return;
    this.#recipes.add(key);
    this.task(body, state, from);
    this.#recipes.delete(key);
    for (const part of this.parts.slice(start)) {
      if (part.fixed || part.does.some((one) => gravity(one) > gravity('code'))) continue;
      Object.assign(part, { does: ['unknown'], fixed: true, name, recipe: body, cwd: state.folders[0] });
    }
  }

  /** Starts the part for a piece of the text. */
  open({ pos, end }: { pos: number; end: number }, state: State, isKept = true): Findings {
    const { text, span = [pos, end], task, building } = this.#source;
    const findings = new Findings(text.slice(pos, end), this.places, state.folders, building);
    Object.assign(findings.part, { span, task });
    this.spend(STEPS_A_PART);
    if (isKept) this.parts.push(findings.part);
    return findings;
  }

  expansion(findings: Findings, state: State, input: string): Expansion {
    return new Expansion(findings, {
      variables: state.variables,
      substitute: (script) => this.node(script, state, input).prints,
      search: (node) => this.#search(node, state),
    });
  }

  node(node: SyntaxNode, state: State, input: string): Outcome {
    switch (node.type) {
      case 'Script':
        return this.#script(node, state, input);
      case 'CompoundList':
        return this.#list(node.commands, state, input);
      case 'Statement':
        if (!node.background) return this.node(node.command, state, input);
        this.open(node, state);
        this.node(node.command, state, input);
        return leaving(state);
      case 'Command':
        return judgeSimpleCommand(this, node, state, input);
      case 'AndOr':
        return node.commands.slice(1).reduce<Outcome>(
          (before, command, index) => {
            const isAnd = node.operators[index] === '&&';
            const after = this.node(command, isAnd ? before.ok : before.any, input);
            const exits = command.type === 'Command' && command.name?.value === 'exit';
            if (exits && !isAnd) return leaving(before.ok);
            return {
              ok: isAnd ? after.ok : either(before.ok, after.ok),
              any: either(after.any, before.any),
              prints: ANYTHING,
            };
          },
          this.node(node.commands[0] as SyntaxNode, state, input),
        );
      case 'Pipeline': {
        const last = node.commands.reduce<Outcome>(
          (before, command) => this.node(command, state, before.prints),
          leaving(state, input),
        );
        // Some shells run the last command of a pipeline themselves.
        return leaving(either(last.any, state), last.prints);
      }
      case 'Subshell':
        return leaving(state, this.node(node.body, state, input).prints);
      case 'BraceGroup':
        return this.node(node.body, state, input);
      case 'Redirected': {
        const findings = this.open(node, state, false);
        const redirected = judgeRedirections(
          this,
          node.redirects,
          findings,
          this.expansion(findings, state, input),
          state,
        );
        if (redirected.isWritten || findings.part.does[0] !== 'read') this.parts.push(findings.part);
        return this.node(node.command, state, redirected.input ?? input);
      }
      case 'If':
      case 'For':
      case 'While':
      case 'Case':
      case 'TestCommand':
        return judgeCompound(this, node, state, input);
      default:
        this.#giveUp(node, state);
        this.#search(node, state);
        return leaving(state);
    }
  }

  #script(script: ParsedScript, state: State, input: string): Outcome {
    const walk = (): Outcome => {
      if (script.errors?.length) this.#giveUp(script, state);
      return this.#list(script.commands, state, input);
    };
    return script.source === undefined
      ? walk()
      : this.#within({ text: script.source, span: this.#source.span ?? [0, this.#source.text.length] }, walk);
  }

  #list(statements: readonly SyntaxNode[], state: State, input: string): Outcome {
    const last = statements.reduce((before, statement) => this.node(statement, before.any, input), leaving(state));
    return statements.length === 1 ? last : { ...last, prints: ANYTHING };
  }

  #search(node: SyntaxNode, state: State): void {
    forEachChild(node, (child) => {
      if (child.type === 'Script' || child.type === 'Statement') this.node(child, state, ANYTHING);
      else this.#search(child, state);
    });
  }

  #giveUp(node: { pos: number; end: number }, state: State): void {
    const findings = this.open(node, state);
    findings.giveUp();
    findings.scan(findings.part.text);
  }

  #within(source: Partial<Source>, walk: () => Outcome): Outcome {
    const outer = this.#source;
    this.#source = { ...outer, ...source };
    const outcome = walk();
    this.#source = outer;
    return outcome;
  }
}
