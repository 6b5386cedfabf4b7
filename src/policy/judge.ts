import type { RuleRef } from '../core/model/format.ts';
import type { Part } from './behaviour/part.ts';
import { type Obstacle, Obstacles } from './obstacles.ts';
import type { Entry, Rulebook } from './rulebook.ts';
import type { ShellCommand } from './shell/line.ts';
import type { Subject } from './subject.ts';

export type Ruling =
  | { action: 'allow'; entry: Entry }
  | { action: 'deny'; entry: Entry; reason?: string }
  /** `entries` has each rule that asks about a part of the call, and undefined for a part that falls to the owners. */
  | { action: 'ask'; entries: (Entry | undefined)[]; obstacle?: Obstacle; asked?: Asked[] };

/** A part that is not allowed, and the rule that asks about it, if any does. */
export interface Asked {
  part: Part;
  entry?: Entry;
}

/** One command of a line, or a whole call that has none, with the rules that are about its words. */
interface Piece {
  command?: ShellCommand;
  matching: Entry[];
}

/** A deny wins; otherwise each part of the call takes its first rule, and the call is allowed only if all are. */
export function judge(book: Rulebook, subject: Subject): Ruling {
  const { general, byCommand, blind } = book.select(subject);
  const parts = partsOf(book, subject, byCommand);
  const denier = general.find(denies) ?? parts.find(({ matching }) => matching.some(denies))?.matching.find(denies);
  if (denier) return denial(denier);
  if (blind) return { action: 'deny', ...blind };

  const guards = byCommand.filter((entry) => !allows(entry));
  const obstacles = new Obstacles(subject, guards);
  let obstacle: Obstacle | undefined;
  const deciding = new Set<Entry | undefined>();
  for (const { command, matching } of parts) {
    const isClear = (entry: Entry): boolean => {
      const found = obstacles.find(entry, command);
      obstacle ??= found;
      return found === undefined;
    };
    const holds = (entry: Entry): boolean => !allows(entry) || isClear(entry);
    const own = matching.find(holds);
    const first = general.find((entry) => (own && own.position < entry.position) || holds(entry));
    const entry = own && (!first || own.position < first.position) ? own : first;
    deciding.add(entry);
    // Members may approve only what an allow rule of the same words would let through.
    if (entry && asksParticipants(entry) && !isClear(entry)) deciding.add(undefined);
  }
  const [entry] = deciding;
  const asking = [...deciding].filter((one) => !one || !allows(one));
  return entry && asking.length === 0
    ? { action: 'allow', entry }
    : { action: 'ask', entries: asking, obstacle, asked: subject.parts.map((part) => ({ part, entry: asking[0] })) };
}

/**
 * For a call whose arguments are gone. Each part takes today's version of the rule that asked about it, unless an
 * earlier one asks about every call of this tool.
 */
export function judgeAgain(book: Rulebook, subject: Subject, matched: (RuleRef | null)[]): Ruling {
  const general = book.select(subject).general.filter((entry) => entry.args.length === 0 && !allows(entry));
  const today = matched.map((ref) => (ref ? successorOf(book, ref) : undefined));
  const denier = [...general, ...today].find((entry) => entry && denies(entry));
  if (denier) return denial(denier);
  const [first] = general;
  const entries = today.map((own) => (own && (!first || own.position < first.position) ? own : first));
  const asking = entries.filter((entry) => !entry || !allows(entry));
  return entries[0] && asking.length === 0
    ? { action: 'allow', entry: entries[0] }
    : { action: 'ask', entries: asking };
}

/** A name is no proof that a rule still matches the call, so by its name a rule can only ask. */
function successorOf({ entries }: Rulebook, { name, match }: RuleRef): Entry | undefined {
  const named = entries.find(({ rule }) => name !== undefined && rule.name === name && rule.action === 'ask');
  const alike = entries.filter(({ ref }) => ref.match === match);
  return alike.find(denies) ?? named ?? alike[0];
}

function denial(entry: Entry): Ruling {
  return { action: 'deny', entry, reason: 'reason' in entry.rule ? entry.rule.reason : undefined };
}

function partsOf(book: Rulebook, subject: Subject, byCommand: Entry[]): Piece[] {
  const commands = byCommand.length > 0 ? (subject.line?.commands ?? []) : [];
  if (commands.length === 0) return [{ matching: [] }];
  const selected = new Uint8Array(book.entries.length);
  for (const { position } of byCommand) selected[position] = 1;

  return commands.map((command) => {
    const matching: Entry[] = [];
    for (const written of [command.words, ...command.wrapped]) {
      const words = written.map((word) => word.toLowerCase());
      for (const { entry, prefix } of book.candidates(words)) {
        if (selected[entry.position] && prefix.describes(words)) matching.push(entry);
      }
    }
    return { command, matching: matching.sort((a, b) => a.position - b.position) };
  });
}

function allows({ rule }: Entry): boolean {
  return rule.action === 'allow';
}

function denies({ rule }: Entry): boolean {
  return rule.action === 'deny';
}

function asksParticipants({ rule }: Entry): boolean {
  return rule.action === 'ask' && rule.terms.approvers === 'participants';
}
