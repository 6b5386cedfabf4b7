import { parse } from 'unbash';
import type { Part } from './behaviour/part.ts';
import { isOption, programName } from './behaviour/values.ts';
import { climbs } from './paths.ts';
import { globMatcher, type Matcher, wildcard } from './wildcard.ts';

const SHORT_OPTIONS = /^-[a-z]{1,6}$/;
/** Programs for which `--force` is `-f` and `--recursive` is `-r`. */
const HAS_SYNONYMS = new Set(['rm', 'git']);
const SYNONYMS = new Map([
  ['--force', '-f'],
  ['--recursive', '-r'],
]);

/** The words of a rule's `command`, or undefined if it is anything but the start of one command. */
export function prefixWords(text: string): string[] | undefined {
  const { commands, errors } = parse(text);
  const command = commands[0]?.command;
  if (errors?.length || commands.length !== 1 || command?.type !== 'Command' || !command.name) return undefined;
  if (command.prefix.length > 0 || command.redirects.length > 0) return undefined;
  const words = [command.name, ...command.args].map((word) => (word.type === 'Word' ? word.value : word.text));
  // A prefix already lets anything follow.
  return words.length > 1 && words.at(-1) === '*' ? words.slice(0, -1) : words;
}

/** The first words of a command, as a rule gives them. */
export class Prefix {
  /** The program, in lower case. */
  readonly name: string;
  /** A word that every match holds, in lower case, if there is one. */
  readonly keyword: string | undefined;
  readonly #words: string[];
  readonly #exact: Matcher[];
  readonly #isName: Matcher;
  readonly #operands: Matcher[];
  readonly #options: Matcher[];

  constructor(text: string) {
    this.#words = prefixWords(text) ?? [text];
    const [name = '', ...rest] = this.#words.map((word) => word.toLowerCase());
    const operands = rest.filter((word) => !isOption(word));
    this.name = programName(name);
    this.keyword = operands.findLast((word) => !word.includes('*'));
    this.#exact = this.#words.map(exactMatcher);
    this.#isName = wildcard(this.name);
    this.#operands = operands.map(wildcard);
    this.#options = this.#shortened(rest).filter(isOption).flatMap(optionMatchers);
  }

  /** For allowing: the command starts with exactly these words, and they name whatever it hands over to. */
  begins({ words = [], globs = [], reach = 0 }: Part): boolean {
    if (reach > this.#words.length || words.length < this.#words.length) return false;
    return this.#exact.every((matches, index) => {
      const word = words[index] ?? '';
      // A glob may become several words, which is harmless only where the rule ends in a wildcard too.
      const isLastWildcard = index === this.#words.length - 1 && this.#words[index]?.endsWith('*');
      return matches(word) && (isLastWildcard || !globs.includes(word));
    });
  }

  /** Whether the words with which a command begins hold all that makes it do something else. */
  spellsSurprises({ words = [], surprises = [] }: Part): boolean {
    const spelled = words.slice(0, this.#words.length);
    return surprises.every((surprise) => spelled.some((word) => word === surprise || word.endsWith(`=${surprise}`)));
  }

  /** For denying and asking: these lower-case words mean this command, in whatever order their options come. */
  describes(words: string[]): boolean {
    if (!this.#isName(programName(words[0] ?? ''))) return false;
    let found = 0;
    for (let index = 1; index < words.length && found < this.#operands.length; index++) {
      const word = words[index] ?? '';
      if (isOption(word)) continue;
      if (this.#operands[found]?.(word)) found++;
      // Only an option's value may come between, as in `git -C app push`.
      else if (!isOption(words[index - 1])) return false;
    }
    if (found < this.#operands.length) return false;
    const options = this.#shortened(words);
    return this.#options.every((matches) => options.some(matches));
  }

  #shortened(words: string[]): string[] {
    return HAS_SYNONYMS.has(this.name) ? words.map((word) => SYNONYMS.get(word) ?? word) : words;
  }

  /** Whether the command could be this one once its globs are expanded. */
  couldBecome({ words = [], globs = [] }: Part): boolean {
    if (!this.#isName(programName(words[0] ?? ''))) return false;
    const expansions = globs.map((glob) => globMatcher(glob.toLowerCase()));
    const written = words.map((word) => word.toLowerCase());
    const wanted = this.#words.slice(1).map((word) => word.toLowerCase());
    const isExpansion = (word: string): boolean => word.includes('*') || expansions.some((matches) => matches(word));
    const isWritten = (word: string): boolean => optionMatchers(word).every((matches) => written.some(matches));
    return wanted.some(isExpansion) && wanted.every((word) => isExpansion(word) || isWritten(word));
  }

  /** Whether its words all occur in a text, as they would inside a wrapper that we do not know. */
  occursIn(has: (lowerCaseWord: string) => boolean): boolean {
    return has(this.name) && (this.keyword === undefined || has(this.keyword));
  }
}

function exactMatcher(pattern: string, index: number): Matcher {
  const matches = wildcard(pattern);
  if (!pattern.includes('*')) return matches;
  const takesPath = index > 0 || pattern.includes('/');
  return (word) => matches(word) && !climbs(word) && (takesPath || !word.includes('/'));
}

/** `-rf` is `-r` and `-f`, alone or in any cluster; `--force` is also `--force=yes`. */
function optionMatchers(option: string): Matcher[] {
  if (SHORT_OPTIONS.test(option)) {
    return [...option.slice(1)].map((letter) => (word) => /^-[a-z\d]+$/.test(word) && word.includes(letter));
  }
  const matches = wildcard(option);
  return [(word) => matches(word) || word.startsWith(`${option}=`)];
}
