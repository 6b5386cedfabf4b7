import type { Behaviour, Why } from '../../base/types.ts';
import { below } from '../paths.ts';
import { globMatcher } from '../wildcard.ts';
import { isArtefact } from './files.ts';
import { gravity, isMild, type Part } from './part.ts';
import type { Places } from './places.ts';
import { ANYTHING, FILES, hasGlob, isKnown, shown } from './values.ts';

const NO_FILE = /^(\/dev\/(null|stdout|stderr|stdin|tty|fd\/\d+)|-)$/;
const NETWORK = /^\/dev\/(tcp|udp)\//;
/** A folder that is moved or copied to one of these names brings its files along. */
const HOLDS_SELF_RUNNING = /\/\.(github|vscode|cargo)$/i;
const LOOPBACK = /^(localhost|[\w.-]+\.localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/;
const OPEN = new RegExp(`[*?[${FILES}]`);
/** What could be a path of its own in another language's code. */
const PATH_LIKE = /[^\s'"`=,;|&<>(){}]+/g;

/** Gathers what one part does. */
export class Findings {
  readonly part: Part;
  readonly places: Places;
  /** Where it may be running: a `cd` can fail. */
  folders: string[];
  /** It is in the body of a build task, whose job is to write and clear its output. */
  readonly building: boolean;

  constructor(text: string, places: Places, folders = [places.cwd], building = false) {
    this.part = { does: ['read'], text, fixed: true };
    this.places = places;
    this.folders = folders;
    this.building = building;
  }

  add(behaviour: Behaviour, why?: Why, detail?: string): void {
    const { part } = this;
    if (behaviour === 'read') return;
    const rise = gravity(behaviour) - gravity(part.does.at(-1) ?? 'read');
    if (rise > 0 || (rise === 0 && !part.why)) Object.assign(part, { why, detail: detail && shown(detail) });
    if (part.does.includes(behaviour)) return;
    part.does = [...part.does.filter((one) => one !== 'read'), behaviour].sort((a, b) => gravity(a) - gravity(b));
  }

  /** The word makes the command do something that its name does not suggest. */
  surprise(behaviour: Behaviour, why: Why | undefined, word: string): void {
    this.add(behaviour, why, word);
    if (!isMild(behaviour)) this.part.surprises = [...(this.part.surprises ?? []), word];
  }

  giveUp(detail?: string): void {
    this.add('unknown', 'opaque', detail);
    this.part.fixed = false;
    this.part.opaque = true;
  }

  pathsOf(word: string): string[] {
    return this.folders.flatMap((folder) => this.places.namesOf(word, folder));
  }

  enter(word: string): void {
    this.folders = [...new Set(this.pathsOf(word))];
  }

  isInProject(word: string): boolean {
    return this.pathsOf(word).every((path) => !path.includes(ANYTHING) && this.places.zoneOf(path) === 'project');
  }

  /** The path of a program that is what its name says. */
  isInstalled(word: string): boolean {
    return this.folders.every((folder) => this.places.isInstalled(this.places.namesOf(word, folder)[0] ?? ''));
  }

  /** A word that may or may not be a file. */
  mentions(word: string): void {
    // As in `HEAD:.env`, `file=@.env` and `.env:/app/.env`.
    const pieces = /[:=@]/.test(word) && !word.includes('://') ? word.split(/[:=@]/, 4) : [];
    for (const piece of [word, ...pieces]) {
      if (piece && !piece.includes('\n')) for (const path of this.pathsOf(piece)) this.#checkSecret(path, word);
    }
  }

  reads(word: string): void {
    if (NO_FILE.test(word)) return;
    this.mentions(word);
    for (const path of this.pathsOf(word)) {
      if (path.includes(ANYTHING) || word.includes(ANYTHING)) this.giveUp(word);
      else if (NETWORK.test(path)) this.surprise('publish', undefined, word);
      else if (hasGlob(path) && this.#sweepsSecrets(path)) this.add('secret', undefined, word);
      else if (path.includes(FILES)) this.#checkFound(path);
      else if (hasGlob(path))
        for (const file of this.places.found.filter(globMatcher(path))) this.#checkSecret(file, word);
    }
  }

  /** Reads a file, or all that is below a folder. */
  searches(word: string): void {
    this.reads(word);
    if (this.pathsOf(word).some((path) => this.places.holdsSecrets(path))) this.add('secret', undefined, word);
    for (const path of this.pathsOf(word)) this.#checkFound(path);
  }

  /** `inProject` is what the write amounts to there. */
  writes(word: string, inProject: Behaviour = 'edit'): void {
    if (NO_FILE.test(word)) return;
    const { places, part } = this;
    const flag = (behaviour: Behaviour, why?: Why): void =>
      isMild(inProject) ? this.surprise(behaviour, why, word) : this.add(behaviour, why, word);
    for (const path of this.pathsOf(word)) {
      const zone = places.zoneOf(path);
      if (zone !== 'temporary') {
        part.paths ??= [];
        part.paths.push(shown(path));
      }
      if (!isKnown(path) && zone !== 'temporary') part.fixed = false;
      this.#checkSecret(path, word);
      if (places.isProtected(path)) this.protect(word);
      else if (`${word}${path}`.includes(ANYTHING) || word.includes(FILES)) this.giveUp(word);
      else if (NETWORK.test(path)) flag('publish');
      else if (places.runsByItself(path) || (inProject === 'edit' && HOLDS_SELF_RUNNING.test(path)))
        flag('system', 'self-running');
      else if (zone === 'outside' || (zone === 'project' && places.isTooWide)) flag('system', 'outside');
      else if (zone === 'project')
        this.add(this.building && inProject === 'edit' ? 'build' : inProject, undefined, word);
    }
  }

  deletes(word: string): void {
    const isOutput = (path: string): boolean => isArtefact(`/${this.places.inProject(path) ?? ''}`);
    this.add(this.building && isKnown(word) && this.pathsOf(word).every(isOutput) ? 'build' : 'destroy');
    if (this.pathsOf(word).some((path) => this.places.isProtected(path))) this.protect(word);
  }

  /** It runs what this file or folder holds, which is trusted only in the project. */
  loads(word: string): void {
    this.mentions(word);
    if (word.includes(ANYTHING)) this.giveUp(word);
    else if (!this.isInProject(word) || word.includes('://')) this.surprise('unknown', 'outside', word);
  }

  /** A GET. */
  fetches(address: string): void {
    // URL parsers disagree on where the host is once there is a backslash, a space or a user name.
    if (!/^https?:\/\/[^\s\\/?#@{}\p{Cc}]+([/?#]|$)/iu.test(address) || !URL.canParse(address)) {
      this.add('fetch');
      this.giveUp(address);
      return;
    }
    const { host, hostname } = new URL(address);
    if (LOOPBACK.test(hostname)) this.add('query');
    else {
      this.add('fetch', undefined, host);
      // A grant is for one host.
      if (this.part.host !== undefined && this.part.host !== host) this.part.fixed = false;
    }
    if (!LOOPBACK.test(hostname) || this.part.host === undefined) this.part.host = host;
  }

  /** Text that a program which we cannot follow may take paths from. */
  scan(text: string): void {
    for (const token of new Set(text.match(PATH_LIKE))) {
      if (token.includes('://')) continue;
      for (const path of this.pathsOf(token)) {
        if (this.places.isProtected(path)) this.protect(token);
        else if (/^\.env\b|^[~/]/.test(token)) this.#checkSecret(path, token);
      }
    }
  }

  protect(detail: string): void {
    this.add('system');
    Object.assign(this.part, { why: 'protected', detail: shown(detail), protected: true });
  }

  #checkSecret(path: string, word: string): void {
    if (!this.places.isSecret(path)) return;
    this.add('secret', undefined, word);
    if (this.places.isOurSecret(path)) this.part.protected = true;
  }

  /** The secrets that the door found below a folder, or below the part of a path that is spelled out. */
  #checkFound(path: string): void {
    const open = path.search(OPEN);
    const folder = open < 0 ? path : path.slice(0, path.lastIndexOf('/', open));
    for (const file of this.places.found) {
      if (below(folder, file) === undefined) continue;
      const name = this.places.inProject(file) ?? file;
      if (file.endsWith('/**')) this.add('secret', undefined, name);
      else for (const each of this.places.namesOf(file, '/')) this.#checkSecret(each, name);
    }
  }

  /** A glob such as `~/.docker/*`, which takes every file of a folder with credentials, or runs through several. */
  #sweepsSecrets(path: string): boolean {
    const start = path.lastIndexOf('/', path.search(/[*?[]/));
    const rest = path.slice(start + 1);
    return /\/|^\*(\.(json|toml|xml))?$/.test(rest) && this.places.holdsSecrets(path.slice(0, start) || '/');
  }
}
