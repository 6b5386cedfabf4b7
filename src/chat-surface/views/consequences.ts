// What the door measured. It stands under a label of its own, apart from anything that the agent says.

import type { Code, Consequence, FileLoss, Push, Tally } from '../../base/preview.ts';
import type { Approval } from '../../core/model/approval.ts';
import type { Block, Span } from '../message.ts';
import { fileLineOf, measuredFileOf, sizeOf } from './diff.ts';
import { Pen } from './pen.ts';
import { bold, joined, line, small, spansOf } from './spans.ts';
import type { Key, Words } from './words.ts';

const MOST_SHOWN = 12;
const NAMES_SHOWN = 3;
const LONGEST_NAME = 120;
const LONGEST_CODE = 700;
const LONGEST_INLINE_CODE = 100;
/** Below this much room for each text, names and bodies are left to the attached file. */
const ROOM_FOR_DETAIL = 160;
const ROOM_FOR_ONE = 50;
const USUAL_DEFAULT = /^(main|master)$/;

export function consequencesOf(approval: Approval, pen: Pen): Block[] {
  const { say } = pen.words;
  const own = measuredFileOf(approval);
  const all = approval.preview?.filter((each) => each !== own && each.kind !== 'no-input') ?? [];
  const shown = all.slice(0, Math.min(MOST_SHOWN, Math.floor(pen.limit / ROOM_FOR_ONE)));
  if (shown.length < all.length) pen.clipped = true;
  if (shown.length === 0) return [];
  return [
    line(bold(`🔎 ${say('measured.label')}`)),
    ...shown.flatMap((each) => blocksOf(each, pen)),
    ...(shown.length < all.length ? [small(say('text.more', { count: all.length - shown.length }))] : []),
    ...(shown.some((each) => each.early) ? [small(say('measured.early'))] : []),
  ];
}

/** All of it as plain text, for the attached file. */
export function consequencesText(approval: Approval, words: Words): string | undefined {
  const own = measuredFileOf(approval);
  const pen = new Pen(words, Infinity);
  const plain = (block: Block): string =>
    block.kind === 'code' ? block.text : block.spans.map((span) => ('text' in span ? span.text : '')).join('');
  const texts = approval.preview?.flatMap((each) => {
    if (each.kind === 'task' || each.kind === 'script') return [`${each.name}:`, each.text];
    return each === own ? [] : each.kind === 'line' ? each.text : blocksOf(each, pen).map(plain);
  });
  return texts?.join('\n') || undefined;
}

/** Why an approved call did not run after all. */
export function driftOf({ changed }: Approval, pen: Pen): Block[] {
  if (!changed) return [];
  return [
    line('⚠️ ', pen.words.around(`drift.${changed.kind}`, { name: pen.inline(changed.name ?? '', LONGEST_NAME) })),
  ];
}

function blocksOf(each: Consequence, pen: Pen): Block[] {
  const { around } = pen.words;
  switch (each.kind) {
    case 'delete':
    case 'overwrite':
      return lossOf(each, pen);
    case 'uncommitted':
    case 'stashes':
    case 'unmerged':
      return [line('🗑 ', tallyOf(`measured.${each.kind}`, each, pen))];
    case 'push':
      return pushOf(each, pen);
    case 'file':
      return [fileLineOf(each, pen)];
    case 'task':
    case 'script':
      return codeOf(each, pen);
    case 'publish': {
      const what = pen.inline(`${each.name}@${each.version}`);
      return [line('📦 ', around('measured.publish', { what, registry: pen.inline(each.registry) }))];
    }
    case 'line':
      return each.text.includes('\n')
        ? pen.code(each.text, undefined, LONGEST_CODE)
        : [line('▸ ', pen.inline(each.text))];
    case 'no-input':
      return [];
    case 'unmeasured':
      return [line('❔ ', around('measured.nothing', { what: pen.inline(each.text) }))];
    default:
      return [
        line(
          '🎯 ',
          around(`measured.${each.kind}`, { program: pen.inline(each.program), name: pen.inline(each.name) }),
        ),
      ];
  }
}

/** A count that stopped short of its first item is never said to be zero. */
function boundOf({ count, atLeast }: Pick<Tally, 'count' | 'atLeast'>): string {
  if (count === 0) return atLeast ? 'unmeasured' : 'none';
  return atLeast ? 'least' : 'exact';
}

function tallyOf(key: Key, tally: Tally, pen: Pen, size = ''): Span[] {
  const names = pen.limit < ROOM_FOR_DETAIL ? [] : tally.names.slice(0, NAMES_SHOWN);
  const listed = joined(', ', [
    ...names.map((name) => pen.inline(name, LONGEST_NAME)),
    tally.count > names.length && '…',
  ]);
  const said = pen.words.say(key, { count: tally.count, bound: boundOf(tally), size });
  return spansOf(said, names.length > 0 && spansOf(': ', listed));
}

function lossOf(loss: FileLoss, pen: Pen): Block[] {
  const { kind, count, bytes, unrecoverable, atLeast } = loss;
  const files = line('🗑 ', tallyOf(`measured.${kind}`, loss, pen, sizeOf(bytes)));
  if (count === 0) return [files];
  const bound = boundOf({ count: unrecoverable ?? 0, atLeast: atLeast || unrecoverable === undefined });
  const git = pen.words.say('measured.unrecoverable', { count: unrecoverable ?? 0, bound });
  return [files, unrecoverable ? line('⚠️ ', bold(git)) : small(git)];
}

function pushOf({ remote, branch, forced, deletes, isDefault, tags, sent, dropped }: Push, pen: Pen): Block[] {
  const { around, say } = pen.words;
  const how = deletes ? 'deletes' : forced ? 'forced' : 'plain';
  const standing = isDefault === undefined ? USUAL_DEFAULT.test(branch) && 'likely' : isDefault ? 'yes' : 'no';
  const where = around('measured.push', { how, remote: pen.inline(remote), branch: pen.inline(branch) });
  const lost = how !== 'plain' && tallyOf('measured.dropped', dropped ?? { count: 0, names: [], atLeast: true }, pen);
  return [
    line('🚀 ', joined(' · ', [where, standing && say('measured.default', { standing })])),
    ...(tags ? [line(tallyOf('measured.tags', tags, pen))] : []),
    ...(sent ? [line(tallyOf('measured.sent', sent, pen))] : []),
    ...(lost ? [line(dropped?.count ? '⚠️ ' : undefined, lost)] : []),
  ];
}

function codeOf({ kind, name, text, more }: Code, pen: Pen): Block[] {
  const label = pen.words.around(`measured.${kind}`, { name: pen.inline(name), more: String(!!more) });
  if (text.length <= LONGEST_INLINE_CODE && !text.includes('\n')) return [line('📜 ', label, ' ', pen.inline(text))];
  return [line('📜 ', label), ...pen.code(text, undefined, LONGEST_CODE)];
}
