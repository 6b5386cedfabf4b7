import { basename } from 'node:path';

/** Programs that start another, each with those of its options that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    sudo: /^-[ugph]$/,
    doas: /^-u$/,
    env: /^-u$/,
    nice: /^-n$/,
    timeout: /^-[sk]$/,
    xargs: /^-[InPdL]$/,
    exec: /^-a$/,
    command: /^$/,
    nohup: /^$/,
    time: /^$/,
  }),
);

/** What the wrappers at the front of a command do to the program behind them. */
export interface Wrapping {
  /** Where that program's name is. */
  start: number;
  /** Where each `NAME=value` is. */
  assignments: number[];
  /** More arguments come from a pipe. */
  isFed: boolean;
  /** It gets another user's variables, or none. */
  hidesVariables: boolean;
  movesFolder: boolean;
}

export function wrappingOf(words: string[]): Wrapping {
  const found: Wrapping = { start: 0, assignments: [], isFed: false, hidesVariables: false, movesFolder: false };
  let wrapper = '';
  for (; found.start < words.length; found.start++) {
    const word = words[found.start] ?? '';
    if (wrapper && /^\w+=/.test(word)) found.assignments.push(found.start);
    else if (wrapper && /^(-|[\d.]+[smhd]?$)/.test(word)) {
      found.hidesVariables ||= wrapper === 'env';
      found.movesFolder ||= /^(sudo -[Di]|env -C|\w+ --chdir)/.test(`${wrapper} ${word}`);
      if (WRAPPERS.get(wrapper)?.test(word)) found.start++;
    } else if (WRAPPERS.has(basename(word))) {
      wrapper = basename(word);
      found.isFed ||= wrapper === 'xargs';
      found.hidesVariables ||= wrapper === 'sudo' || wrapper === 'doas';
    } else break;
  }
  return found;
}
