// Follows a bash line in the order that it would run, and gives each command and redirection its part.

import { forEachChild, type ParsedScript, parse, type SyntaxNode, type TestExpression } from 'unbash';
import { finishesWithin } from '../../base/time-limit.ts';
import { Findings } from './findings.ts';
import { isGrave, isMild, type Part } from './part.ts';
import type { Places } from './places.ts';
import { judgeRedirections, judgeSimpleCommand } from './simple-command.ts';
import { either, leaving, type Outcome, type State, withVariable } from './state.ts';
import { ANYTHING, isNumeric } from './values.ts';
import { judgeVariable } from './variables.ts';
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

const LONGEST_LINE = 131_072;
// Shells disagree on control characters, on a line continuation inside a token, and on where `$[` ends.
const UNCERTAIN_TEXT = /[^\P{Cc}\t\n]|[^ \t]\\\n(?![ \t])|(?<!(?<!\\)\\)\$\[/u;
const OPENER = /[(`]|\$[{[]|<</g;
const SHORT_TEXT = 4096;
const FEW_OPENERS = 12;
const LONGEST_WALK_MS = 1000;
const DEEPEST = 12;
const MOST_STEPS = 50_000;
const STEPS_A_PART = 10;

/** What a bash line does. What is not understood becomes an opaque part. */
export function partsOfLine(text: string, places: Places, tasks: Tasks): Part[] {
  const walk = new Walk(text, places, tasks);
  const run = (): void => void walk.line(text, { folders: [places.cwd], variables: new Map() }, {});
  try {
    if (text.length <= LONGEST_LINE) {
      // A kilobyte of openers that are never closed can keep the parser busy for seconds.
      const all = [text, ...[...tasks.values()].flatMap(Object.values)].join();
      const mayBeSlow = all.length > SHORT_TEXT || (all.match(OPENER)?.length ?? 0) > FEW_OPENERS;
      if (!mayBeSlow) run();
      if (!mayBeSlow || finishesWithin(LONGEST_WALK_MS, run)) {
        return walk.parts.length > 0 ? walk.parts : [{ does: ['unknown'], text, fixed: true }];
      }
    }
  } catch {
    // It ran out of steps, or deep nesting overflowed the stack.
  }
  return [{ does: ['unknown'], why: 'opaque', text, fixed: false, opaque: true, unread: true }];
}

export class Walk {
  readonly parts: Part[] = [];
  readonly places: Places;
  readonly tasks: Tasks;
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
      case 'If': {
        this.open(node, state);
        let [rest, after] = [state, state];
        for (const branch of [node, ...node.elif]) {
          const test = this.node(branch.clause, rest, input);
          rest = test.any;
          after = either(after, this.node(branch.then, test.ok, input).any);
        }
        return leaving(either(after, node.else ? this.node(node.else, rest, input).any : rest));
      }
      case 'For': {
        const { findings, expansion } = this.#keyword(node, state, input);
        const values = node.wordlist?.flatMap((word) => expansion.fields(word)) ?? [ANYTHING];
        for (const value of values) judgeVariable(findings, node.name.value, value, false);
        for (const name of expansion.secrets) findings.add('secret', 'variable', name);
        const round = (from: State, value: string): State =>
          this.node(node.body, withVariable(from, node.name.value, value), input).any;
        const rounds = values.length > 0 ? [...new Set(values)] : [ANYTHING];
        const start = withVariable(state, node.name.value, ANYTHING);
        return this.#repeat(start, (from) => rounds.reduce((all, value) => either(all, round(from, value)), from));
      }
      case 'While':
        this.open(node, state);
        return this.#repeat(state, (from) => this.node(node.body, this.node(node.clause, from, input).any, input).any);
      case 'Case': {
        const { expansion } = this.#keyword(node, state, input);
        for (const word of [node.word, ...node.items.flatMap((item) => item.pattern)]) expansion.value(word);
        return this.#repeat(state, (from) =>
          node.items.reduce((all, { body }) => either(all, this.node(body, from, input).any), from),
        );
      }
      case 'TestCommand': {
        const { findings, expansion } = this.#keyword(node, state, input);
        if (!isInertTest(node.expression, expansion)) findings.giveUp();
        return leaving(state);
      }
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

  /** Walks a loop's body until another round could change nothing. Only the last walk's parts count. */
  #repeat(state: State, round: (from: State) => State): Outcome {
    const start = this.parts.length;
    const next = either(state, round(state));
    if (next === state) return leaving(state);
    this.parts.length = start;
    return this.#repeat(next, round);
  }

  #keyword(node: { pos: number; end: number }, state: State, input: string) {
    const findings = this.open(node, state);
    return { findings, expansion: this.expansion(findings, state, input) };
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

/** `[[ … ]]` evaluates both sides of a numeric comparison, and the name after `-v`. */
function isInertTest(test: TestExpression, expansion: Expansion): boolean {
  switch (test.type) {
    case 'TestUnary':
      expansion.value(test.operand);
      return !/^-[vR]$/.test(test.operator);
    case 'TestBinary': {
      const sides = [test.left, test.right].map((word) => expansion.value(word));
      return !/^-(eq|ne|[lg][te])$/.test(test.operator) || sides.every(isNumeric);
    }
    case 'TestLogical':
      return test.operands.map((operand) => isInertTest(operand, expansion)).every(Boolean);
    default:
      return isInertTest(test.type === 'TestNot' ? test.operand : test.expression, expansion);
  }
}
