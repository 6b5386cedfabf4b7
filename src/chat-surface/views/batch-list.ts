// The numbered list of a review. It holds all that each request's own card says of the call, and what they share once.

import type { Approval } from '../../core/model/approval.ts';
import type { Format } from '../adapter.ts';
import type { Block } from '../message.ts';
import { bodyOf } from './body.ts';
import { headlineOf } from './headline.ts';
import { bold, joined, line } from './spans.ts';
import type { Words } from './words.ts';

/** Past this many entries, a line for each reads better than a paragraph. */
const MOST_SPACIOUS = 5;
const ONE_WORD = /^[\p{L}\p{N}_./@+-]+$/u;

export interface Entry {
  approval: Approval;
  /** Our own words about it. */
  remark?: string;
  /** Only its number and remark are shown. */
  leftOut?: boolean;
}

/** A block, or a label with the code below it, as JSON so that equal ones can be found. */
function unitsOf(blocks: Block[]): string[] {
  const units: Block[][] = [];
  for (const block of blocks) {
    const before = units.at(-1)?.at(-1);
    const end = before?.kind === 'line' ? before.spans.at(-1) : undefined;
    const isLabelled = block.kind === 'code' && end?.kind === 'text' && /[:：]$/.test(end.text);
    if (isLabelled) units.at(-1)?.push(block);
    else units.push([block]);
  }
  return units.map((unit) => JSON.stringify(unit));
}

const blocksOf = (units: string[]): Block[] => units.flatMap((unit) => JSON.parse(unit));

function spacious({ remark }: Entry, index: number, [first, ...rest]: Block[]): Block[] {
  const label = joined(' ', [bold(`${index + 1}.`), remark && bold(`[${remark}]`)]);
  if (first?.kind === 'line') return [line(label, ' ', first.spans), ...rest];
  return [line(label), ...(first ? [first] : []), ...rest];
}

/** On one line nothing else sets foreign text apart from ours, so all but a plain word or a lone command is quoted. */
function dense({ remark }: Entry, index: number, blocks: Block[]): string {
  const quoted = (text: string): string => (ONE_WORD.test(text) ? text : JSON.stringify(text));
  const texts = blocks.map((block) => {
    if (block.kind === 'code') return blocks.length === 1 ? block.text : quoted(block.text);
    return block.spans
      .map((span) => (span.kind === 'literal' ? quoted(span.text) : 'text' in span ? span.text : ''))
      .join('');
  });
  return [`${index + 1}${remark ? ` [${remark}]` : ''}.`, ...texts].join(' ');
}

/** The ways to draw the list, best first. None, if a request cannot be shown whole. */
export function listsOf(entries: Entry[], format: Format, words: Words): Block[][] {
  const bodies: string[][] = [];
  for (const { approval } of entries) {
    const { blocks, files } = bodyOf({ ...approval, grant: undefined }, words, format, () => true);
    if (files.length > 0) return [];
    bodies.push(unitsOf([line(headlineOf(approval, words)), ...blocks]));
  }
  const isShared = (unit: string): boolean => bodies.every((body) => body.filter((one) => one === unit).length === 1);
  const shared = (bodies[0] ?? []).filter(isShared);
  const own = entries.map((entry, index) => {
    const units = entry.leftOut ? [] : (bodies[index] ?? []);
    return [entry, index, blocksOf(units.filter((unit) => !shared.includes(unit)))] as const;
  });
  const top =
    shared.length > 0
      ? [line(bold(words.say('batch.each'))), ...blocksOf(shared), line(bold(words.say('batch.own')))]
      : [];
  const asParagraphs = [...top, ...own.flatMap((entry) => spacious(...entry))];
  const isTall = own.some(([, , blocks]) => blocks.some((block) => block.kind === 'code' && block.text.includes('\n')));
  if (isTall) return [asParagraphs];
  const asLines: Block[] = [...top, { kind: 'code', text: own.map((entry) => dense(...entry)).join('\n') }];
  return entries.length > MOST_SPACIOUS ? [asLines, asParagraphs] : [asParagraphs, asLines];
}
