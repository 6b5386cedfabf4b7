import type { Behaviour, Why } from '../../base/types.ts';

/** One command or redirection of a line, one file of an edit, patch or read, one fetch, or any other whole call. */
export interface Part {
  /** Never empty. A rule must allow every one of them. */
  does: Behaviour[];
  why?: Why;
  /** The option, variable, path or task that its gravest behaviour is about. */
  detail?: string;
  /** The command or redirection as written, the path, the address, or the tool's name. */
  text: string;
  /** Where it starts and ends in the line. What a task or an inner script runs has the place of the outer command. */
  span?: [number, number];
  /** A command's name and arguments, unquoted, wrappers included. */
  words?: string[];
  /** What runs once wrappers are seen through: a program and its subcommand, a runner and its task, or a script. */
  name?: string[];
  /** The folder that a command runs in, where that is known. */
  cwd?: string;
  /** The files that it writes or, for a read by a tool, reads: absolute where that is known, under every name. */
  paths?: string[];
  /** For `fetch`: the host, with its port. */
  host?: string;
  /** Its text alone says what it does: no value is unknown, and any code that it runs is written out in it. */
  fixed: boolean;
}
