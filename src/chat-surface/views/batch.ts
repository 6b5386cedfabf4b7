// Several requests in one message, each shown whole.

import { isDeepStrictEqual } from 'node:util';
import { MAX_QUEUED } from '../../base/limits.ts';
import type { Approval } from '../../core/model/approval.ts';
import type { Block, Message } from '../message.ts';
import { bodyOf } from './body.ts';
import { plainMessage } from './lists.ts';
import { Pen } from './pen.ts';
import { bold, heading, joined, line, small } from './spans.ts';
import { causeOf } from './status.ts';
import type { Listed, ReviewOptions } from './types.ts';
import type { Words } from './words.ts';

/** For the lines that say how the requests ended. */
const ROOM = [line('x'.repeat(160))];

export function behindLine({ behind }: Approval, { say }: Words): Block[] {
  if (!behind) return [];
  return [
    small(
      '📥 ',
      say(behind > MAX_QUEUED ? 'batch.behind-many' : 'batch.behind', { count: Math.min(behind, MAX_QUEUED) }),
    ),
  ];
}

/** How many blocks all bodies share at one end, up to `most`. */
function sharedRun(bodies: Block[][], most: number, indexOf: (step: number) => number): number {
  const [first, ...others] = bodies;
  const isShared = (index: number): boolean =>
    others.every((body) => isDeepStrictEqual(body.at(index), first?.at(index)));
  let run = 0;
  while (run < most && isShared(indexOf(run))) run++;
  return run;
}

/** The number goes on the entry's first line, so that thirty short entries stay thirty lines. */
function entryOf(number: number, [first, ...rest]: Block[], remark?: string): Block[] {
  const label = joined(' ', [bold(`${number}.`), remark && bold(`[${remark}]`)]);
  if (first?.kind === 'line') return [line(label, ' ', first.spans), ...rest];
  return [line(label), ...(first ? [first] : []), ...rest];
}

/** What the requests share is said once. Undefined if one of them cannot be shown whole. */
function listOf(
  listed: Listed[],
  { format }: ReviewOptions,
  words: Words,
  remarkOn: (one: Listed) => string | undefined,
): Block[] | undefined {
  const drawn = listed.map(({ approval }) => bodyOf({ ...approval, grant: undefined }, words, format, () => true));
  if (drawn.some(({ files }) => files.length > 0)) return undefined;
  const bodies = drawn.map(({ blocks }) => blocks);
  const [first = []] = bodies;
  const most = Math.min(...bodies.map(({ length }) => length)) - 1;
  const tail = sharedRun(bodies, most, (step) => -1 - step);
  const head = sharedRun(bodies, most - tail, (step) => step);
  const shared = [...first.slice(0, head), ...first.slice(first.length - tail)];
  const entries = listed.flatMap((one, index) => {
    const own = bodies[index]?.slice(head, -tail || undefined) ?? [];
    return entryOf(index + 1, isEditedAndOpen(one) ? [] : own, remarkOn(one));
  });
  const each = line(bold(words.say('batch.each')));
  // A shared start leads up to the entries, as a tool's name does to its arguments.
  if (shared.length === 0) return entries;
  return [
    ...(head > 0 ? [each, ...shared.slice(0, head)] : []),
    ...entries,
    ...(tail > 0 ? [each, ...shared.slice(head)] : []),
  ];
}

function isEditedAndOpen({ approval, edited }: Listed): boolean {
  return !!edited && approval.state === 'pending';
}

function remarkOf(one: Listed, { say }: Words): string | undefined {
  const { state, votes, quorum } = one.approval;
  if (state !== 'pending') return say(`state.${state}`);
  if (one.edited) return say('batch.edited');
  return quorum > 1 ? say('open.votes', { count: votes.length, quorum }) : undefined;
}

/** The list with its two buttons. Undefined unless every request is shown whole, in one message. */
export function openReview(listed: Listed[], options: ReviewOptions, words: Words): Message | undefined {
  const { say } = words;
  const { format, dataOf } = options;
  const list = listOf(listed, options, words, (one) => remarkOf(one, words));
  if (!list) return undefined;
  const title = say('batch.title', { count: listed.length });
  const message: Message = {
    summary: title,
    tone: 'open',
    blocks: [heading(`🔐 ${title}`), ...list, small(say('batch.only'))],
    buttons: [
      [
        { label: say('button.approve-all'), data: dataOf('approve-all'), style: 'positive' },
        { label: say('button.deny-all'), data: dataOf('deny-all'), style: 'danger' },
      ],
    ],
  };
  return format.fits({ ...message, blocks: [...message.blocks, ...ROOM] }) ? message : undefined;
}

/** How the listed requests ended, and who ended them. The list stays if there is room. */
export function endedReview(listed: Listed[], options: ReviewOptions, words: Words): Message {
  const { say } = words;
  const pen = new Pen(words, 60);
  const endings = new Map<string, { count: number; spans: ReturnType<typeof causeOf> }>();
  for (const { approval } of listed) {
    const { settlement } = approval;
    const spans = settlement ? causeOf(approval, settlement, pen) : [bold(say('batch.waiting'))];
    const key = JSON.stringify(spans);
    endings.set(key, { spans, count: (endings.get(key)?.count ?? 0) + 1 });
  }
  const states = new Set(listed.map(({ approval }) => approval.state));
  const [state = 'pending'] = states.size === 1 ? states : [];
  const title = [say('batch.ended', { count: listed.length }), state !== 'pending' && say(`state.${state}`)]
    .filter(Boolean)
    .join(' · ');
  const lines = [...endings.values()].map(({ spans, count }) => line(`${count} × `, spans));
  const list = listOf(listed, options, words, (one) => (state === 'pending' ? remarkOf(one, words) : undefined)) ?? [];
  const drawings = [[...list, ...lines], lines, []].map((blocks) => plainMessage(title, [heading(title), ...blocks]));
  return drawings.find((message) => options.format.fits(message)) ?? plainMessage(title, [line(title)]);
}
