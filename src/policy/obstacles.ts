import type { Behaviour } from '../base/types.ts';
import { isMild, type Part } from './behaviour/part.ts';
import type { Entry } from './rulebook.ts';
import type { Subject } from './subject.ts';

/** Why a rule that matches a call cannot let it through. */
export type Obstacle =
  | 'protected-file'
  | 'sandbox-override'
  | 'not-bash'
  | 'not-plain'
  | 'may-run-more'
  | 'not-exact'
  | 'secret'
  | 'does-more';

/** What a rule must meet besides matching, before it lets a part through or leaves it to those who asked. */
export class Obstacles {
  readonly #subject: Subject;
  /** The rules that deny or ask about commands or behaviours of this call's tool. */
  readonly #guards: Entry[];
  #mentionsGuarded: boolean | undefined;

  constructor(subject: Subject, guards: Entry[]) {
    this.#subject = subject;
    this.#guards = guards;
  }

  find(entry: Entry, part: Part, behaviour: Behaviour): Obstacle | undefined {
    const subject = this.#subject;
    if (subject.isProtected) return 'protected-file';
    if (entry.rule.action === 'allow') {
      if (subject.overridesSandbox) return 'sandbox-override';
      if (subject.call.display?.kind === 'command' && !subject.isBash) return 'not-bash';
    }
    if (part.unread) return 'not-plain';
    if (subject.commandText === undefined) return entry.does && part.opaque ? 'not-plain' : undefined;
    const testsLine = entry.args.some(({ name }) => name === subject.commandArgument);
    const obstacle =
      entry.prefixes.length > 0
        ? this.#forPrefix(entry, part, behaviour)
        : entry.does && !testsLine
          ? this.#forBehaviour(entry, part, behaviour)
          : this.#forWholeTool(entry, part, testsLine);
    return obstacle ?? (part.globs?.length && this.#couldExpand(entry, part) ? 'may-run-more' : undefined);
  }

  #forPrefix({ prefixes }: Entry, part: Part, behaviour: Behaviour): Obstacle | undefined {
    if (!this.#subject.isBash) return 'not-bash';
    if (behaviour === 'secret') return 'secret';
    // A rule that names a task allows its body.
    const command = part.task && !prefixes.some((prefix) => prefix.begins(part)) ? part.task : part;
    if (command !== part && part.strays) return 'does-more';
    if (!command.plain || command.opaque) return 'not-plain';
    const fitting = prefixes.filter((prefix) => prefix.begins(command));
    if (fitting.length === 0) return command.reach ? 'may-run-more' : 'not-exact';
    return fitting.some((prefix) => prefix.spellsSurprises(command)) ? undefined : 'does-more';
  }

  #forBehaviour(entry: Entry, part: Part, behaviour: Behaviour): Obstacle | undefined {
    if (!this.#subject.isBash) return 'not-bash';
    if (part.opaque || this.#subject.passesVariables) return 'not-plain';
    const runsAnything = behaviour === 'unknown' || behaviour === 'code';
    return runsAnything && this.#isGuarded(entry) && (!part.fixed || this.#mentions()) ? 'may-run-more' : undefined;
  }

  /** Such a rule takes any line, unless it has a pattern for the line or some command must not slip through it. */
  #forWholeTool(entry: Entry, part: Part, testsLine: boolean): Obstacle | undefined {
    const isGuarded = this.#isGuarded(entry);
    if (!testsLine && !isGuarded) return part.opaque && this.#isGuarded(entry, true) ? 'not-plain' : undefined;
    const written = this.#subject.parts.filter(({ task }) => !task);
    if (!written.every(({ plain, opaque }) => plain && !opaque)) return 'not-plain';
    if (testsLine && written.length !== 1) return 'may-run-more';
    const hides = (part.reach ?? 0) > 0 || (!part.does.every(isMild) && !part.fixed);
    return isGuarded && (hides || this.#mentions()) ? 'may-run-more' : undefined;
  }

  #isGuarded(entry: Entry, byBehaviour = false): boolean {
    return this.#guards.some((guard) => outranks(guard, entry) && (byBehaviour || guard.prefixes.length > 0));
  }

  #couldExpand(entry: Entry, part: Part): boolean {
    return this.#guards.some(
      (guard) => outranks(guard, entry) && guard.prefixes.some((prefix) => prefix.couldBecome(part)),
    );
  }

  #mentions(): boolean {
    this.#mentionsGuarded ??= mentioned(this.#subject, this.#guards) !== undefined;
    return this.#mentionsGuarded;
  }
}

const BETWEEN_WORDS = /[\s'"`=,;|&<>(){}$]/;

/** A rule whose command is spelled anywhere in the line, where a program unknown to us might run it. */
export function mentioned({ commandText = '', parts }: Subject, entries: Entry[]): Entry | undefined {
  const spellings = [commandText, commandText.replace(/['"\\]/g, ''), ...parts.flatMap(({ words = [] }) => words)];
  const text = ` ${spellings.join(' ').toLowerCase()} `;
  return entries.find(({ prefixes }) => prefixes.some((prefix) => prefix.occursIn((word) => spells(text, word))));
}

/** As a word of its own, or as the program at the end of a path. The text may be megabytes, so it is not split. */
function spells(text: string, word: string): boolean {
  for (let at = text.indexOf(word); at >= 0 && at < text.length; at = text.indexOf(word, at + 1)) {
    const before = text.charAt(at - 1);
    const end = at + word.length;
    const after = text.charAt(text.startsWith('.exe', end) ? end + 4 : end);
    if (BETWEEN_WORDS.test(after) && (BETWEEN_WORDS.test(before) || before === '/' || before === '\\')) return true;
  }
  return false;
}

function outranks(guard: Entry, entry: Entry): boolean {
  return guard.rule.action === 'deny' || guard.position < entry.position;
}
