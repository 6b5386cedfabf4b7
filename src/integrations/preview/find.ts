// `find` with `-delete` or `-exec rm`. Its expression is worked out here: running `find` would know no bound.

import type { Stats } from 'node:fs';
import { basename, join } from 'node:path';
import type { Preview } from '../../base/preview.ts';
import { DAY_MS, MINUTE_MS } from '../../base/time-units.ts';
import type { Step } from './commands.ts';
import { matcher } from './expand.ts';
import { giveUp, type Look, lstatOf } from './look.ts';
import { lossOf } from './loss.ts';

interface Entry {
  /** As `find` would print it. */
  shown: string;
  stats: Stats;
  deleted?: boolean;
  pruned?: boolean;
}

type Test = (entry: Entry) => boolean;

const AGE_UNITS_MS = { '-mtime': DAY_MS, '-mmin': MINUTE_MS };
const SIZE_UNITS: Record<string, number> = { c: 1, '': 512, k: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };

export async function find(step: Step, look: Look): Promise<Preview> {
  if (!step.words.some((word) => word === '-delete' || basename(word) === 'rm')) return [];
  const args = step.args();
  const start = args.findIndex((word) => /^[-(!]/.test(word));
  const depths = { '-mindepth': 0, '-maxdepth': Infinity };
  const test = expressionOf(args.slice(start), depths);

  function* visit(path: string, shown: string, depth: number): Generator<string> {
    const stats = lstatOf(path);
    if (!stats) return;
    const entry: Entry = { shown, stats };
    if (depth >= depths['-mindepth']) test(entry);
    if (entry.deleted) yield path;
    // With -delete, a folder's contents come before it, too late to prune.
    const isPruned = entry.pruned && !args.includes('-delete');
    if (entry.deleted || isPruned || !stats.isDirectory() || depth >= depths['-maxdepth']) return;
    for (const name of look.list(path))
      yield* visit(join(path, name), `${shown.replace(/\/$/, '')}/${name}`, depth + 1);
  }
  function* doomed(): Generator<string> {
    for (const root of start > 0 ? args.slice(0, start) : ['.']) yield* visit(look.entry(root, step.cwd()), root, 0);
  }
  return [await lossOf('delete', doomed(), step.cwd(), look)];
}

function expressionOf(words: string[], depths: Record<string, number>): Test {
  const take = (): string => words.shift() ?? giveUp();
  const skip = (...options: string[]): boolean => options.includes(words[0] ?? '') && take() !== '';

  function either(): Test {
    const tests = [all()];
    while (skip('-o', '-or')) tests.push(all());
    return (entry) => tests.some((test) => test(entry));
  }

  function all(): Test {
    const tests: Test[] = [];
    while (words.length > 0 && !/^(-or?|\))$/.test(words[0] ?? '')) if (!skip('-a', '-and')) tests.push(one());
    return (entry) => tests.every((test) => test(entry));
  }

  function one(): Test {
    const word = take();
    switch (word) {
      case '!':
      case '-not': {
        const test = one();
        return (entry) => !test(entry);
      }
      case '(': {
        const test = either();
        return skip(')') ? test : giveUp();
      }
      case '-mindepth':
      case '-maxdepth':
        depths[word] = Number(take());
        return () => true;
      case '-exec': {
        const command = words.splice(0, words.findIndex((each) => each === ';' || each === '+') + 1);
        const isPlainRm = /^rm( -[rRfv]+)*( --)? \{\} .$/.test(command.join(' '));
        return isPlainRm ? deleting(command.slice(1).some((each) => /r/i.test(each))) : giveUp();
      }
      default:
        return primaryOf(word, take);
    }
  }

  const test = either();
  return words.length === 0 ? test : giveUp();
}

function deleting(foldersToo: boolean): Test {
  return (entry) => {
    entry.deleted = foldersToo || !entry.stats.isDirectory();
    return true;
  };
}

function primaryOf(word: string, take: () => string): Test {
  switch (word) {
    case '-name':
    case '-iname':
    case '-path':
    case '-ipath': {
      // Here a star matches slashes and leading dots too.
      const flat = (path: string): string => `_${path.replaceAll('/', '\0')}`;
      const matches = matcher(flat(take()), { nocase: word.startsWith('-i') });
      return ({ shown }) => matches(flat(word.endsWith('name') ? basename(shown) : shown));
    }
    case '-type': {
      const is = ({ f: 'isFile', d: 'isDirectory', l: 'isSymbolicLink' } as const)[take()] ?? giveUp();
      return ({ stats }) => stats[is]();
    }
    case '-mtime':
    case '-mmin': {
      const round = word === '-mtime' ? Math.floor : Math.ceil;
      const fits = comparison(take());
      return ({ stats }) => fits(round((Date.now() - stats.mtimeMs) / AGE_UNITS_MS[word]));
    }
    case '-size': {
      const [amount = '', unit = ''] = take().split(/(?=[a-z]$)/i);
      const [fits, bytes] = [comparison(amount), SIZE_UNITS[unit] ?? giveUp()];
      return ({ stats }) => fits(Math.ceil(stats.size / bytes));
    }
    case '-empty':
      return ({ stats }) => stats.isFile() && stats.size === 0;
    case '-prune':
      return (entry) => {
        entry.pruned = true;
        return true;
      };
    case '-delete':
      return deleting(false);
    default:
      return /^-(print0?|depth)$/.test(word) ? () => true : giveUp();
  }
}

function comparison(text: string): (amount: number) => boolean {
  const bound = /^[+-]?\d+$/.test(text) ? Math.abs(Number(text)) : giveUp();
  return (amount) => (text[0] === '+' ? amount > bound : text[0] === '-' ? amount < bound : amount === bound);
}
