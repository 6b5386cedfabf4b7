// Deleting files, and writing over them.

import { basename, join } from 'node:path';
import type { Preview } from '../../base/preview.ts';
import type { Step } from './commands.ts';
import { type Look, lstatOf, sealOf } from './look.ts';
import { lossOf } from './loss.ts';
import { optionsOf } from './options.ts';

export async function remove(step: Step, look: Look): Promise<Preview> {
  const { operands, has } = optionsOf(step.args());
  const paths = operands.filter(Boolean).map((word) => look.entry(word, step.cwd()));
  const doomed = has('r', 'R', 'recursive') ? paths : paths.filter((path) => !lstatOf(path)?.isDirectory());
  return [await lossOf('delete', doomed, step.cwd(), look)];
}

/** `>` and `tee`. */
export function writeOver(step: Step, look: Look): Promise<Preview> {
  const { operands, has } = optionsOf(step.program === '>' ? ['--', ...step.args()] : step.args());
  const files = has('a', 'append') ? [] : operands.filter((word) => !word.startsWith('/dev/'));
  return replaced(
    files.map((word) => look.target(word, step.cwd())),
    step,
    look,
  );
}

/** `mv` and `cp`. */
export async function moveOver(step: Step, look: Look): Promise<Preview> {
  const { operands, has, value } = optionsOf(step.args(), ['t', 'target-directory', 'S', 'suffix']);
  const destination = value('t', 'target-directory') ?? operands.pop();
  if (destination === undefined || has('n', 'no-clobber', 'b', 'backup')) return [];
  const target = look.target(destination, step.cwd());
  const intoFolder = lstatOf(target)?.isDirectory() && !has('T', 'no-target-directory');
  const place = (word: string): string => look[step.program === 'mv' ? 'entry' : 'target'](word, step.cwd());
  const pairs = operands.map((source): [string, string] => [
    source,
    intoFolder ? join(target, basename(source)) : destination,
  ]);
  // A copied folder is merged into one that exists, file by file. The list grows as it is walked.
  for (const [source, copy] of step.program === 'cp' && has('r', 'R', 'a', 'recursive', 'archive') ? pairs : []) {
    if (![source, copy].every((word) => lstatOf(place(word))?.isDirectory())) continue;
    for (const name of look.list(place(source))) pairs.push([join(source, name), join(copy, name)]);
  }
  return replaced(
    pairs.map(([, path]) => place(path)),
    step,
    look,
  );
}

async function replaced(paths: string[], step: Step, look: Look): Promise<Preview> {
  const files = paths.filter((path) => lstatOf(path)?.isFile());
  if (files.length === 0) return [];
  const seal = sealOf(files.map((path) => look.seal(path)));
  return [{ ...(await lossOf('overwrite', files, step.cwd(), look)), seal }];
}
