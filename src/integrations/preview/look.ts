import { lstatSync, opendirSync, type Stats } from 'node:fs';
import { basename, dirname, join, parse, resolve, sep } from 'node:path';
import { sha256 } from '../../base/canonical.ts';
import { readStart } from '../../base/files.ts';
import { pathWithin, realPath } from '../binding.ts';
import { holdsCredentials } from '../credentials.ts';

export const MOST_ENTRIES = 10_000;
export const MOST_NAMES = 5;
/** A larger file is not read. */
export const LARGEST_FILE = 1024 * 1024;
/** Walking folders leaves the rest of the time to git. */
const WALKING_SHARE = 0.6;
/** In `link/..`, the system follows the link first. */
const CLIMBS_BACK = /(^|\/)(?!\.\.?\/)[^/]+\/\.\.(\/|$)/;

/** Ends the look at one command. Its card then says "not measured". */
export function giveUp(): never {
  throw new Error('Not measured.');
}

/** Short, since it only tells whether something is still the same. */
export function sealOf(...parts: unknown[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 32);
}

/** About the entry itself, even if it is a link. */
export function lstatOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** The nearest folder, from this one up, that has an entry of this name. */
export function folderWith(name: string, from: string): string | undefined {
  if (lstatOf(join(from, name))) return from;
  return from === dirname(from) ? undefined : folderWith(name, dirname(from));
}

/** One bounded look at the disk. It only reads, and follows a link only to a place in the project. */
export class Look {
  readonly #project: string;
  readonly #givenProject: string;
  readonly #endsAt: number;
  readonly #walkEndsAt: number;
  #entries = 0;

  constructor(project: string, withinMs: number) {
    this.#givenProject = project;
    this.#project = realPath(project);
    this.#endsAt = performance.now() + withinMs;
    this.#walkEndsAt = this.#endsAt - withinMs * (1 - WALKING_SHARE);
  }

  get msLeft(): number {
    return this.#endsAt - performance.now();
  }

  /** The real path of what a word names, with a link at its end followed. */
  target(word: string, folder: string): string {
    if (CLIMBS_BACK.test(word)) giveUp();
    const path = resolve(folder, word);
    const real = realPath(path);
    if (pathWithin(this.#project, real) !== undefined) return real;
    // A link at the very top is the system's own, as /tmp is on macOS.
    const { root } = parse(path);
    const [top = '', ...below] = path.slice(root.length).split(sep);
    const leaves = pathWithin(this.#givenProject, path) !== undefined || real !== join(realPath(root + top), ...below);
    return leaves ? giveUp() : real;
  }

  /** As `target`, but a link at the end is the thing itself, as it is to `rm` and `mv`. */
  entry(word: string, folder: string): string {
    if (/(^|\/)\.{0,2}$/.test(word)) return this.target(word, folder);
    return join(this.target(dirname(word), folder), basename(word));
  }

  /** The names in a folder. It gives up at the bound, after those that it has yielded. */
  *list(folder: string): Generator<string> {
    const entries = opendirSync(folder);
    try {
      for (let entry = entries.readSync(); entry; entry = entries.readSync()) {
        if (++this.#entries > MOST_ENTRIES || performance.now() > this.#walkEndsAt) giveUp();
        yield entry.name;
      }
    } finally {
      entries.closeSync();
    }
  }

  /** The first bytes of a file, or undefined if there is none. A pipe or a device is never opened. */
  bytes(path: string, most: number): Buffer | undefined {
    const real = this.target(path, '/');
    const stats = lstatOf(real);
    if (!stats) return undefined;
    if (!stats.isFile() || this.msLeft <= 0) giveUp();
    return readStart(real, Math.min(stats.size, most));
  }

  /** A whole file of settings, without its byte order mark. */
  text(path: string): string | undefined {
    const bytes = this.bytes(path, LARGEST_FILE + 1);
    return bytes && (bytes.length > LARGEST_FILE ? giveUp() : new TextDecoder().decode(bytes));
  }

  /**
   * Differs whenever the file's content does. A seal is stored, so where it would let a reader test guesses at a secret, it
   * goes by the file's size and time.
   */
  seal(path: string, holdsSecret = holdsCredentials(path)): string {
    const stats = lstatOf(path);
    const isRead = !holdsSecret && stats?.isFile() && stats.size <= LARGEST_FILE;
    return isRead ? sealOf(this.bytes(path, LARGEST_FILE)?.toString('latin1')) : sealOf(stats?.size, stats?.mtimeMs);
  }
}
