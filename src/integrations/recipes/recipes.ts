// What the readers of task files share.

import { readIfFile } from '../project.ts';

/** The shell lines of a task, or of the one that runs when none is named. */
export type Recipes = (task: string | undefined) => string[];

/** Stands for text that only the runner could work out. The policy knows no value for it, and so asks. */
export const UNTOLD = '"$untold"';
const MOST_NEEDS = 500;

/** A file's lines, with those that end in a backslash joined to the next. */
export function linesOf(file: string): string[] {
  return readIfFile(file)
    .replaceAll('\r', '')
    .replace(/\\\n[ \t]*/g, ' ')
    .split('\n');
}

/** The lines of a task and of all that it needs. */
export function withNeeds(task: string, read: (task: string) => { needs: string[]; lines: string[] }): string[] {
  const tasks = new Set([task]);
  const all = new Set<string>();
  for (const one of tasks) {
    if (tasks.size > MOST_NEEDS) return [...all, UNTOLD];
    const { needs, lines } = read(one);
    for (const need of needs) tasks.add(need);
    for (const line of lines) all.add(line);
  }
  return [...all];
}
