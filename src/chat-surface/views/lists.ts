import type { Approval } from '../../core/model/approval.ts';
import type { Format } from '../adapter.ts';
import type { Block, Button, Message } from '../message.ts';
import { gistOf } from './action.ts';
import { labelled } from './context.ts';
import { drawToFit, firstThatFits, type Pen } from './pen.ts';
import { bold, clock, heading, joined, line, small } from './spans.ts';
import { causeOf, mentionsOf, progressOf, summaryOf, titleOf } from './status.ts';
import type { Mention } from './types.ts';
import type { Words } from './words.ts';

const GIST_LIMIT = 100;
const MOST_IN_HISTORY = 20;

/** A message that is one sentence of ours. */
export function sentence(text: string): Message {
  return plainMessage(text, [line(text)]);
}

/** A message that is no card. */
export function plainMessage(summary: string, blocks: Block[], buttons: Button[][] = []): Message {
  return { summary, tone: 'neutral', blocks, buttons };
}

export function reminderOf(approval: Approval, mention: Mention[], format: Format, words: Words): Message {
  const draw = (pen: Pen): Message => ({
    summary: summaryOf(approval, words),
    tone: 'open',
    blocks: [
      heading(`🔔 ${words.say('reminder.title')}`),
      line(pen.inline(gistOf(approval), GIST_LIMIT)),
      small(labelled(pen, 'label.agent', pen.inline(approval.agent, GIST_LIMIT))),
      ...mentionsOf(mention, pen),
      ...progressOf(approval, pen),
    ],
    buttons: [],
    ping: true,
  });
  return drawToFit(words, draw, (message) => format.fits(message));
}

export function historyOf(approvals: Approval[], format: Format, words: Words): Message {
  const title = words.say(approvals.length > 0 ? 'history.title' : 'history.empty');
  if (approvals.length === 0) return sentence(title);
  const fits = (message: Message): boolean => format.fits(message);
  const messageOf = (entries: Block[][]): Message =>
    plainMessage(title, [heading(title), small(words.say('history.order')), ...entries.flat()]);
  const entries = approvals.slice(0, MOST_IN_HISTORY).map((approval) => {
    const draw = (pen: Pen): Block[] => historyEntry(approval, pen);
    return drawToFit(words, draw, (entry) => fits(messageOf([entry])), GIST_LIMIT);
  });
  return firstThatFits(
    entries.map((_, dropped) => () => messageOf(entries.slice(0, entries.length - dropped))),
    fits,
  );
}

function historyEntry(approval: Approval, pen: Pen): Block[] {
  const { settlement } = approval;
  const details = [
    clock(settlement?.at ?? approval.createdAt),
    labelled(pen, 'label.agent', pen.inline(approval.agent)),
    settlement && causeOf(approval, settlement, pen),
  ];
  return [line(bold(titleOf(approval, pen.words)), ' ', pen.inline(gistOf(approval))), small(joined(' · ', details))];
}
