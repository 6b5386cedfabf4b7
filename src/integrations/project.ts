import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt } from '../base/errors.ts';
import { statOf } from '../base/files.ts';
import { homeDir } from '../client/local.ts';
import { realPath } from './binding.ts';

/** Where a folder belongs. It is found from git's files, since starting git takes longer than a hook may run. */
export interface Checkout {
  /** The repository's main checkout, which all its worktrees share. Without a repository, the folder itself. */
  project: string;
  /** The top of the files around the folder: the project, or one of its worktrees. */
  root: string;
}

export function checkoutOf(path: string): Checkout {
  const real = realPath(path);
  // A repository of dotfiles does not make everything in the home folder one project.
  const home = homeOrNothing();
  for (const root of foldersUpFrom(real)) {
    if (root === home || root === dirname(root)) break;
    const project = existsSync(join(root, '.git')) ? projectAt(root) : undefined;
    if (project) return { project, root };
  }
  return { project: real, root: real };
}

export function foldersUpFrom(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)];
}

/** A container's user may have no home. */
export function homeOrNothing(): string | undefined {
  try {
    return homeDir(process.env);
  } catch {
    return undefined;
  }
}

/** A small file's text, or nothing if it cannot be read. A pipe of that name would never end. */
export function readIfFile(file: string): string {
  return (statOf(file)?.isFile() && attempt(() => readFileSync(file, 'utf8').trim())) || '';
}

/** Undefined for a submodule, which is part of the repository around it. */
function projectAt(root: string): string | undefined {
  const marker = join(root, '.git');
  const pointer = /^gitdir: (.+)/.exec(readIfFile(marker))?.[1];
  if (pointer === undefined) return root;
  const gitDir = realPath(resolve(root, pointer));
  // Any folder can claim to be a worktree. It is one only if the repository points back at it.
  if (realPath(resolve(gitDir, readIfFile(join(gitDir, 'gitdir')))) !== marker) {
    return /[\\/]modules[\\/]/.test(gitDir) ? undefined : root;
  }
  const repository = dirname(dirname(gitDir));
  return basename(repository) === '.git' ? dirname(repository) : repository;
}
