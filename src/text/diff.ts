// A patch here is lines that start with a space, `+` or `-`, in hunks that lines starting with `@@` set apart.

import { diffArrays } from 'diff';

const CONTEXT_LINES = 3;
/** Past this many changed lines the search for common ones is given up, since its time grows with their square. */
const MOST_EDITS = 600;
const NO_NEWLINE = '\\ No newline at end of file';

export interface DiffOptions {
  /** The texts are whole files, so their line numbers mean something. */
  numbered?: boolean;
  /** A line that holds this may differ from one that reads the same. */
  opaque?: string;
}

/** The lines that differ, with a little context. Empty if the texts are the same. */
export function diffTexts(before: string, after: string, { numbered, opaque }: DiffOptions = {}): string {
  // A last line that lacks its newline is worth a word only where the other side has one.
  const endsDiffer = before !== '' && after !== '' && before.endsWith('\n') !== after.endsWith('\n');
  const [old, fresh] = [before, after].map((text) => (endsDiffer ? text.match(/[^\n]*\n|[^\n]+/g) : linesOf(text)));
  const isSame = (a?: string, b?: string): boolean => a === b && !(opaque && a?.includes(opaque));
  const spell = (line: string): string => (line.endsWith('\n') ? line.slice(0, -1) : `${line}\n${NO_NEWLINE}`);
  const lines = hunksOf(signedLines(old ?? [], fresh ?? [], isSame), numbered);
  return lines.map((line) => (endsDiffer && !line.startsWith('@') ? spell(line) : line)).join('\n');
}

export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

export function countLines(patch: string): { added: number; removed: number } {
  const lines = { added: 0, removed: 0 };
  let start = 0;
  do {
    if (patch[start] === '+') lines.added++;
    else if (patch[start] === '-') lines.removed++;
    start = patch.indexOf('\n', start) + 1;
  } while (start > 0);
  return lines;
}

/** The two texts of a patch that has no context, as the facts of an edit are. */
export function sidesOf(patch: string): { removed: string; added: string } {
  const lines = patch.split('\n');
  const side = (sign: string): string => lines.flatMap((line) => (line[0] === sign ? line.slice(1) : [])).join('\n');
  return { removed: side('-'), added: side('+') };
}

function signedLines(old: string[], fresh: string[], isSame: (a?: string, b?: string) => boolean): string[] {
  const shorter = Math.min(old.length, fresh.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && isSame(old[head], fresh[head])) head++;
  while (head + tail < shorter && isSame(old.at(-1 - tail), fresh.at(-1 - tail))) tail++;
  const [gone, come] = [old.slice(head, old.length - tail), fresh.slice(head, fresh.length - tail)];
  const sign = (prefix: string, lines: string[]): string[] => lines.map((line) => prefix + line);
  const isFar = Math.abs(gone.length - come.length) > MOST_EDITS;
  const changes = isFar ? undefined : diffArrays(gone, come, { comparator: isSame, maxEditLength: MOST_EDITS });
  const middle = changes?.map(({ added, removed, value }) => sign(added ? '+' : removed ? '-' : ' ', value));
  const ends = [sign(' ', old.slice(0, head)), sign(' ', old.slice(old.length - tail))] as const;
  return ends[0].concat(...(middle ?? [sign('-', gone), sign('+', come)]), ends[1]);
}

function hunksOf(lines: string[], numbered?: boolean): string[] {
  const isNear = new Uint8Array(lines.length);
  for (const [index, line] of lines.entries()) {
    if (line[0] !== ' ') isNear.fill(1, Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1);
  }
  const shown: string[] = [];
  let [oldLine, newLine] = [1, 1];
  for (const [index, line] of lines.entries()) {
    const startsHunk = isNear[index] && index > 0 && !isNear[index - 1];
    if (startsHunk && (numbered || shown.length > 0)) shown.push(numbered ? `@@ -${oldLine} +${newLine} @@` : '@@');
    if (isNear[index]) shown.push(line);
    if (line[0] !== '+') oldLine++;
    if (line[0] !== '-') newLine++;
  }
  return shown;
}
