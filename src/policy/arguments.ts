import type { Json } from '../base/types.ts';
import { below, climbs, resolvePath } from './paths.ts';
import type { Subject } from './subject.ts';
import { wildcard } from './wildcard.ts';

const ORIGIN = /^[a-z][a-z\d+.-]*:\/\/[^/]*/i;

/** One value, in each of the ways that it can be written. */
interface Spellings {
  written: string;
  /** With `..` resolved. */
  resolved: string;
  /** As a path: in full, and from the project. */
  absolute?: string;
  inProject?: string;
  number?: number;
  hasDotDot?: boolean;
}

export interface Argument {
  shape: 'missing' | 'single' | 'several';
  /** A list or an object gives every value inside it. */
  exact: Spellings[];
  lowerCase: Spellings[];
}

export type ArgumentTest = (argument: Argument) => boolean;

/** Bounds for a number. */
export type Range = Partial<Record<'gt' | 'gte' | 'lt' | 'lte', number>>;

export function readArgument(subject: Subject, name: string): Argument {
  const value = subject.argument(name) ?? null;
  const { base, project } = subject;
  const exact = [...new Set(leavesOf(value))].map((leaf) => spell(leaf, base, project));
  const shape = value === null ? 'missing' : typeof value === 'object' ? 'several' : 'single';
  // A pattern that denies a line must also find it behind `cd /srv &&` or `sudo`.
  const commands = name === subject.commandArgument ? subject.parts : [];
  const inner = commands
    .flatMap(({ words, wrapped = [] }) => (words ? [words, ...wrapped] : []))
    .map((words) => words.join(' '));
  const all = [...exact, ...inner.map((written) => ({ written, resolved: written }))];
  return { shape, exact, lowerCase: all.map(toLowerCase) };
}

/** The tests for one argument of a rule, of which one must pass. */
export function argumentTests(written: string[] | Range, allows: boolean): ArgumentTest[] {
  return Array.isArray(written) ? written.map(allows ? narrowTest : broadTest) : [rangeTest(written, allows)];
}

/** What is no number could be any number to the tool: it is never allowed, and always asked about or denied. */
function rangeTest(range: Range, allows: boolean): ArgumentTest {
  const { gt = -Infinity, gte = -Infinity, lt = Infinity, lte = Infinity } = range;
  return ({ shape, exact }) => {
    const number = shape === 'single' ? exact[0]?.number : undefined;
    if (number === undefined) return !allows && shape !== 'missing';
    return number > gt && number >= gte && number < lt && number <= lte;
  };
}

/** For allowing: a single value that matches in this very case, and still does once `..` is resolved. */
function narrowTest(pattern: string): ArgumentTest {
  const matches = wildcard(resolvePattern(pattern));
  const takesPaths = isPath(pattern);
  const origin = ORIGIN.exec(pattern)?.[0];
  const matchesOrigin = wildcard(origin ?? '*');
  const fits = ({ written, resolved, absolute, inProject, hasDotDot }: Spellings): boolean => {
    const direct = matches(hasDotDot ? resolved : written);
    // A * in a host must not run on into the path, where anyone can write anything.
    if (origin) return (direct || matches(resolved)) && matchesPlace(resolved);
    if (!takesPaths) return direct && matches(written);
    return direct || [resolved, absolute, inProject].some((path) => path !== undefined && matches(path));
  };
  const matchesPlace = (url: string): boolean =>
    matchesOrigin(ORIGIN.exec(url)?.[0] ?? '') && (matches(url) || matches(url.replace(/\/$/, '')));
  return ({ shape, exact }) => shape === 'single' && exact.every(fits);
}

/** For denying and asking: any value, in any case and any spelling. */
function broadTest(pattern: string): ArgumentTest {
  const matches = wildcard(resolvePattern(pattern).toLowerCase());
  const takesPaths = isPath(pattern);
  const asNumber = pattern.trim() ? Number(pattern) : Number.NaN;
  const fits = ({ written, resolved, absolute, inProject, number }: Spellings): boolean =>
    matches(written) ||
    (resolved !== written && matches(resolved)) ||
    (inProject !== undefined && matches(inProject)) ||
    (takesPaths && absolute !== undefined && matches(absolute)) ||
    number === asNumber;
  return ({ lowerCase }) => lowerCase.some(fits);
}

function isPath(pattern: string): boolean {
  return resolvePattern(pattern).includes('/');
}

function resolvePattern(pattern: string): string {
  return /^(~|\.{0,2})\/|^[a-z]:[\\/]/i.test(pattern) ? resolvePath(pattern) : pattern;
}

function leavesOf(value: Json): (string | number | boolean)[] {
  if (value === null) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(leavesOf) : [value];
}

function spell(value: string | number | boolean, base?: string, project?: string): Spellings {
  const written = String(value);
  if (typeof value === 'number') return { written, resolved: written, number: value };
  if (written === '') return { written, resolved: written };
  const hasDotDot = climbs(written);
  if (ORIGIN.test(written) && URL.canParse(written)) return { written, resolved: new URL(written).href, hasDotDot };
  const absolute = resolvePath(written, base);
  return {
    written,
    resolved: resolvePath(written),
    absolute,
    inProject: project && below(project, absolute),
    hasDotDot,
  };
}

function toLowerCase({ written, resolved, absolute, inProject, number }: Spellings): Spellings {
  return {
    written: written.trim().toLowerCase(),
    resolved: resolved.toLowerCase(),
    absolute: absolute?.toLowerCase(),
    inProject: inProject?.toLowerCase(),
    number,
  };
}
