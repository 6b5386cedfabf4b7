// What the console's page and the daemon say to each other. Both are compiled against it.
// All foreign text in an answer is sanitised, and the page draws it only as text.

import type { CallOutcome, Decision, State } from '../../base/types.ts';
import type { Block, Button, Message, Span } from '../../chat-surface/message.ts';
import type { Language } from '../../chat-surface/views/languages.ts';
import type { AnswerResult, Shown } from '../../core/model/answer.ts';

export interface Status {
  /** How far the audit has come. `watch` waits until it has gone further. */
  seen: number;
  now: number;
  you: string;
  paused: boolean;
  waiting: number;
  language: Language;
  bots: { platform: string; name?: string; connected: boolean; standby?: boolean; problem?: string }[];
}

/** An open request, in a list. */
export interface Row {
  id: string;
  title: Span[];
  gist?: string;
  agent: string;
  project?: string;
  /** Absent while it is queued. */
  expiresAt?: number;
}

/** One text of a request, uncut. */
export interface Section {
  title?: string;
  text: string;
  /** `file`: the hunks' line numbers are those of the file. */
  diff?: 'file' | 'excerpt';
}

/** The chat's own card of a request or a question, in whatever state it is. */
export interface Card {
  id: string;
  /** Changes whenever the rest does. */
  stamp: string;
  open: boolean;
  tone: Message['tone'];
  blocks: Block[];
  /** Only those with which the visitor's answer would count. */
  buttons: Button[];
  contentHash: string;
  /** What the blocks had to cut, or cannot show exactly. */
  files: { name: string; sections: Section[] }[];
  /** It waits for its turn, so only `answer-all` can answer it. */
  queued?: boolean;
  voted?: boolean;
  /** Others wait in its queue. `review` lists them. */
  batched?: boolean;
  /** What the visitor may edit. A value that sanitising would change is left out, and is typed afresh. */
  editable?: { argument: string; value?: string }[];
  /** Present if it is an open question or notice that is put to the visitor. */
  question?: { options: string[]; multiple: boolean; onlyTells: boolean; isNotice: boolean };
}

export interface Review {
  parts: Pick<Card, 'blocks' | 'files'>[];
  /** What `answer-all` takes. Present only if the parts show each of several requests whole. */
  listed?: Shown[];
}

/** A line or two of a list, in the chat's own words. */
export interface Entry {
  id: string;
  blocks: Block[];
}

/** What a filter can be set to. */
export interface Option {
  value: string;
  label: string;
}

export interface OpenFilter {
  text?: string;
  agent?: string;
  project?: string;
  limit?: number;
}

export interface OpenList {
  rows: Row[];
  more: boolean;
  agents: Option[];
  projects: Option[];
}

export interface HistoryFilter {
  text?: string;
  person?: string;
  agent?: string;
  outcome?: Exclude<State, 'pending'> | CallOutcome;
  since?: number;
  until?: number;
  /** Also the calls that got no card. */
  all?: boolean;
  /** An earlier page's `next`. */
  cursor?: number;
}

/** The calls that settled in a day or in all days, by what decided them. */
interface Period extends Record<'start' | 'calls' | 'cards' | 'rule' | 'grant' | 'people' | 'other', number> {
  cardsPer100?: number;
  medianWaitMs?: number;
  slowWaitMs?: number;
}

export interface InsightsPage {
  days: Period[];
  total: Period;
  /** `yaml` has the rules that would quiet it, if any safely can. */
  alwaysApproved: { what: string; cards: number; yaml?: string }[];
  budgets: { rule: string; sum?: string; used: number; max: number; perMs: number }[];
  indexing: boolean;
}

type Nothing = Record<string, never>;

/** Each call's input and its answer. */
export interface Api {
  status: [Nothing, Status];
  /** Like `status`, but it waits for a change, and makes the visitor present. */
  watch: [{ page: string; seen: number }, Status];
  leave: [{ page: string }, Nothing];
  open: [OpenFilter, OpenList];
  /** No card comes back if its stamp is still `known`. */
  card: [{ id: string; known?: string }, { card?: Card }];
  answer: [Shown & { decision: Decision; note?: string }, AnswerResult & { waits: boolean }];
  edit: [Shown & { argument: string; value: string }, AnswerResult];
  review: [{ id: string }, Review];
  'answer-all': [{ listed: Shown[]; decision: 'approve' | 'deny' }, { results: AnswerResult[]; waits: boolean }];
  /** `choices` are indexes of the options. */
  'answer-question': [{ id: string; choices?: number[]; text?: string }, AnswerResult];
  /** The page has shown a notice that takes no reply. */
  'notice-seen': [{ id: string }, Nothing];
  history: [HistoryFilter, { items: Entry[]; next?: number; indexing: boolean }];
  'history-filters': [Nothing, { people: Option[]; agents: Option[] }];
  /** `midnight` is when today began for the reader. */
  insights: [{ days: number; midnight: number }, InsightsPage];
  grants: [{ limit?: number }, { items: Entry[]; more: boolean }];
  revoke: [{ ids: string[] }, { revoked: number }];
  sessions: [Nothing, { items: Entry[] }];
  pause: [{ paused: boolean }, Nothing];
  'sign-out': [{ everywhere?: boolean }, Nothing];
}

export type Input<Name extends keyof Api> = Api[Name][0];
export type Output<Name extends keyof Api> = Api[Name][1];
