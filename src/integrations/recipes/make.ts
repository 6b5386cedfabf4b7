// A Makefile, read as far as its text goes. What only make could work out becomes a value that the policy cannot follow.

import { resolve } from 'node:path';
import { linesOf, type Recipes, UNTOLD, withNeeds } from './recipes.ts';

interface Rule {
  targets: string[];
  needs: string[];
  lines: string[];
}

const BUILT_IN = {
  MAKE: 'make',
  CC: 'cc',
  CXX: 'c++',
  AR: 'ar',
  RM: 'rm -f',
  HOME: '$$HOME',
  CURDIR: '$$PWD',
  PWD: '$$PWD',
};
const ASSIGNMENT = /^(?:(?:export|override)\s+)*([^\s:=#?+!]+)\s*(:{0,3}=|[?+!]=)\s*(.*)$/;
/** An escaped dollar, a one-letter name, or the start of a longer reference. */
const REFERENCE = /\$(.)/gs;
const MOST_FILES = 32;
const MOST_REFERENCES = 20_000;
const DEEPEST = 16;
const LONGEST_TEXT = 65_536;

export function readMakefile(file: string, folder: string, args: string[]): Recipes {
  const given = new Map(
    args.flatMap((word) => (/^\w+=/.test(word) ? [word.split(/=(.*)/s, 2) as [string, string]] : [])),
  );
  const makefile = new Makefile(folder, given);
  makefile.read(file);
  return (task) => makefile.bodyOf(task);
}

class Makefile {
  readonly #folder: string;
  readonly #given: Map<string, string>;
  readonly #variables = new Map(Object.entries(BUILT_IN));
  readonly #rules: Rule[] = [];
  /** What `$(shell …)` runs while the file is read, whatever the target. */
  readonly #always: string[] = [];
  readonly #files = new Set<string>();
  #references = 0;

  constructor(folder: string, given: Map<string, string>) {
    this.#folder = folder;
    this.#given = given;
  }

  /** Both branches of a condition count. */
  read(file: string): void {
    if (this.#files.has(file) || this.#files.add(file).size > MOST_FILES) return;
    const lines = linesOf(file);
    let rule: Rule | undefined;
    for (let at = 0; at < lines.length; at++) {
      const written = lines[at] ?? '';
      const line = written.replace(/(?<!\\)#.*/, '').trim();
      const [, defined] = /^define\s+([^\s:=]+)/.exec(line) ?? [];
      const [, included] = /^[-s]?include\s+(.*)/.exec(line) ?? [];
      if (rule && written.startsWith('\t')) rule.lines.push(written);
      else if (defined) {
        const start = at + 1;
        while (at < lines.length && lines[at]?.trim() !== 'endef') at++;
        this.#variables.set(defined, lines.slice(start, at).join('\n'));
      } else if (included) for (const name of this.#words(included)) this.read(resolve(this.#folder, name));
      else if (!this.#assign(line)) rule = this.#ruleOf(line) ?? rule;
    }
  }

  bodyOf(task: string | undefined): string[] {
    const first = this.#rules.flatMap(({ targets }) => targets).find((target) => !/^\.|%/.test(target));
    const goal = task ?? this.#words('$(.DEFAULT_GOAL)')[0] ?? first ?? '';
    const lines = withNeeds(goal, (target) => {
      const rules = this.#rulesFor(target);
      const needs = rules.flatMap((rule) => rule.needs);
      const automatic = { '@': target, '*': target, '<': needs[0] ?? '', '^': needs.join(' ') };
      const own = rules.flatMap((rule) => rule.lines).map((line) => this.#expand(line, automatic));
      return { needs, lines: own.map((line) => line.replace(/^[\s@+-]+/gm, '')) };
    });
    return [...this.#always, ...lines];
  }

  #assign(line: string): boolean {
    const [, name, operator = '', written = ''] = ASSIGNMENT.exec(line) ?? [];
    if (name === undefined) return false;
    const value = operator === '!=' ? `$(shell ${written})` : written;
    const before = this.#variables.get(name);
    if (/^[:!]/.test(operator)) this.#variables.set(name, this.#expandNow(value).replaceAll('$', '$$$$'));
    else if (operator === '+=') this.#variables.set(name, `${before ?? ''} ${value}`);
    else if (operator === '=' || before === undefined) this.#variables.set(name, value);
    return true;
  }

  #ruleOf(line: string): Rule | undefined {
    const [head = '', ...inline] = line.split(';');
    const [targets = '', ...rest] = this.#expandNow(head).split(':');
    if (rest.length === 0 || /^(else\s+)?ifn?(eq|def)\b/.test(line)) return undefined;
    const needs = this.#assign(head.slice(head.indexOf(':') + 1).trim()) ? [] : wordsOf(rest.join(' '));
    const rule = { targets: wordsOf(targets), needs, lines: inline.length > 0 ? [inline.join(';')] : [] };
    this.#rules.push(rule);
    return rule;
  }

  /** Its own rules and, if those have no recipe, the patterns that fit it. */
  #rulesFor(target: string): Rule[] {
    const own = this.#rules.filter(({ targets }) => targets.includes(target));
    if (own.some(({ lines }) => lines.length > 0)) return own;
    const patterns = this.#rules.flatMap((rule) =>
      rule.targets.flatMap((pattern) => {
        const [start = '', end] = pattern.split('%');
        if (end === undefined || !target.startsWith(start) || !target.endsWith(end)) return [];
        const stem = target.slice(start.length, target.length - end.length);
        return { ...rule, needs: pattern === '%' ? [] : rule.needs.map((need) => need.replace('%', stem)) };
      }),
    );
    return [...own, ...patterns];
  }

  #words(text: string): string[] {
    return wordsOf(this.#expandNow(text));
  }

  #expandNow(text: string): string {
    return this.#expand(text, {}, 0, this.#always);
  }

  #expand(text: string, locals: Record<string, string>, depth = 0, run?: string[]): string {
    let [result, end] = ['', 0];
    for (const { index, 1: letter = '' } of text.matchAll(REFERENCE)) {
      if (index < end) continue;
      if (depth > DEEPEST || this.#references++ > MOST_REFERENCES || result.length > LONGEST_TEXT) return UNTOLD;
      const close = '({'.includes(letter) ? closingOf(text, index + 1) : undefined;
      const inner = close ? this.#expand(text.slice(index + 2, close), locals, depth + 1, run) : letter;
      result += text.slice(end, index) + (letter === '$' ? '$' : this.#valueOf(inner, locals, depth + 1, run));
      end = (close ?? index + 1) + 1;
    }
    return result + text.slice(end);
  }

  #valueOf(reference: string, locals: Record<string, string>, depth: number, run?: string[]): string {
    const [, name = '', args] = /^(\S*)(?:\s+(.*))?$/s.exec(reference) ?? [];
    if (args === undefined) {
      const value = Object.hasOwn(locals, name) ? locals[name] : (this.#given.get(name) ?? this.#variables.get(name));
      return /[:$]|^[@<*][DF]$/.test(name) ? UNTOLD : this.#expand(value ?? '', locals, depth, run);
    }
    if (name === 'shell') {
      run?.push(args);
      return `$(${args})`;
    }
    if (name === 'call') {
      const values = args.split(',');
      return this.#valueOf(values[0]?.trim() ?? '', { ...locals, ...Object.fromEntries(values.entries()) }, depth, run);
    }
    if (/^(wildcard|strip|sort)$/.test(name)) return args;
    return /^(info|warning|error)$/.test(name) ? '' : UNTOLD;
  }
}

function closingOf(text: string, open: number): number {
  const [opener, closer] = text[open] === '(' ? '()' : '{}';
  let depth = 0;
  for (let at = open; at < text.length; at++) {
    if (text[at] === opener) depth++;
    else if (text[at] === closer && --depth === 0) return at;
  }
  return text.length;
}

function wordsOf(text: string): string[] {
  return text.split(/[\s|]+/).filter(Boolean);
}
