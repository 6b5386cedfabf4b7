import type { Decision, State } from '../../base/types.ts';
import type { Approval } from '../../core/model/approval.ts';
import type { Attachment, Block, Button, Message } from '../message.ts';
import { behindLine } from './batch.ts';
import { type Body, bodyOf } from './body.ts';
import { editButtons } from './edits.ts';
import { headlineOf } from './headline.ts';
import { drawToFit, type Pen } from './pen.ts';
import { heading, line, literal, small } from './spans.ts';
import { endingOf, mentionsOf, progressOf, summaryOf, titleOf } from './status.ts';
import type { AnswerAction, CardOptions } from './types.ts';
import type { Words } from './words.ts';

const TONES: Record<State, Message['tone']> = {
  pending: 'open',
  approved: 'approved',
  denied: 'refused',
  expired: 'neutral',
  cancelled: 'neutral',
};

// Two to a row at most, so that a phone cuts no label short.
const BUTTONS: { action: AnswerAction; needs: Decision; style?: Button['style'] }[][] = [
  [
    { action: 'approve', needs: 'approve', style: 'positive' },
    { action: 'deny', needs: 'deny', style: 'danger' },
  ],
  [{ action: 'deny-note', needs: 'deny' }],
  [
    { action: 'allow-hour', needs: 'allow-hour' },
    { action: 'allow-always', needs: 'allow-always' },
  ],
];

const filler = (length: number): string => 'x'.repeat(length);

/** Stands in for the lines that change: it is larger in every way than their shortest form in any state. */
const ROOM: Block[] = [
  heading(filler(60)),
  line(filler(40), literal(filler(48)), filler(20), literal(filler(20))),
  line(filler(20), literal(filler(20))),
  { kind: 'code', text: filler(20) },
  small(filler(40), literal(filler(20))),
  { kind: 'code', text: filler(20) },
  small(filler(60)),
  small(filler(50)),
];
const ROOM_FOR_SUMMARY = filler(240);

export function cardOf(
  approval: Approval,
  options: CardOptions,
  words: Words,
): { message: Message; files: Attachment[] } {
  const { format } = options;
  const open = approval.state === 'pending';
  const answers = buttonsOf(approval, options, words);
  const buttons = [...answers, ...furtherButtons(approval, options, words, options.offers?.review)];
  const mostButtons = [...answers, ...furtherButtons(approval, options, words, true)];
  const offer = ({ coverage }: Body): Block[] =>
    coverage ? [small('🔓 ', words.around('covers.card', { what: coverage }))] : [];

  const question = headlineOf(approval, words);

  // The body is measured against the room, never the state, so that it is cut the same way in every state.
  const fits = (candidate: Body): boolean => {
    const blocks = [heading('🔐 ', question), ...candidate.blocks, ...offer(candidate), ...ROOM];
    return format.fits({ summary: ROOM_FOR_SUMMARY, tone: 'open', blocks, buttons: mostButtons });
  };
  const body = bodyOf(approval, words, format, fits, options.survey);
  const summary = summaryOf(approval, words);
  const title = open ? [heading('🔐 ', question)] : [heading(titleOf(approval, words)), line(question)];
  const draw = (pen: Pen): Message => ({
    summary,
    tone: approval.atTerminal ? 'neutral' : TONES[approval.state],
    blocks: [
      ...title,
      ...body.blocks,
      ...(open
        ? [
            ...offer(body),
            ...mentionsOf(options.mention, pen),
            ...progressOf(approval, pen),
            ...behindLine(approval, words),
          ]
        : endingOf(approval, body.coverage, pen)),
    ],
    buttons: open ? buttons : [],
    ping: open && options.ping,
  });
  return { message: drawToFit(words, draw, (message) => format.fits(message)), files: body.files };
}

/** `Edit` and `Review all`, in two rows at most. */
function furtherButtons(approval: Approval, options: CardOptions, words: Words, review = false): Button[][] {
  if (!options.offers) return [];
  const buttons = editButtons(approval, options, words);
  if (review) buttons.push({ label: words.say('button.review'), data: options.dataOf('review') });
  const split = buttons.length > 2 ? Math.ceil(buttons.length / 2) : 2;
  return [buttons.slice(0, split), buttons.slice(split)].filter((row) => row.length > 0);
}

function buttonsOf({ options: offered }: Approval, options: CardOptions, { say }: Words): Button[][] {
  return BUTTONS.map((row) =>
    row
      .filter(({ needs }) => offered.includes(needs))
      .map(({ action, style }) => ({ label: say(`button.${action}`), data: options.dataOf(action), style })),
  ).filter((row) => row.length > 0);
}
