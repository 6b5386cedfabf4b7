// Answering and closing questions and notices.

import { maskSecrets } from '../../text/mask.ts';
import type { Work } from '../context.ts';
import { type AnswerResult, type QuestionAnswer, refused } from '../model/answer.ts';
import type { Question } from '../model/format.ts';
import { isQuestion, onlyTells } from '../model/question.ts';
import { isPending } from '../model/record.ts';
import type { Seat } from '../model/seats.ts';
import { actorFields, audit, type Draft, settle } from './draft.ts';
import { canAnswer } from './eligibility.ts';
import { edit } from './lifecycle.ts';
import { covers } from './where-asked.ts';

/** Runs `change` if this is an open question that the seat may answer. `change` says whether it was offered. */
async function onQuestion(
  work: Work,
  seat: Seat,
  id: string,
  change: (draft: Draft, question: Question) => boolean,
): Promise<AnswerResult> {
  const { context } = work;
  const judge = (draft: Draft): AnswerResult => {
    if (!isQuestion(draft)) return refused('not-found');
    if (!isPending(draft)) return refused('approval-settled');
    if (draft.status.pushedAt === undefined || !covers(context, draft, seat)) return refused('not-found');
    if (!canAnswer(context, draft, seat.who)) return refused('forbidden');
    return !onlyTells(draft) && change(draft, draft.ask.question) ? { ok: true } : refused('not-offered');
  };
  let result = refused('not-found');
  await edit(work, id, (draft) => {
    result = judge(draft);
  });
  return result;
}

function inOrder(indexes: number[]): number[] {
  return [...new Set(indexes)].sort((a, b) => a - b);
}

/** The first valid answer wins. */
export function answerQuestion(work: Work, seat: Seat, answer: QuestionAnswer): Promise<AnswerResult> {
  return onQuestion(work, seat, answer.id, (draft, { options, multiple }) => {
    const choices = inOrder(answer.choices ?? draft.status.picked ?? []);
    const text = answer.text?.trim() ? maskSecrets(answer.text) : undefined;
    const parts = choices.length + Number(text !== undefined);
    if (parts === 0 || (parts > 1 && !multiple) || !choices.every((index) => index in options)) return false;
    draft.status.reply = { choices, text, name: answer.name && maskSecrets(answer.name) };
    settle(work, draft, 'cancelled', 'answer', seat);
    return true;
  });
}

/** Ticks or unticks one of several options on the card. Saying which makes a repeated tap harmless. */
export function pick(work: Work, seat: Seat, id: string, index: number, ticked: boolean): Promise<AnswerResult> {
  return onQuestion(work, seat, id, (draft, { options, multiple }) => {
    if (!multiple || !(index in options)) return false;
    const { picked = [] } = draft.status;
    if (picked.includes(index) === ticked) return true;
    draft.status.picked = ticked ? inOrder([...picked, index]) : picked.filter((other) => other !== index);
    audit(work, draft, 'picked', actorFields(seat));
    return true;
  });
}

/** Closes a notice that only tells, now that somebody has it. */
export function closeAsDelivered(work: Work, id: string): Promise<void> {
  return edit(work, id, (draft) => {
    if (!onlyTells(draft) || !isPending(draft)) return;
    draft.status.closed = 'delivered';
    settle(work, draft, 'cancelled', 'turn-ended');
  });
}
