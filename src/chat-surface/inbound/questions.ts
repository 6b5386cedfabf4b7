// Taps and texts that answer a question, or reply to a notice.

import type { Writer } from '../../core/engine.ts';
import type { AnswerResult } from '../../core/model/answer.ts';
import { isPending } from '../../core/model/record.ts';
import type { Seat } from '../../core/model/seats.ts';
import type { Note, Tap } from '../adapter.ts';
import type { Bot } from '../bot.ts';
import type { Pressed } from '../buttons.ts';
import { type Job, loadJob } from '../outbox/cards.ts';
import { seatAtCard } from '../routing.ts';
import type { Shared } from '../shared.ts';
import type { Notice, QuestionAction } from '../views/types.ts';
import { type Decided, onCard } from './taps.ts';

function noticeOf(result: AnswerResult, success: Notice = 'answer-taken'): Notice {
  if (result.ok) return success;
  if (result.refusal === 'not-offered') return 'answer-empty';
  return result.refusal === 'approval-settled' ? 'answer-late' : result.refusal;
}

function askForText({ engine, views }: Shared, { item, record }: Job, seat: Seat): Decided {
  if (!isPending(record)) return { notice: 'answer-late' };
  if (!engine.eligibility.isAudience(record, seat)) return { notice: 'forbidden' };
  const purpose = { kind: 'answer', cardId: item.id } as const;
  return { notice: 'picked', wants: { approvalId: record.id, purpose, prompt: views.answerPrompt(engine.newId()) } };
}

export function tapOnQuestion(
  shared: Shared,
  bot: Bot,
  tap: Tap,
  { action, token, argument }: Pressed<QuestionAction>,
): Promise<Decided> {
  return onCard(shared, bot, tap, token, async (writer, job, seat) => {
    const { id, ask } = job.record;
    if (!ask.question) return { notice: 'not-found' };
    if (action === 'write') return askForText(shared, job, seat);
    const index = Number(argument);
    if (action !== 'done' && ask.question.multiple) {
      return { notice: noticeOf(await writer.pick(seat, id, index, action === 'choose'), 'picked') };
    }
    const choices = action === 'choose' ? [index] : undefined;
    return { notice: noticeOf(await writer.answerQuestion(seat, { id, choices, name: tap.user.name })) };
  });
}

/** The seat of someone who writes to this card's own message, or to a prompt that a tap on it opened. */
function seatOfWriter(bot: Bot, { item, record }: Job, { user }: Note): Seat | undefined {
  return seatAtCard(bot, record, item.body.to, user.userId);
}

/** Whether this card was put to the writer. What anyone else replies to it is ordinary talk. */
export async function isPutTo({ engine }: Shared, bot: Bot, note: Note, cardId: string): Promise<boolean> {
  const job = await loadJob(engine.store, cardId);
  const seat = job && seatOfWriter(bot, job, note);
  return !!job && !!seat && engine.eligibility.isAudience(job.record, seat);
}

export async function answerInWords(writer: Writer, bot: Bot, note: Note, cardId: string): Promise<Notice> {
  const job = await loadJob(writer.tx, cardId);
  const seat = job && seatOfWriter(bot, job, note);
  if (!job || !seat) return 'not-found';
  // First, so that the writer is present for the question that their answer lets out of the queue.
  await writer.reportActivity([seat]);
  return noticeOf(await writer.answerQuestion(seat, { id: job.record.id, text: note.text, name: note.user.name }));
}
