import type { Behaviour, Cause } from '../base/types.ts';
import type { RuleRef } from '../core/model/format.ts';
import { gravestOf, gravity, isMild, type Part } from './behaviour/part.ts';
import { mentioned, type Obstacle, Obstacles } from './obstacles.ts';
import { type Entry, isStrict, type Rulebook, type Selection } from './rulebook.ts';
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
  /** What it does that this rule, or no rule, asks about. */
  does: Behaviour;
}

/** One behaviour of one part, under one of its file's names, with the rules that are about it in order. */
interface Question {
  part: Part;
  does: Behaviour;
  entries: Entry[];
  blind: Selection['blind'];
}

const UNREAD =
  'The line is too long or too deeply nested to check against this rule. Split it up, or write it to a file.';

const TOO_MANY_FILES = 'The call names too many files to check against this rule. Split it up.';

/** A deny wins; otherwise each part of the call takes its first rule, and the call is allowed only if all are. */
export function judge(book: Rulebook, subject: Subject, mayAllow: (entry: Entry) => boolean = () => true): Ruling {
  const selection = book.select(subject);
  const { general, byCommand } = selection;
  const questions: Question[] = [];
  for (const part of subject.parts) questions.push(...questionsAbout(book, subject, selection, part));
  const blind = questions.find((question) => question.blind)?.blind;
  const denier = questions.find(({ entries }) => entries.some(denies))?.entries.find(denies);
  if (denier) return denial(denier);
  if (blind) return { action: 'deny', ...blind };

  const guards = [...general.filter(({ does }) => does), ...byCommand].filter((entry) => !allows(entry));
  if (subject.parts.some(({ unread }) => unread)) {
    const entry = mentioned(subject, guards.filter(isStrict)) ?? general.find((one) => one.does && isStrict(one));
    if (subject.commandText === undefined) {
      const denier = entry ?? selection.aboutFiles;
      if (denier) return { action: 'deny', entry: denier, reason: TOO_MANY_FILES };
    } else if (entry) return { action: 'deny', entry, reason: UNREAD };
  }
  const obstacles = new Obstacles(subject, guards);
  let obstacle: Obstacle | undefined;
  let allowing: Entry | undefined;
  let asked: Asked[] = [];
  for (const { part, does, entries } of questions) {
    const isClear = (entry: Entry): boolean => {
      const found = obstacles.find(entry, part, does);
      obstacle ??= found;
      return found === undefined;
    };
    const entry = entries.find((one) => !allows(one) || (isClear(one) && mayAllow(one)));
    if (entry && allows(entry)) allowing ??= entry;
    else asked.push({ part, does, entry });
    // Members may approve only what an allow rule of the same words would let through.
    if (entry && asksParticipants(entry) && !isClear(entry)) asked.push({ part, does });
  }
  if (allowing && asked.length === 0) return { action: 'allow', entry: allowing };

  // A loop or a temporary file does not take a command away from its own approvers.
  const isGlue = ({ part, does, entry }: Asked): boolean =>
    !entry && !part.words && isMild(does) && part.span !== undefined;
  if (asked.some((one) => !isGlue(one)) && !asked.some(({ entry }) => entry && asksParticipants(entry))) {
    asked = asked.filter((one) => !isGlue(one));
  }
  return { action: 'ask', entries: [...new Set(asked.map(({ entry }) => entry))], obstacle, asked };
}

/** The gravest of the things that ask. */
export function causeOf(asked: Asked[]): Cause | undefined {
  const weight = ({ part, does }: Asked): number => (part.protected ? Infinity : gravity(does));
  const [gravest] = asked.toSorted((a, b) => weight(b) - weight(a) || gravity(b.does) - gravity(a.does));
  if (!gravest) return undefined;
  const { part, does } = gravest;
  const { why, detail, text, span } = part;
  return does === gravestOf(part) ? { does, why, detail, text, span } : { does, text, span };
}

function questionsAbout(book: Rulebook, subject: Subject, selection: Selection, part: Part): Question[] {
  const views = book.testsArguments ? subject.viewsOf(part) : [];
  const selections = views.length > 0 ? views.map((view) => book.select(view)) : [selection];
  const questions: Question[] = [];
  for (const { general, byCommand, blind } of selections) {
    const own = commandRules(book, byCommand, part);
    // A rule that names a task also speaks of its body.
    const inherited = part.task ? commandRules(book, byCommand, part.task) : [];
    const all = own.length + inherited.length === 0 ? general : [...general, ...own, ...inherited].sort(byPosition);
    for (const does of part.does) {
      questions.push({ part, does, blind, entries: all.filter((entry) => entry.does?.includes(does) ?? true) });
    }
  }
  return questions;
}

function commandRules(book: Rulebook, byCommand: Entry[], { words, wrapped = [] }: Part): Entry[] {
  if (!words || byCommand.length === 0) return [];
  return [words, ...wrapped].flatMap((written) => {
    const folded = written.map((word) => word.toLowerCase());
    const fitting = book
      .candidates(folded)
      .filter(({ entry, prefix }) => prefix.describes(folded) && byCommand.includes(entry));
    return fitting.map(({ entry }) => entry);
  });
}

function byPosition(a: Entry, b: Entry): number {
  return a.position - b.position;
}

/**
 * For a call whose arguments are gone. Each part takes today's version of the rule that asked about it, unless an
 * earlier one asks about every call of this tool.
 */
export function judgeAgain(book: Rulebook, subject: Subject, matched: (RuleRef | null)[]): Ruling {
  const general = book
    .select(subject)
    .general.filter((entry) => entry.args.length === 0 && !entry.does && !allows(entry));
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

function allows({ rule }: Entry): boolean {
  return rule.action === 'allow';
}

function denies({ rule }: Entry): boolean {
  return rule.action === 'deny';
}

function asksParticipants({ rule }: Entry): boolean {
  return rule.action === 'ask' && rule.terms.approvers === 'participants';
}
