// The policy judges from text. What it needs of this machine's files, a door looks up and sends with the call.

import { isAbsolute, resolve, sep } from 'node:path';
import { type Display, type JsonObject, VOUCHED } from '../base/types.ts';
import { type Binding, pathWithin, realPath } from './binding.ts';
import { commandWords } from './command-words.ts';
import { homeOrNothing } from './project.ts';
import { foldersOf, locate } from './scripts.ts';
import { findTasks, type Tasks } from './tasks.ts';

const USUAL_HOME = /^(\/root|\/(home|Users)\/[^/]+)$/;
/** Their links lead somewhere else in each process. */
const DEVICES = /^\/(dev|proc)\//;

/** Each becomes the argument of the same name. */
export interface Findings {
  tasks?: Tasks;
  links?: Record<string, string>;
  home?: string;
  worktree?: string;
  found?: string[];
}

export interface Vouched {
  args: JsonObject;
  display: Display;
  binding: Pick<Binding, 'findChange'>;
}

/** Adds what `look` finds to a call, and binds the call to it. Only a door may give these arguments. */
export function vouch(call: Omit<Vouched, 'binding'>, look: () => Findings, bound?: Vouched['binding']): Vouched {
  const found = look();
  const [args, display] = [{ ...call.args }, { ...call.display }];
  for (const name of VOUCHED) {
    delete args[name];
    const value = found[name];
    if (value === undefined) continue;
    args[name] = value;
    Object.assign(display, { [name]: name });
  }
  async function findChange(): Promise<string | undefined> {
    const { links, tasks } = look();
    const task = differing(found.tasks, tasks);
    const changed = (await bound?.findChange()) ?? differing(found.links, links);
    return changed ?? (task && `A script in ${task === '.' ? '' : `${task}/`}package.json`);
  }
  return { args, display, binding: { findChange } };
}

export function lookAtLine(line: string, cwd: string): Findings {
  const commands = commandWords(line, { withOutputs: true });
  // A program is often a link to an installed one, and is judged by its name.
  const operands = new Set(commands.flatMap((words) => words.slice(1)).map((word) => word.replace(/^[\w-]+=/, '')));
  const paths = [...operands].filter((word) => word !== '' && !/^-|\n/.test(word));
  return {
    tasks: findTasks(line, cwd),
    links: linksAmong(paths, foldersOf(commands, cwd)),
    home: /~|HOME/.test(line) ? unusualHome(cwd) : undefined,
  };
}

export function lookAtFiles(paths: string[], cwd: string, root: string): Findings {
  const isElsewhere = paths.some((path) => pathWithin(root, locate(path, cwd)) === undefined);
  return { links: linksAmong(paths, [cwd]), home: isElsewhere ? unusualHome(root) : undefined };
}

function linksAmong(paths: string[], folders: string[]): Findings['links'] {
  const links = new Map<string, string>();
  for (const folder of folders) {
    for (const path of paths) {
      // Not resolved first: after a link, `..` climbs out of its target.
      const written = isAbsolute(path) ? path : path.startsWith('~/') ? locate(path, folder) : folder + sep + path;
      const named = resolve(written);
      const real = DEVICES.test(named) ? named : resolve(realPath(written));
      if (real !== named) links.set(named, real);
    }
  }
  return links.size > 0 ? Object.fromEntries(links) : undefined;
}

/** The policy can tell a usual home from a folder that lies in it. */
function unusualHome(folder: string): string | undefined {
  const home = homeOrNothing();
  return home && USUAL_HOME.test(home) && pathWithin(home, folder) !== undefined ? undefined : home;
}

function differing(before: Record<string, unknown> = {}, now: Record<string, unknown> = {}): string | undefined {
  return Object.keys({ ...before, ...now }).find((key) => JSON.stringify(before[key]) !== JSON.stringify(now[key]));
}
