// Several requests in one message, each shown whole.

import { MAX_QUEUED } from '../../base/limits.ts';
import type { Approval } from '../../core/model/approval.ts';
import type { Block, Button, Message } from '../message.ts';
import { type Entry, listsOf } from './batch-list.ts';
import { plainMessage, sentence } from './lists.ts';
import { Pen } from './pen.ts';
import { bold, heading, joined, line, small } from './spans.ts';
import { causeOf, resultOf } from './status.ts';
import type { Listed, ReviewOptions } from './types.ts';
import type { Words } from './words.ts';

export function behindLine({ behind }: Approval, { say }: Words): Block[] {
  if (!behind) return [];
  return [
    small(
      '📥 ',
      say(behind > MAX_QUEUED ? 'batch.behind-many' : 'batch.behind', { count: Math.min(behind, MAX_QUEUED) }),
    ),
  ];
}

function entryOf({ approval, edited }: Listed, words: Words): Entry {
  const { say } = words;
  const { state, votes, quorum } = approval;
  if (state !== 'pending') return { approval, remark: resultOf(approval, words) };
  if (edited) return { approval, remark: say('batch.edited'), leftOut: true };
  return { approval, remark: quorum > 1 ? `${votes.length}/${quorum}` : undefined };
}

/** The list with its two buttons. Undefined unless every request is shown whole, in one message. */
export function openReview(listed: Listed[], { format, dataOf }: ReviewOptions, words: Words): Message | undefined {
  const { say } = words;
  const title = say('batch.title', { count: listed.length });
  const buttons: Button[] = [
    { label: say('button.approve-all'), data: dataOf('approve-all'), style: 'positive' },
    { label: say('button.deny-all'), data: dataOf('deny-all'), style: 'danger' },
  ];
  const draw = (list: Block[]): Message => ({
    summary: title,
    tone: 'open',
    blocks: [heading(`🔐 ${title}`), ...list, small(say('batch.only'))],
    buttons: [buttons],
  });
  const entries = listed.map((one) => entryOf(one, words));
  return listsOf(entries, format, words)
    .map(draw)
    .find((message) => format.fits(message));
}

/** How the listed requests ended, and who ended them. The list stays if there is room. */
export function endedReview(listed: Listed[], options: ReviewOptions, words: Words): Message {
  const { say } = words;
  const pen = new Pen(words, 60);
  const endings = new Map<string, { count: number; spans: ReturnType<typeof causeOf> }>();
  for (const { approval } of listed) {
    const { settlement, outcome } = approval;
    const cause = settlement ? causeOf(approval, settlement, pen) : [bold(say('batch.waiting'))];
    const spans = joined(' · ', [cause, outcome && say(`outcome.${outcome}`)]);
    const key = JSON.stringify(spans);
    endings.set(key, { spans, count: (endings.get(key)?.count ?? 0) + 1 });
  }
  const ends = new Set(listed.map(({ approval }) => resultOf(approval, words)));
  const [shared] = ends.size === 1 ? ends : [];
  const title = [say('batch.ended', { count: listed.length }), shared].filter(Boolean).join(' · ');
  const lines = [...endings.values()].map(({ spans, count }) => line(`${count} × `, spans));
  const entries = listed.map((one) => (shared ? one : entryOf(one, words)));
  const lists = listsOf(entries, options.format, words).map((list) => [...list, ...lines]);
  const drawings = [...lists, lines].map((blocks) => plainMessage(title, [heading(title), ...blocks]));
  return drawings.find((message) => options.format.fits(message)) ?? sentence(title);
}
