// The policy judges from text. What it needs of this machine's files, a door looks up and sends with the call.

import { existsSync } from 'node:fs';
import { isAbsolute, resolve, sep } from 'node:path';
import type { Drift } from '../base/preview.ts';
import { type Display, type JsonObject, VOUCHED } from '../base/types.ts';
import { type Binding, pathWithin, realPath } from './binding.ts';
import { commandWords } from './command-words.ts';
import { credentialsAmong, credentialsMet, searchesOf } from './credentials.ts';
import { expandGlob, isGlob } from './globs.ts';
import { homeOrNothing } from './project.ts';
import { foldersOf, locate } from './scripts.ts';
import { findTasks, type Tasks } from './tasks.ts';

const USUAL_HOME = /^(\/root|\/(home|Users)\/[^/]+)$/;
/** For all the searches and globs of a call. Looking reads only names, so it takes a fraction of the call's own time. */
const LONGEST_LOOK_MS = 5000;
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
  // That it looked and saw no link keeps the policy from looking on its own disk.
  if ('links' in found && (display.kind === 'diff' || display.kind === 'patch')) display.links = 'links';
  async function findChange(): Promise<Drift | undefined> {
    const { links, tasks } = look();
    const name = differing(found.links, links);
    return (await bound?.findChange()) ?? (name ? { kind: 'file', name } : changedTask(found.tasks, tasks));
  }
  return { args, display, binding: { findChange } };
}

export function lookAtLine(line: string, cwd: string): Findings {
  const commands = commandWords(line, { withOutputs: true });
  // A program is often a link to an installed one, and is judged by its name.
  const operands = new Set(commands.flatMap((words) => words.slice(1)).map((word) => word.replace(/^[\w-]+=/, '')));
  const paths = [...operands].filter((word) => word !== '' && !/^-|\n/.test(word));
  const folders = foldersOf(commands, cwd);
  // Git takes a word for a file if no branch has that name.
  const checkedOut = commands
    .flatMap((words) => (words.includes('checkout') ? words.slice(words.indexOf('checkout') + 1) : []))
    .flatMap((word) => folders.map((folder) => resolve(folder, word)).filter(existsSync));
  const until = Date.now() + LONGEST_LOOK_MS;
  const met = searchesOf(commandWords(line), folders).flatMap((search) => credentialsMet(search, until));
  const expanded = commands.flatMap((words) => {
    const globs = words.slice(1).filter((word) => isGlob(word) && !/^-|\n/.test(word));
    return globs.flatMap((glob) =>
      folders.map((folder) => ({ words, ...expandGlob(resolve(locate(glob, folder)), until) })),
    );
  });
  const globbed = expanded.flatMap(({ files, words, unchecked }) => unchecked ?? credentialsAmong(files, words));
  const found = [...checkedOut, ...met, ...globbed];
  return {
    tasks: findTasks(line, cwd),
    found: found.length > 0 ? [...new Set(found)] : undefined,
    links: linksAmong([...paths, ...met, ...expanded.flatMap(({ linked }) => linked)], folders),
    home: /~|HOME/.test(line) ? unusualHome(cwd) : undefined,
  };
}

export function lookAtFiles(paths: string[], cwd: string, root: string): Findings {
  const isElsewhere = paths.some((path) => pathWithin(root, locate(path, cwd)) === undefined);
  return { links: linksAmong(paths, [cwd]), home: isElsewhere ? unusualHome(root) : undefined };
}

/** For an agent's own search tool. Like ripgrep, which most are, it passes over what git ignores. */
export function lookAtSearch(root: string, pattern: string, glob: string | undefined): Findings {
  const search = {
    roots: [root],
    patterns: [pattern],
    globs: glob ? [glob] : [],
    seesHidden: true,
    seesIgnored: false,
  };
  const found = credentialsMet(search, Date.now() + LONGEST_LOOK_MS);
  return found.length > 0 ? { found } : {};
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

function changedTask(before: Tasks = {}, now: Tasks = {}): Drift | undefined {
  const folder = differing(before, now);
  if (folder === undefined) return undefined;
  const name = differing(before[folder], now[folder]);
  return name?.includes(' ')
    ? { kind: 'task', name }
    : { kind: 'file', name: `${folder === '.' ? '' : `${folder}/`}package.json` };
}

function differing(before: Record<string, unknown> = {}, now: Record<string, unknown> = {}): string | undefined {
  return Object.keys({ ...before, ...now }).find((key) => JSON.stringify(before[key]) !== JSON.stringify(now[key]));
}
