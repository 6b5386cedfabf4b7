import { BEHAVIOURS, type Behaviour, type Why } from '../../base/types.ts';

/** One command or redirection of a line, one file of an edit, patch or read, one fetch, or any other whole call. */
export interface Part {
  /** From the mildest to the gravest, and never empty. Each takes its own rule. */
  does: Behaviour[];
  why?: Why;
  /** The option, variable, path or task that its gravest behaviour is about. */
  detail?: string;
  /** The command with its here-document or the redirection as written, the path, the address, or the tool's name. */
  text: string;
  /** Where it starts and ends in the line. What a task or an inner script runs has the place of the outer command. */
  span?: [number, number];
  /** A command's name and arguments, unquoted, wrappers included. */
  words?: string[];
  /** The commands that it is or may be wrapping, such as `rm x` in `sudo rm x`. */
  wrapped?: string[][];
  /** Those of its words that the shell will expand to file names. */
  globs?: string[];
  /** How many words a `command` rule must spell out to have named what really runs. */
  reach?: number;
  /** Options and paths that make it do something else. A `command` rule allows it only if it spells them out. */
  surprises?: string[];
  /** It is a command of written-out words, with no variable, substitution or input from the line. */
  plain?: boolean;
  /** What runs once wrappers are seen through: a program and its subcommand, a runner and its task, or a script. */
  name?: string[];
  /** The command that runs the task in whose body this is. */
  task?: Part;
  /** The recipe that it is in, if we could not follow it there. A grant holds until that changes. */
  recipe?: string;
  /** It is grave, though that task's name says that it builds. */
  strays?: boolean;
  /** The folder that a command runs in, where that is known. */
  cwd?: string;
  /** The files that it writes or, for a read by a tool, reads: absolute where that is known, under every name. */
  paths?: string[];
  /** For a tool's edit or read: its file as written, and under each other name that it has. */
  file?: string[];
  /** For `fetch`: the host, with its port. */
  host?: string;
  /** Its text alone says what it does: no value is unknown, and any code that it runs is written out in it. */
  fixed: boolean;
  /** We could not follow it, so it may do anything. */
  opaque?: boolean;
  /** It was too long or too deeply nested to be read at all. */
  unread?: boolean;
  /** It may change a coding agent's settings, or it touches our own files. */
  protected?: boolean;
}

export function gravity(behaviour: Behaviour): number {
  return BEHAVIOURS.indexOf(behaviour);
}

/** It stays on this machine and is easy to undo. */
export function isMild(behaviour: Behaviour): boolean {
  return gravity(behaviour) < gravity('edit');
}

/** No wide grant covers it. */
export function isGrave(behaviour: Behaviour): boolean {
  return gravity(behaviour) >= gravity('code');
}

export function gravestOf({ does }: Part): Behaviour {
  return does.at(-1) ?? 'unknown';
}

/** All that these parts do, from the mildest to the gravest. */
export function behavioursOf(parts: Part[]): Behaviour[] {
  return BEHAVIOURS.filter((behaviour) => parts.some(({ does }) => does.includes(behaviour)));
}

/** Stands for a call that is too large to look into. */
export function unreadPart(text: string): Part {
  return { does: ['unknown'], why: 'opaque', text, fixed: false, opaque: true, unread: true };
}
