import type { FileChange } from '../../base/preview.ts';
import type { Approval } from '../../core/model/approval.ts';
import { countLines, diffTexts, sidesOf } from '../../text/diff.ts';
import { MASK } from '../../text/mask.ts';
import type { Block, Span } from '../message.ts';
import type { Pen } from './pen.ts';
import { bold, joined, line, small, spansOf } from './spans.ts';

/** Comparing more lines would hold up everything else. All of both texts is shown then. */
const MOST_COMPARED_LINES = 20_000;
const UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

export function sizeOf(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), UNITS.length - 1);
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${UNITS[power]}`;
}

/** What the door found of the one file that an edit names. */
export function measuredFileOf({ facts, preview }: Approval): FileChange | undefined {
  return facts.diff && preview?.find((each) => each.kind === 'file');
}

/** The lines that an edit changes: against the file if its door could look, and else between the edit's own two texts. */
export function shownPatchOf(approval: Approval): string | undefined {
  const { diff } = approval.facts;
  if (!diff) return undefined;
  const measured = measuredFileOf(approval)?.patch;
  if (measured !== undefined) return measured;
  const lines = countLines(diff.patch);
  if (lines.added + lines.removed > MOST_COMPARED_LINES) return diff.patch;
  const { removed, added } = sidesOf(diff.patch);
  // Two secrets have the same mask, so such a line may have changed.
  return diffTexts(removed, added, { opaque: MASK });
}

/** One file: its name, what happens to it, and by how many lines or else bytes. */
export function fileLineOf(file: Omit<FileChange, 'kind' | 'change'> & Partial<FileChange>, pen: Pen): Block {
  const { path, change, to, lines, bytes = {} } = file;
  const { say, around } = pen.words;
  const sizes = [bytes.before, bytes.after].flatMap((size) => (size === undefined ? [] : sizeOf(size)));
  const parts = [
    change && change !== 'edited' && around(`file.${change}`, { to: pen.inline(to ?? '') }),
    change === 'renamed' && bytes.before !== undefined && say('file.over', { size: sizeOf(bytes.before) }),
    lines ? bold(`+${lines.added} −${lines.removed}`) : sizes.join(' → '),
  ];
  return line('📄 ', spansOf(pen.inline(path), '  ', joined(' · ', parts)));
}

/** The work that grows with the texts is done once, however often the result is drawn. */
export function diffOf(approval: Approval): (pen: Pen) => Block[] {
  const path = approval.facts.diff?.path;
  const patch = shownPatchOf(approval);
  if (path === undefined || patch === undefined) return () => [];
  const measured = measuredFileOf(approval);
  // A write that could not be compared with the file may remove any number of lines.
  const isBlind = approval.preview?.some(({ kind }) => kind === 'unmeasured');
  const file = measured
    ? { ...measured, path }
    : { path, lines: patch === '' || isBlind ? undefined : countLines(patch) };
  const altered = (pen: Pen): Span[] => joined(', ', measured?.altered?.map((name) => pen.inline(name)) ?? []);
  const hidesChange = measured?.patch !== undefined && changesOnlyAMask(patch);
  return (pen) => [
    fileLineOf(file, pen),
    ...(patch === '' ? [] : pen.code(patch, 'diff')),
    ...(hidesChange ? [small('🔑 ', pen.words.say('file.secret-differs'))] : []),
    ...(measured?.altered ? [small('🔑 ', pen.words.around('file.altered', { names: altered(pen) }))] : []),
  ];
}

function changesOnlyAMask(patch: string): boolean {
  const masked = new Set(patch.split('\n').filter((text) => text.includes(MASK)));
  return [...masked].some((text) => text.startsWith('+') && masked.has(`-${text.slice(1)}`));
}
