// Questions and notices are requests that permit nothing. They share the records, seats and cards of approvals.

import type { Source } from '../../base/types.ts';
import type { ApprovalRecord, Ask, Question, Status } from './format.ts';

/** `delivered`: a notice that takes no reply has reached somebody. */
export type QuestionState = 'pending' | 'answered' | 'delivered' | 'expired' | 'cancelled';

export type QuestionRecord = ApprovalRecord & { ask: Ask & { question: Question } };

/** A question or a notice. */
export function isQuestion(record: ApprovalRecord): record is QuestionRecord {
  return record.ask.question !== undefined;
}

/** A notice that takes no reply. It is done once it has been delivered. */
export function onlyTells({ ask }: Pick<ApprovalRecord, 'ask'>): boolean {
  return ask.question?.kind === 'notice' && !ask.question.takesReply;
}

function stateOf({ settlement, reply, closed }: Status): QuestionState {
  if (!settlement) return 'pending';
  if (reply) return 'answered';
  if (closed === 'delivered') return closed;
  return settlement.state === 'expired' ? 'expired' : 'cancelled';
}

/** How far a question has come, as askers and the audit are told. */
export function questionEnding(status: Status): { state: QuestionState; source?: Source } {
  const state = stateOf(status);
  return { state, source: state === 'delivered' ? undefined : status.settlement?.source };
}

export function chosenLabels({ ask, status }: ApprovalRecord): string[] {
  const options = ask.question?.options ?? [];
  return options.filter((_, index) => status.reply?.choices.includes(index)).map(({ label }) => label);
}

const CAUSES: Partial<Record<Source, string>> = {
  timeout: 'time ran out',
  absent: 'nobody is present',
  ineligible: 'there is nobody to ask',
  'rate-limit': 'too much has been asked for now',
  shutdown: 'the service stopped',
  paused: 'an owner has paused everything',
};

function causeOf({ settlement, closed, undelivered }: Status): string {
  if (closed === 'at-terminal') return 'it was answered at the terminal';
  if (settlement?.source === 'absent' && undelivered) return `it could not be sent (${undelivered.replace(/\.$/, '')})`;
  return (settlement && CAUSES[settlement.source]) ?? 'it was cancelled';
}

/** For the model: why nothing came of it. */
export function whyUnanswered(record: ApprovalRecord): string | undefined {
  const state = stateOf(record.status);
  if (state !== 'expired' && state !== 'cancelled') return undefined;
  const cause = causeOf(record.status);
  return onlyTells(record) ? `Not delivered: ${cause}.` : `No answer: ${cause}. Do not take that as agreement.`;
}
