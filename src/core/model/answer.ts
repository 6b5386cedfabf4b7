import type { Decision, State } from '../../base/types.ts';

export interface Answer {
  approvalId: string;
  decision: Decision;
  /** Of the approval that the person was shown. */
  contentHash: string;
  /** With a denial: the person's words for the model. */
  note?: string;
  /** With a denial: a note will follow, so hold the asker's reply for it. */
  noteFollows?: boolean;
  /** The person's display name. */
  name?: string;
}

export interface QuestionAnswer {
  id: string;
  /** Indexes of the options. Default: those that are ticked on the card. */
  choices?: number[];
  text?: string;
  /** The person's display name. */
  name?: string;
}

const MESSAGES = {
  'not-found': 'There is no such request here.',
  'approval-settled': 'This request has already ended.',
  forbidden: 'You may not answer this request.',
  'hash-mismatch': 'This is not the request that you were shown.',
  'not-offered': 'That answer is not offered for this request.',
  'already-voted': 'Your approval is already counted.',
  unavailable: 'The answer could not be stored. Try again.',
};

export type AnswerRefusal = keyof typeof MESSAGES;

/** `state` is the one that won, for an answer that came too late. */
export type AnswerResult = { ok: true } | { ok: false; refusal: AnswerRefusal; message: string; state?: State };

export function refused(refusal: AnswerRefusal, state?: State): AnswerResult {
  return state
    ? { ok: false, refusal, message: MESSAGES[refusal], state }
    : { ok: false, refusal, message: MESSAGES[refusal] };
}
