// The form of the tables in programs/, and how a command's words are read against them.

import type { Behaviour, Why } from '../../base/types.ts';
import type { Command } from './command.ts';
import { isGrave } from './part.ts';
import { isOption } from './values.ts';

/** What is done with a value. Of the file or folder that it names: */
export type Role =
  /** nothing; it is no file, or only its name is used */
  | 'text'
  | 'reads'
  | 'searches'
  | 'writes'
  /** it is made empty, as by `mkdir` */
  | 'creates'
  | 'deletes'
  /** what it holds is run, or says what to run */
  | 'loads'
  /** the command runs there */
  | 'folder'
  /** it is no file, but a shell line to run */
  | 'line';

/** Space-separated options, by what they do. One with a role takes a value; `flag` is known to take none. */
type Options = Partial<Record<Role | Behaviour | 'flag', string>>;

export interface Spec {
  /** Default `unknown`. */
  does?: Behaviour;
  why?: Why;
  /** These hold for the subcommands too. */
  options?: Options;
  /** Options that count only before a subcommand. */
  leading?: Options;
  /** Their role (default `reads`), or what the command does once it has any. */
  operands?: Role | Behaviour;
  /** Options end at the first operand, since the rest belongs to what it runs. */
  stops?: boolean;
  /** Its options are whole words after one dash, never clusters of letters. It holds for the subcommands too. */
  wordOptions?: boolean;
  /** `--help` after any of its subcommands only prints. */
  helps?: boolean;
  /** What it prints, where a later command may use that. See values.ts. */
  prints?: string;
  /** For what the fields above cannot say. It then sees to the operands, unless `operands` is given too. */
  judge?(command: Command): void;
  /** On a program: the same, whatever the subcommand. */
  always?(command: Command): void;
}

/** By a program and its subcommands, with `|` between alternatives: `docker|podman volume rm|prune`. */
export type Table = Record<string, Behaviour | Spec>;

type Effect = keyof Options;

export interface Node {
  spec: Spec;
  table: Table;
  options: Map<string, Effect>;
  leading: Map<string, Effect>;
  children: Map<string, Node>;
}

export interface Option {
  /** As the table spells it, if it is there. */
  name: string;
  /** The word that it is in. */
  word: string;
  value?: string;
  effect?: Effect;
}

export interface Reading {
  node: Node;
  subcommands: string[];
  options: Option[];
  operands: string[];
  /** An option that we do not know came early, so that a later word may be only its value. */
  doubtful: boolean;
  /** What a subcommand with no entry does: as the command above it, if that is grave. */
  inherited: Behaviour;
}

const ROLES = new Set<string>(['text', 'reads', 'searches', 'writes', 'creates', 'deletes', 'loads', 'folder', 'line']);
const USUAL_FLAG = /^(-[qv]|--(quiet|silent|verbose|offline|frozen|locked|json|no-[\w-]+))$/;

export function isRole(effect: string | undefined): effect is Role {
  return effect !== undefined && ROLES.has(effect);
}

/** The programs of these tables by name. Entries for the same words add up. */
export function compile(tables: Table[]): Map<string, Node> {
  const programs = new Map<string, Node>();
  const file = (table: Table, level: Map<string, Node>, [step = '', ...rest]: string[], spec: Spec): void => {
    for (const word of step.split('|')) {
      const node = level.get(word) ?? { spec: {}, table, options: new Map(), leading: new Map(), children: new Map() };
      level.set(word, node);
      if (rest.length > 0) {
        file(table, node.children, rest, spec);
        continue;
      }
      Object.assign(node.spec, spec);
      for (const kind of ['options', 'leading'] as const) {
        for (const [effect, names] of Object.entries(spec[kind] ?? {})) {
          for (const name of names.trim().split(/\s+/)) node[kind].set(name, effect as Effect);
        }
      }
    }
  };
  for (const table of tables) {
    for (const [key, entry] of Object.entries(table)) {
      file(table, programs, key.split(' '), typeof entry === 'string' ? { does: entry } : entry);
    }
  }
  return programs;
}

