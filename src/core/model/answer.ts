import { MAX_EDIT_CHARS } from '../../base/limits.ts';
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

/** One request, as a person was shown it. */
export type Shown = Pick<Answer, 'approvalId' | 'contentHash'>;

export interface Editing extends Shown, Pick<Answer, 'name'> {
  argument: string;
  value: string;
}

export interface BatchAnswer extends Pick<Answer, 'name'> {
  listed: Shown[];
  decision: 'approve' | 'deny';
}

const MESSAGES = {
  'not-found': 'There is no such request here.',
  'approval-settled': 'This request has already ended.',
  forbidden: 'You may not answer this request.',
  'hash-mismatch': 'This is not the request that you were shown.',
  'not-offered': 'That answer is not offered for this request.',
  'already-voted': 'Your approval is already counted.',
  'not-editable': 'That argument cannot be edited.',
  'edit-unchanged': 'That is the same text, so nothing has changed.',
  'edit-too-long': `Not changed: the text is longer than ${MAX_EDIT_CHARS} characters.`,
  'edit-secret': 'Not changed: the text holds what looks like a secret or a mask, and was not stored.',
  'edit-denied': 'Not changed: a rule denies the call with that value.',
  'edit-unanswerable': 'Not changed: the call with that value falls under another rule, and nobody could approve it.',
  unavailable: 'The answer could not be stored. Try again.',
};

export type AnswerRefusal = keyof typeof MESSAGES;

/** `state` is the one that won, for an answer that came too late. */
export type Refused = { ok: false; refusal: AnswerRefusal; message: string; state?: State; atTerminal?: true };

export type AnswerResult = { ok: true } | Refused;

export function refused(refusal: AnswerRefusal, state?: State): AnswerResult {
  return state
    ? { ok: false, refusal, message: MESSAGES[refusal], state }
    : { ok: false, refusal, message: MESSAGES[refusal] };
}

export function alreadyAnsweredAtTerminal(): AnswerResult {
  return { ok: false, refusal: 'approval-settled', message: 'It was answered at the terminal.', atTerminal: true };
}
