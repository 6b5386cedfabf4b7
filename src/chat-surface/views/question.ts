// The card of a question or a notice. It has none of an approval's marks, colours or buttons.

import { toApproval } from '../../core/model/approval.ts';
import type { Question } from '../../core/model/format.ts';
import { onlyTells, type QuestionRecord } from '../../core/model/question.ts';
import type { Attachment, Block, Button, Message } from '../message.ts';
import { labelled, sessionsOf } from './context.ts';
import { drawToFit, type Pen } from './pen.ts';
import { glimpse, reveal } from './reveal.ts';
import { clock, heading, line, small } from './spans.ts';
import { personOf, progressOf } from './status.ts';
import type { CardOptions } from './types.ts';
import type { Words } from './words.ts';

const FILE = 'message.txt';
const LONGEST_LABEL = 28;
const LONGEST_REPLY = 600;
/** Discord has five rows, and the last is for `Other` and `Done`. */
const OPTION_ROWS = 4;

function optionLines({ options }: Question, pen: Pen): Block[] {
  return options.map(({ label, description }, index) =>
    line(`${index + 1}. `, pen.inline(label), !!description && ' – ', !!description && pen.inline(description)),
  );
}

function wholeText({ text, options }: Question): string {
  const lines = options.map(({ label, description }, index) => `${index + 1}. ${label}\n${description ?? ''}`.trim());
  return reveal([text, ...lines].join('\n\n'));
}

/** A number always comes first, so that no label can pass for one of our own buttons. */
function buttonsOf({ ask: { question }, status }: QuestionRecord, { dataOf }: CardOptions, { say }: Words): Button[][] {
  if (question.kind === 'notice') return [[{ label: `✏️ ${say('question.reply')}`, data: dataOf('write') }]];
  const options = question.options.map(({ label }, index): Button => {
    const ticked = status.picked?.includes(index);
    return {
      label: `${ticked ? '🔹 ' : ''}${index + 1}. ${glimpse(label, LONGEST_LABEL).trim()}`,
      data: dataOf(ticked ? 'unchoose' : 'choose', index),
    };
  });
  const perRow = Math.ceil(options.length / OPTION_ROWS);
  const rows: Button[][] = [];
  while (options.length > 0) rows.push(options.splice(0, perRow));
  const other = { label: `✏️ ${say('question.other')}`, data: dataOf('write') };
  return [...rows, question.multiple ? [other, { label: say('question.done'), data: dataOf('done') }] : [other]];
}

function whileOpen(record: QuestionRecord, { format }: CardOptions, pen: Pen): Block[] {
  const { around, say } = pen.words;
  const { kind, multiple } = record.ask.question;
  const { expiresAt = 0 } = record.status;
  if (kind === 'notice') return [small(around('question.reply-until', { time: [clock(expiresAt)] }))];
  const hints = [
    multiple && say('question.several'),
    format.takesReplies && say('question.or-reply'),
    say('question.permits-nothing'),
  ];
  return [small(hints.filter(Boolean).join(' ')), ...progressOf(toApproval(record), pen)];
}

function onceEnded({ ask: { question }, status }: QuestionRecord, pen: Pen): Block[] {
  const { around, say } = pen.words;
  const { settlement, reply, closed } = status;
  if (closed === 'at-terminal') return [line(`⌨️ ${say('question.at-terminal')}`)];
  if (reply && settlement?.by) {
    const who = personOf(settlement.by, reply.name, pen);
    return [
      line(around(question.kind === 'notice' ? 'question.replied' : 'question.by', { who })),
      ...reply.choices.map((index) => line(`🔹 ${index + 1}. `, pen.inline(question.options[index]?.label ?? ''))),
      ...(reply.text ? pen.code(reply.text, undefined, LONGEST_REPLY) : []),
    ];
  }
  if (question.kind === 'notice') return [small(say('question.reply-over'))];
  const cause = settlement && settlement.source !== 'answer' ? say(`source.${settlement.source}`) : '';
  return [line(`⌛ ${say('question.unanswered')} · ${cause}`)];
}

export function questionCardOf(
  record: QuestionRecord,
  options: CardOptions,
  words: Words,
): { message: Message; files: Attachment[] } {
  const { around, say } = words;
  const { agent, question } = record.ask;
  const { kind, text, ending } = question;
  const session = record.ask.title ?? agent;
  const open = !record.status.settlement;
  const sessions = sessionsOf(toApproval(record));
  const summary = ending
    ? [say(`turn.${ending}`, { session: glimpse(session, 48) }), glimpse(text, 80)].filter(Boolean).join(': ')
    : say(`question.summary.${kind}`, { agent: glimpse(agent, 24), text: glimpse(text, 80) });
  const buttons = open && !onlyTells(record) ? buttonsOf(record, options, words) : [];

  const draw = (pen: Pen): { message: Message; files: Attachment[] } => {
    const body = [...(text ? pen.code(text) : []), ...(record.status.reply ? [] : optionLines(question, pen))];
    const files = pen.clipped ? [{ name: FILE, content: wholeText(question) }] : [];
    const title = ending
      ? around(`turn.${ending}`, { session: pen.inline(session) })
      : around(`question.title.${kind}`, { agent: pen.inline(agent) });
    const blocks = [heading(kind === 'notice' ? '💬 ' : '❓ ', title), ...body];
    if (files.length > 0 && (open || onlyTells(record))) blocks.push(small(say('remark.clipped', { file: FILE })));
    if (sessions.length > 0 && !ending) blocks.push(small(labelled(pen, 'label.session', pen.list(sessions, ' › '))));
    if (!onlyTells(record)) blocks.push(...(open ? whileOpen(record, options, pen) : onceEnded(record, pen)));
    return { message: { summary, tone: 'neutral', blocks, buttons }, files };
  };
  return drawToFit(words, draw, ({ message }) => options.format.fits(message));
}