/** Sorts the words after a program's name into subcommands, options and operands. */
export function readWords(program: Node, words: string[]): Reading {
  // An option may come before the subcommand that it belongs to, so the subcommands are found first.
  const chain = [program];
  const steps: number[] = [];
  let doubtful = false;
  let node = program;
  for (let index = 1, unsure = false; index < words.length && node.children.size > 0; index++) {
    const word = words[index] ?? '';
    const child = node.children.get(word);
    if (child) {
      node = child;
      chain.unshift(child);
      steps.push(index);
      doubtful ||= unsure;
    } else if (isOption(word) && word !== '--') {
      const { options, takesNext } = readOption(chain, steps.length === 0, word, words[index + 1]);
      unsure ||= options.some(isDoubtful);
      if (takesNext) index++;
    } else if (!word.startsWith('+')) break;
  }

  const inherited = chain.map(({ spec }) => spec.does).find((does) => does && isGrave(does)) ?? 'unknown';
  const reading: Reading = {
    node,
    subcommands: steps.map((at) => words[at] ?? ''),
    options: [],
    operands: [],
    doubtful,
    inherited,
  };
  for (let index = 1; index < words.length; index++) {
    const word = words[index] ?? '';
    if (steps.includes(index)) continue;
    const isEarly = index < (steps.at(-1) ?? 0);
    if (word === '--' || (node.spec.stops && !isEarly && !isOption(word))) {
      reading.operands = reading.operands.concat(words.slice(word === '--' ? index + 1 : index));
      break;
    }
    if (!isOption(word)) {
      if (!isEarly) reading.operands.push(word);
      continue;
    }
    const isLeading = steps[0] === undefined || index < steps[0];
    const { options, takesNext } = readOption(chain, isLeading, word, words[index + 1]);
    for (const option of options) reading.options.push(option);
    if (node.spec.stops) reading.doubtful ||= options.some(isDoubtful);
    if (takesNext) index++;
  }
  return reading;
}

function isDoubtful({ effect, value, name }: Option): boolean {
  return effect === undefined && value === undefined && !USUAL_FLAG.test(name);
}

function readOption(chain: Node[], isLeading: boolean, word: string, next: string | undefined) {
  const maps = chain.flatMap((node) => (isLeading ? [node.leading, node.options] : [node.options]));
  const effectOf = (name: string): Effect | undefined => maps.find((map) => map.has(name))?.get(name);
  const equals = word.indexOf('=');
  const attached = equals < 0 ? undefined : word.slice(equals + 1);
  const written = equals < 0 ? word : word.slice(0, equals);
  const wholeWords = chain.at(-1)?.spec.wordOptions;
  const name = wholeWords && !effectOf(written) ? written.replace(/^--/, '-') : written;
  const effect = effectOf(name);

  if (effect || wholeWords) {
    const takesNext = isRole(effect) && attached === undefined;
    return { options: [{ name, word, effect, value: takesNext ? next : attached }] as Option[], takesNext };
  }
  const options: Option[] = [];
  if (word.startsWith('--')) {
    // Many programs take any abbreviation. It is only a guess, so it hides no word that follows.
    for (const map of maps) {
      for (const [full, meant] of map) {
        if (!full.startsWith(name) || meant === 'text' || meant === 'flag') continue;
        options.push({ name: full, word, effect: meant, value: attached ?? (isRole(meant) ? next : undefined) });
      }
    }
    return { options: [...options, { name, word, value: attached }], takesNext: false };
  }
  for (let at = 1; at < word.length; at++) {
    const letter = `-${word[at]}`;
    const meant = effectOf(letter);
    if (!isRole(meant)) {
      options.push({ name: letter, word, effect: meant });
      continue;
    }
    const rest = word.slice(at + 1);
    options.push({ name: letter, word, effect: meant, value: rest || next });
    return { options, takesNext: !rest && !isOption(next) };
  }
  return { options, takesNext: false };
}
