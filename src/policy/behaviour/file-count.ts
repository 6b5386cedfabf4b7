/** Each takes tens of microseconds to judge, during which nobody else is served. */
const MOST_FILES = 2000;
/** Resolving so many steps of a path takes as long as judging one file. */
const STEPS_PER_FILE = 100;

/** A web address, a mail address, or an id with a digit in it. */
const NO_FILE = /^(https?:\/\/(?!.*\.\.)\S+|[\w.+-]+@[\w.-]+|\+?(?=[\w-]*\d)[\w-]+)$/;
const OTHERS_JUDGED = 100;
const OTHERS_PER_FILE = 25;

export class TooManyFiles extends Error {}

function checkFileCount(count: number): void {
  if (count > MOST_FILES) throw new TooManyFiles();
}

/** The same list, unless it is too long to judge. */
export function fewFiles<File>(files: File[]): File[] {
  checkFileCount(files.length);
  return files;
}

export function checkPathLength(path = ''): void {
  const mostSteps = MOST_FILES * STEPS_PER_FILE;
  if (path.length > mostSteps) checkFileCount(path.split(/[\\/]/, mostSteps + 1).length / STEPS_PER_FILE);
}

/** Counts the values of arguments such as `to` and `resource_ids`, which may be files and often are not. */
export class Mentions {
  readonly #isSpecial: (name: string) => boolean;
  #files = 0;
  #others = 0;

  constructor(isSpecial: (name: string) => boolean) {
    this.#isSpecial = isSpecial;
  }

  /** Of many addresses and ids, the first tell all that the rest could. */
  needsJudging(text: string): boolean {
    const isPassed = NO_FILE.test(text) && ++this.#others > OTHERS_JUDGED && !this.#isSpecial(text);
    if (!isPassed) this.#files++;
    checkFileCount(Math.max(this.#files, this.#others / OTHERS_PER_FILE));
    return !isPassed;
  }
}
