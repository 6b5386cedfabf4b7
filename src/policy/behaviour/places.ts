import { homedir } from 'node:os';
import { below, isAbsolute, resolvePath } from '../paths.ts';
import { globMatcher } from '../wildcard.ts';
import { checkPathLength } from './file-count.ts';
import { holdsSecrets, homeOf, isOurDatabase, isSecretFile, isSettings, runsByItself } from './files.ts';
import { ANYTHING, hasGlob, TOKEN } from './values.ts';

export type Zone = 'project' | 'temporary' | 'outside';

export interface Surroundings {
  project?: string;
  cwd?: string;
  home?: string;
  /** Where links lead, as the door saw them. */
  links: Map<string, string>;
  /** Files that the door saw the call reach, though its text does not say so. `FOLDER/**`: too many to look at. */
  found: string[];
  /** Our own files and folders, in lower case. */
  ownPaths: string[];
}

const TEMPORARY = /^((\/private)?(\/tmp|\/var\/tmp|\/var\/folders\/[^/]+\/[^/]+\/T)|\/dev\/shm)(\/[^/]+|$)/;
/** Claude Code's plans and memory, below the home folder. */
const AGENT_NOTES = /^\.claude\/(plans|projects\/[^/]+\/memory)(\/.+\.md)?$/;
/** Folders whose programs are what their names say. */
const INSTALLED = /^(\/(usr(\/local)?|opt\/homebrew)\/|\/|\/usr\/local\/go\/)s?bin\/[^/]+$/;
const INSTALLED_IN_HOME = /^\/(go|\.cargo|\.local|\.bun|\.deno)\/bin\/[^/]+$/;
const INSTALLED_IN_PROJECT =
  /(^|\/)((node_modules\/\.bin|\.?v?env\/bin|vendor\/bin)\/[^/]+|gradlew|mvnw|bin\/(rails|rake|rspec|rubocop|bundle|phpunit))$/;
/** No system opens a longer one. */
const LONGEST_PATH = 4096;

/** Where the paths of one call lie. It goes by their text, and by what the door says of links. */
export class Places {
  /** A call with no project has its folder in place of one. */
  readonly project: string;
  readonly cwd: string;
  readonly home: string;
  readonly found: string[];
  readonly #links: Map<string, string>;
  readonly #ownPaths: string[];
  /** The project under each of its names. */
  readonly #roots: string[];

  constructor({ project, cwd, home, links, found, ownPaths }: Surroundings) {
    this.project = trimmed(project ?? cwd ?? `/${TOKEN}`);
    this.cwd = trimmed(cwd ?? this.project);
    this.home = trimmed(home ?? homeOf(this.project) ?? resolvePath(homedir()));
    this.found = found;
    this.#links = links;
    this.#ownPaths = ownPaths;
    this.#roots = this.namesOf(this.project, '/');
  }

  /** The absolute path that a word names from a folder and, if a link is on the way, the one that it leads to. */
  namesOf(word: string, folder: string): string[] {
    checkPathLength(word);
    const expanded = word.replace(/^~([\w.-]*)(?=\/|$)/, (_, user) => (user ? `/home/${user}` : this.home));
    const joined = isAbsolute(expanded) ? expanded : `${folder}/${expanded}`;
    const written = trimmed(resolvePath(joined));
    if ((this.#links.size === 0 && this.found.length === 0) || joined.length > LONGEST_PATH) return [written];
    // Step by step, since `..` climbs from where a link leads.
    const [drive, ...steps] = joined.split(/[\\/]/);
    const followed = steps.reduce((at, step) => {
      const next = trimmed(resolvePath(`${at}/${step}`));
      return this.#links.get(next) ?? next;
    }, `${drive}/`);
    return [...new Set([written, followed, this.#links.get(written) ?? written, ...this.#behindGlob(written)])];
  }

  /** Where the links among a glob's files lead. If the door could not look at them all, that may be anywhere. */
  #behindGlob(glob: string): string[] {
    if (!hasGlob(glob)) return [];
    const top = glob.slice(0, glob.lastIndexOf('/', glob.search(/[*?[]/)));
    if (this.found.includes(`${top}/**`)) return [`${top}/${ANYTHING}`];
    const fits = globMatcher(glob);
    return [...this.#links].flatMap(([link, target]) => (fits(link) ? target : []));
  }

  /** The rest of a path below the project. */
  inProject(path: string): string | undefined {
    return this.#roots.map((root) => below(root, path)).find((rest) => rest !== undefined);
  }

  zoneOf(path: string): Zone {
    if (this.inProject(path) !== undefined) return 'project';
    const inHome = below(this.home, path);
    if (inHome !== undefined) return AGENT_NOTES.test(inHome) ? 'temporary' : 'outside';
    const scratch = TEMPORARY.exec(path);
    // What lies beside a project that is itself in a temporary folder is someone's work too.
    return scratch && !(scratch[4] && below(scratch[0], this.project) !== undefined) ? 'temporary' : 'outside';
  }

  /** A "project" that holds a person's start-up files and keys. */
  get isTooWide(): boolean {
    return this.holdsSecrets(this.project);
  }

  isSecret(path: string): boolean {
    return path.length <= LONGEST_PATH && (isSecretFile(folded(path)) || this.isOurSecret(path));
  }

  /** A search of this folder would read credentials. */
  holdsSecrets(path: string): boolean {
    const inHome = below(this.home, path) ?? below(homeOf(path) ?? this.home, path);
    return holdsSecrets(path.toLowerCase(), inHome?.toLowerCase());
  }

  /** Our key, tokens or data. The rules are no secret. */
  isOurSecret(path: string): boolean {
    return isOurDatabase(folded(path)) || (this.#isOurs(path) && !/\.ya?ml$/i.test(path));
  }

  isProtected(path: string): boolean {
    if (AGENT_NOTES.test(below(this.home, path) ?? '')) return false;
    return path.length <= LONGEST_PATH && (isSettings(folded(path)) || this.#isOurs(path));
  }

  /** Whether one of our own files or folders has this name. */
  mayBeOurs(name: string): boolean {
    const ending = `/${name.toLowerCase()}`;
    return this.#ownPaths.some((own) => own.endsWith(ending));
  }

  runsByItself(path: string): boolean {
    const inside = this.inProject(path);
    // With a HEAD, git takes any folder for a repository, and runs what its config names.
    return path.endsWith('/HEAD') || runsByItself(folded(inside === undefined ? path : `/${inside}`));
  }

  isInstalled(path: string): boolean {
    const inHome = path.startsWith(this.home) && INSTALLED_IN_HOME.test(path.slice(this.home.length));
    return inHome || INSTALLED.test(path) || INSTALLED_IN_PROJECT.test(this.inProject(path) ?? '');
  }

  #isOurs(path: string): boolean {
    const lower = path.toLowerCase();
    return this.#ownPaths.some((own) => below(own, lower) !== undefined);
  }
}

function trimmed(path: string): string {
  return path.length > 1 && path.endsWith('/') ? path.slice(0, -1) : path;
}

/** Windows ignores case, and dots and spaces at the end of a name. */
function folded(path: string): string {
  return path
    .toLowerCase()
    .replaceAll('\\', '/')
    .replace(/(?<=[^./ ])[. ]+(?=\/|$)/g, '');
}
