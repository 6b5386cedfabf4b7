import type { Decision, Identity } from '../../base/types.ts';
import type { Approval, Grant } from '../../core/model/approval.ts';
import type { QuestionRecord } from '../../core/model/question.ts';
import type { LiveSession } from '../../core/model/session.ts';
import type { Format, MenuEntry, TextPrompt } from '../adapter.ts';
import type { Attachment, Message } from '../message.ts';
import type { Language } from './languages.ts';
import type { Survey } from './survey.ts';
import type { Elsewhere } from './team.ts';
import type { Words } from './words.ts';

export type AnswerAction = Decision | 'deny-note';
export type CardAction = AnswerAction | 'edit' | 'review' | 'approve-all' | 'deny-all';

/** The buttons of a question. `write` asks for a text. */
export const QUESTION_ACTIONS = ['choose', 'unchoose', 'write', 'done'] as const;
export type QuestionAction = (typeof QUESTION_ACTIONS)[number];

export interface Mention {
  userId: string;
  /** From `people`. */
  name?: string;
}

export interface CardOptions {
  format: Format;
  /** The platform that the card is for. */
  platform: string;
  /** The data of an action's button. */
  dataOf(action: CardAction | QuestionAction, argument?: string | number): string;
  /** Users of this platform whom the open card names as its approvers. */
  mention: Mention[];
  /** Whether they are alerted. */
  ping: boolean;
  /** Present where a card has buttons for more than answers: `Edit`, and perhaps `Review all`. */
  offers?: { review: boolean };
  /** Of a large approval, made beforehand. */
  survey?: Survey;
}

export type ReviewOptions = Pick<CardOptions, 'format' | 'dataOf'>;

export interface Listed {
  approval: Approval;
  /** It has been edited since the list was made, so the list's buttons no longer answer it. */
  edited?: boolean;
}

/** What a tap, a note or a command is told. */
export type Notice =
  | 'approved'
  | 'denied'
  | 'voted'
  | 'granted'
  | 'already-voted'
  | 'already-approved'
  | 'already-denied'
  | 'already-expired'
  | 'already-cancelled'
  | 'already-at-terminal'
  | 'not-found'
  | 'forbidden'
  | 'membership-unknown'
  | 'hash-mismatch'
  | 'not-offered'
  | 'unavailable'
  | 'note-taken'
  | 'note-late'
  | 'answer-taken'
  | 'answer-late'
  | 'answer-empty'
  | 'picked'
  | 'edited'
  | 'edited-since'
  | 'not-editable'
  | `edit-${'unchanged' | 'too-long' | 'secret' | 'denied' | 'unanswerable'}`
  | `review-${'follows' | 'alone' | 'too-long'}`
  | `batch-${'approved' | 'denied' | 'voted' | 'partly'}`
  | 'revoked'
  | 'already-revoked'
  | 'owners-only'
  | 'direct-only'
  | 'nothing-pending'
  | 'away'
  | 'away-unread'
  | 'back'
  | 'paused'
  | 'resumed'
  | 'paired'
  | 'pair-refused'
  | 'no-console'
  | 'no-grants'
  | 'grants-follow';

/** How this platform's people type a command. */
type Spell = (command: string) => string;

/** All that people read in chat, in one language. */
export interface Views {
  /** As a BCP 47 tag, for whoever formats a time beside these words. */
  language: Language;
  say: Words['say'];
  /**
   * The card as it stands: open, with its votes, or ended, with its outcome. The files are the same in every state,
   * and must reach the chat before the open card does.
   */
  card(approval: Approval, options: CardOptions): { message: Message; files: Attachment[] };
  /** The same for a question or a notice. */
  question(record: QuestionRecord, options: CardOptions): { message: Message; files: Attachment[] };
  answerPrompt(id: string): TextPrompt;
  /** Stands in place of a card whose call has been edited since. */
  outdated(): Message;
  editPrompt(id: string, argument: string, value: string): TextPrompt;
  /** Requests with `Approve all` and `Deny all`. Undefined unless one message shows each of them whole. */
  review(listed: Listed[], options: ReviewOptions): Message | undefined;
  endedReview(listed: Listed[], options: ReviewOptions): Message;
  /** Alerts the approvers who have not voted. */
  reminder(approval: Approval, mention: Mention[], format: Format): Message;
  /** Our own words only, 200 characters at most. */
  notice(notice: Notice, spell: Spell): string;
  notePrompt(id: string): TextPrompt;
  /** How many open cards were posted again, of how many, and this person's own requests that wait elsewhere. */
  pending(shown: number, total: number, elsewhere?: Elsewhere[]): Message;
  /** Tells a chat that its request is asked elsewhere, or how it has ended. */
  waiting(request: Elsewhere, format: Format): Message;
  awayUntil(at: number, back: string): Message;
  /** Settled approvals, newest first: as many as fit. */
  history(approvals: Approval[], format: Format): Message;
  /** One page of numbered grants, from `start` on, with a `Revoke` button each. */
  grants(grants: Grant[], start: number, format: Format): Message;
  /** The live coding sessions. */
  sessions(sessions: LiveSession[], format: Format): Message;
  whoami(who: Identity, chat: string | undefined): Message;
  /** For `help`, and for Telegram's `start`. It shows a stranger their id too. */
  help(who: Identity, options: { direct: boolean; owner: boolean; spell: Spell }): Message;
  consoleLink(url: string): Message;
  menu(): MenuEntry[];
}
