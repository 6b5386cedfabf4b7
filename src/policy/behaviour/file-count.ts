/** Each takes tens of microseconds to judge, during which nobody else is served. */
const MOST_FILES = 2000;
/** Resolving so many steps of a path takes as long as judging one file. */
const STEPS_PER_FILE = 100;

export class TooManyFiles extends Error {}

export function checkFileCount(count: number): void {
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
