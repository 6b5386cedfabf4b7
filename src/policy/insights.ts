// Why calls ask, and which rules would quiet them. The calls may be recorded or stored ones.

import type { Behaviour, Call, Cause } from '../base/types.ts';
import { maskSecrets } from '../text/mask.ts';
import { isGrave } from './behaviour/part.ts';
import { type Asked, judge } from './judge.ts';
import { ProtectedFiles } from './protected.ts';
import { Rulebook } from './rulebook.ts';
import { Subject } from './subject.ts';
import type { PolicyOptions, Rule } from './types.ts';

export interface Card {
  tool: string;
  isCommand: boolean;
  cause?: Cause;
}

export interface CauseCount {
  does: Behaviour;
  /** The command's first words, or the tool. Masked. */
  what: string;
  cards: number;
}

/** A rule as it is written in the YAML. Its `does` keeps it from allowing anything grave, whatever else it matches. */
export interface SuggestedRule {
  tool?: string;
  server?: string;
  command?: string;
  args?: { url: string };
  does: Behaviour;
  action: 'allow';
}

export interface Suggestion {
  rule: SuggestedRule;
  /** The calls that need this rule, and that pass once all the suggested rules follow today's. */
  quiets: number;
}

const MOST = 10;
/** Nothing that a rule would read as a pattern, or as two words. */
const PLAIN_WORD = /^[\w@.:/+-]+$/;

/** The commonest causes among these cards. */
export function topCauses(cards: Card[]): CauseCount[] {
  const counts = new Map<string, CauseCount>();
  for (const { tool, isCommand, cause } of cards) {
    const does = cause?.does ?? 'unknown';
    const what = isCommand && cause ? firstWords(maskSecrets(cause.text)) : maskSecrets(tool);
    const count = counts.get(`${does} ${what}`) ?? { does, what, cards: 0 };
    counts.set(`${does} ${what}`, { ...count, cards: count.cards + 1 });
  }
  return [...counts.values()].sort((a, b) => b.cards - a.cards).slice(0, MOST);
}

/** Rules to add after `rules`. Each is proven by judging the calls again. */
export function suggestRules(rules: Rule[], calls: Call[], { protectedPaths = [] }: PolicyOptions = {}): Suggestion[] {
  const [today, protectedFiles] = [new Rulebook(rules), new ProtectedFiles(protectedPaths)];
  const wanting = calls.flatMap((call) => {
    const subject = new Subject(call, protectedFiles);
    const ruling = judge(today, subject);
    const wanted = ruling.action === 'ask' ? (ruling.asked ?? []).map((asked) => ruleFor(asked, call)) : [];
    const keys = [...new Set(wanted.map((rule) => JSON.stringify(rule)))];
    return wanted.length > 0 && wanted.every(Boolean) ? [{ subject, keys }] : [];
  });
  const quietedBy = (keys: string[]): typeof wanting => {
    const book = new Rulebook([...rules, ...keys.map((key) => toRule(JSON.parse(key)))]);
    const served = wanting.filter((one) => one.keys.every((key) => keys.includes(key)));
    return served.filter(({ subject }) => judge(book, subject).action === 'allow');
  };
  // The commonest may turn out to quiet nothing, so more are tried than are shown.
  const tried = ranked(wanting, 5 * MOST).map(([key]) => key);
  const chosen = ranked(quietedBy(tried), MOST).map(([key]) => key);
  return ranked(quietedBy(chosen), MOST).map(([key, quiets]) => ({ rule: JSON.parse(key), quiets }));
}

function ranked(calls: { keys: string[] }[], most: number): [string, number][] {
  const counts = new Map<string, number>();
  for (const key of calls.flatMap(({ keys }) => keys)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).slice(0, most);
}

/** What a rule of the user's asks about is asked on purpose. */
function ruleFor({ part, does, entry }: Asked, { tool, server, args }: Call): SuggestedRule | undefined {
  if (entry || part.protected || part.opaque || part.does.some(isGrave)) return undefined;
  const allow = { does, action: 'allow' } as const;
  if (does !== 'unknown' && does !== 'fetch') return allow;
  if (part.span) {
    const name = does === 'unknown' && part.name?.every(isPlain) && part.name.join(' ');
    return name ? { command: name, ...allow } : undefined;
  }
  if (!isPlain(tool) || (server !== undefined && !isPlain(server))) return undefined;
  if (does === 'unknown') return { tool, server, ...allow };
  const origin = typeof args.url === 'string' && URL.canParse(args.url) ? new URL(args.url).origin : '';
  return isPlain(origin) ? { tool, server, args: { url: `${origin}/*` }, ...allow } : undefined;
}

function isPlain(word: string): boolean {
  return PLAIN_WORD.test(word) && maskSecrets(word) === word;
}

function toRule({ tool, server, command, args, does }: SuggestedRule): Rule {
  const listed = (text: string | undefined): string[] | undefined => (text === undefined ? undefined : [text]);
  const match = { tool: listed(tool), server: listed(server), command: listed(command), does: [does] };
  return { action: 'allow', match: { ...match, args: args && { url: [args.url] } } };
}

/** A program, and its subcommand or task if it seems to have one. */
function firstWords(command: string): string {
  const [program = '', ...rest] = command.trim().split(/\s+/, 3);
  const end = rest.findIndex((word) => !/^[a-z][\w:-]*$/.test(word));
  const words = rest.slice(0, end < 0 ? undefined : end);
  return [program.slice(0, 60), ...words.slice(0, /^(run|pr|issue|compose)$/.test(words[0] ?? '') ? 2 : 1)].join(' ');
}
