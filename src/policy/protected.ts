import { followLinks, resolvePath } from './paths.ts';

/** Our own files and folders, under each of their names. */
export class ProtectedFiles {
  /** In lower case. */
  readonly paths: string[];

  constructor(paths: string[]) {
    const both = paths.flatMap((path) => [resolvePath(path), followLinks(path) ?? resolvePath(path)]);
    this.paths = [...new Set(both.map((path) => path.toLowerCase()))];
  }
}
