import { digest } from '../base/digest.ts';
import type { Behaviour } from '../base/types.ts';
import type { RuleRef } from '../core/model/format.ts';
import { type Argument, type ArgumentTest, argumentTests, readArgument } from './arguments.ts';
import { programName } from './behaviour/values.ts';
import { Prefix } from './prefix.ts';
import type { Subject } from './subject.ts';
import type { Rule } from './types.ts';
import { type Matcher, wildcard } from './wildcard.ts';

/** A rule, ready to be matched. */
export interface Entry {
  rule: Rule;
  position: number;
  label: string;
  ref: RuleRef;
  prefixes: Prefix[];
  does?: Behaviour[];
  tool?: Matcher;
  agent?: Matcher;
  server?: Matcher;
  args: { name: string; tests: ArgumentTest[] }[];
}

export interface CommandEntry {
  entry: Entry;
  prefix: Prefix;
}

/** The rules whose tool, agent, server and arguments fit one call, in order. */
export interface Selection {
  /** Those that say nothing of commands. */
  general: Entry[];
  /** Those that also need a command to match. */
  byCommand: Entry[];
  /** The first strict rule that is about this tool, and might fit one of the call's files. */
  aboutFiles?: Entry;
  /** A rule that cannot tell whether it applies, because of an argument. */
  blind?: { entry: Entry; reason: string };
}

const ANY = '*';

export class Rulebook {
  readonly entries: Entry[];
  readonly testsArguments: boolean;
  /** By program, then by keyword, so that a line of many commands does not meet every rule for each. */
  readonly #index = new Map<string, Map<string, CommandEntry[]>>();

  constructor(rules: Rule[]) {
    this.entries = rules.map(prepare);
    this.testsArguments = this.entries.some(({ args }) => args.length > 0);
    for (const entry of this.entries) {
      for (const prefix of entry.prefixes) {
        const name = prefix.name.includes('*') ? ANY : prefix.name;
        const keywords = this.#index.get(name) ?? new Map<string, CommandEntry[]>();
        const filed = keywords.get(prefix.keyword ?? ANY) ?? [];
        filed.push({ entry, prefix });
        this.#index.set(name, keywords.set(prefix.keyword ?? ANY, filed));
      }
    }
  }

  select(subject: Subject): Selection {
    const selection: Selection = { general: [], byCommand: [] };
    const { tool, server = '', scope } = subject.call;
    const exact = { tool, server, agent: scope.agent ?? '' };
    const folded = { tool: tool.toLowerCase(), server: server.toLowerCase(), agent: exact.agent.toLowerCase() };
    const read = new Map<string, Argument>();
    const argument = (name: string): Argument => {
      const value = read.get(name) ?? readArgument(subject, name);
      read.set(name, value);
      return value;
    };

    for (const entry of this.entries) {
      const allows = entry.rule.action === 'allow';
      const names = allows ? exact : folded;
      if (entry.tool && !entry.tool(names.tool)) continue;
      if (entry.agent && !entry.agent(names.agent)) continue;
      if (entry.server && !(server && entry.server(names.server))) continue;
      let fits = true;
      for (const { name, tests } of entry.args) {
        const value = argument(name);
        if (!allows && value.shape !== 'single') selection.blind ??= blindness(entry, folded.tool, name, value);
        fits &&= tests.some((test) => test(value));
      }
      if (fits) (entry.prefixes.length > 0 ? selection.byCommand : selection.general).push(entry);
      else if (isStrict(entry) && entry.prefixes.length === 0 && testsFiles(entry, subject))
        selection.aboutFiles ??= entry;
    }
    return selection;
  }

  /** The prefixes that these lower-case words could match. */
  candidates(words: string[]): CommandEntry[] {
    const found: CommandEntry[] = [];
    for (const keywords of [this.#index.get(programName(words[0] ?? '')), this.#index.get(ANY)]) {
      if (!keywords) continue;
      for (const keyword of new Set(words).add(ANY)) found.push(...(keywords.get(keyword) ?? []));
    }
    return found;
  }
}

/** A rule's name, or its place in the file. */
export function labelOf(rule: Rule, position: number): string {
  return rule.name ?? `rule ${position + 1}`;
}

function prepare(rule: Rule, position: number): Entry {
  const { tool, agent, server, command = [], args = {} } = rule.match;
  const allows = rule.action === 'allow';
  const anyOf = (patterns: string[]): Matcher => {
    const matchers = patterns.map((pattern) => wildcard(allows ? pattern : pattern.toLowerCase()));
    return matchers.length === 1 && matchers[0] ? matchers[0] : (text) => matchers.some((matches) => matches(text));
  };
  return {
    rule,
    position,
    label: labelOf(rule, position),
    // Stored grants hold `content`, and spelling out a default must not end them.
    ref: { name: rule.name, match: digest(rule.match), content: digest({ ...rule, grantsRisky: undefined }) },
    prefixes: command.map((text) => new Prefix(text)),
    does: rule.match.does,
    tool: tool && anyOf(tool),
    agent: agent && anyOf(agent),
    server: server && anyOf(server),
    args: Object.entries(args).map(([name, test]) => ({ name, tests: argumentTests(test, allows) })),
  };
}

function blindness(entry: Entry, tool: string, name: string, { shape }: Argument): Selection['blind'] {
  if (!entry.rule.match.tool?.some((pattern) => pattern.toLowerCase() === tool)) return undefined;
  const fault = shape === 'missing' ? 'lacks' : 'gives as a list or object';
  return { entry, reason: `The rule tests the argument "${name}", which the call ${fault}.` };
}

/** One owner's tap cannot stand in for such a rule. */
export function isStrict({ rule }: Entry): boolean {
  return rule.action === 'deny' || (rule.action === 'ask' && (rule.terms.quorum > 1 || !rule.terms.selfApproval));
}

function testsFiles({ args }: Entry, { fileArguments }: Subject): boolean {
  return args.some(({ name }) => fileArguments.includes(name));
}
