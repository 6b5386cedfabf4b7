import { keyOf } from '../../base/canonical.ts';
import { isLarge, offThread } from '../../base/large.ts';
import type { Attachment, Block, Message } from '../../chat-surface/message.ts';
import { measuredFileOf } from '../../chat-surface/views/diff.ts';
import { entriesOf, fileName } from '../../chat-surface/views/files.ts';
import { createViews } from '../../chat-surface/views/index.ts';
import type { Language } from '../../chat-surface/views/languages.ts';
import { glimpse, onOneLine, reveal } from '../../chat-surface/views/reveal.ts';
import type { Views } from '../../chat-surface/views/types.ts';
import { type Words, wordsIn } from '../../chat-surface/views/words.ts';
import type { Engine } from '../../core/engine.ts';
import { type Approval, type Grant, toApproval } from '../../core/model/approval.ts';
import type { ApprovalRecord } from '../../core/model/format.ts';
import { isQuestion, onlyTells, type QuestionRecord } from '../../core/model/question.ts';
import { isPending } from '../../core/model/record.ts';
import type { Seat } from '../../core/model/seats.ts';
import type { LiveSession } from '../../core/model/session.ts';
import { sanitizeForCard } from '../../text/sanitize.ts';
import type { Card, Entry, Section } from './protocol.ts';

/** A page has room for any message, and draws text as it is. */
export const ON_A_PAGE = {
  format: { fits: () => true, alters: () => false },
  platform: 'console',
  dataOf: String,
  mention: [],
  ping: false,
};
const LONGEST_LABEL = 60;

export interface Drawing {
  engine: Engine;
  views: Views;
  words: Words;
  seat: Seat;
}

export function isQueued(record: ApprovalRecord): boolean {
  return isPending(record) && record.status.pushedAt === undefined;
}

function mayAnswer({ engine, seat }: Drawing, record: ApprovalRecord): boolean {
  return isPending(record) && !isQueued(record) && engine.eligibility.isAudience(record, seat);
}

/** Drawing a card costs as much as its facts are long. This costs next to nothing, and tells whether it is needed. */
export function stampOf(drawing: Drawing, record: ApprovalRecord): string {
  const { id, status, presentation } = record;
  return keyOf(JSON.stringify([id, status, presentation, drawing.views.language, mayAnswer(drawing, record)]));
}

export async function cardOf(drawing: Drawing, record: ApprovalRecord): Promise<Card> {
  const common = { id: record.id, stamp: stampOf(drawing, record), open: isPending(record), queued: isQueued(record) };
  return { ...common, ...(isQuestion(record) ? questionCard(drawing, record) : await approvalCard(drawing, record)) };
}

type Drawn = Omit<Card, 'id' | 'stamp' | 'open'>;

function draw(
  approval: Approval,
  { views, words }: Pick<Drawing, 'views' | 'words'>,
): { message: Message } & Pick<Card, 'files'> {
  const { message, files } = views.card(approval, ON_A_PAGE);
  const inSections = (file: Attachment): Card['files'][number] =>
    file.name === fileName(approval, 'txt') ? { name: file.name, sections: sectionsOf(approval, words) } : asIs(file);
  return { message, files: files.map(inSections) };
}

/** @offThread */
export function drawIn({ approval, language }: { approval: Approval; language: Language }): ReturnType<typeof draw> {
  return draw(approval, { views: createViews(language), words: wordsIn(language) });
}

async function approvalCard(drawing: Drawing, record: ApprovalRecord): Promise<Drawn> {
  const { engine, views, seat } = drawing;
  const approval = toApproval(record);
  const { message, files } = isLarge(approval)
    ? await offThread(import.meta.url, drawIn, { approval, language: views.language })
    : draw(approval, drawing);
  const isTheirs = mayAnswer(drawing, record);
  const { policy } = engine;
  const { votes, quorum } = approval;
  // A reload may have made the votes enough, and then a second tap is what closes the card.
  const voted = votes.length < quorum && votes.some(({ who }) => policy.personOf(who) === policy.personOf(seat.who));
  const editable = Object.entries(approval.editable ?? {}).map(([argument, value]) => ({
    argument,
    value: sanitizeForCard(value) === value ? value : undefined,
  }));
  return {
    tone: message.tone,
    blocks: message.blocks,
    buttons: message.buttons.flat().filter(({ data }) => isTheirs && (!voted || data.startsWith('deny'))),
    contentHash: approval.contentHash,
    files,
    voted,
    batched: isPending(record) && (isQueued(record) || Boolean(approval.behind)),
    editable: isTheirs ? editable : undefined,
  };
}

function questionCard(drawing: Drawing, record: QuestionRecord): Drawn {
  const { message, files } = drawing.views.question(record, ON_A_PAGE);
  const { options, multiple = false, kind } = record.ask.question;
  const question = {
    options: options.map(({ label }) => glimpse(label, LONGEST_LABEL)),
    multiple,
    onlyTells: onlyTells(record),
    isNotice: kind === 'notice',
  };
  return {
    tone: message.tone,
    blocks: message.blocks,
    buttons: [],
    contentHash: record.ask.contentHash,
    files: files.map(asIs),
    question: mayAnswer(drawing, record) ? question : undefined,
  };
}

function asIs({ name, content }: Attachment): Card['files'][number] {
  return { name, sections: [{ text: content }] };
}

/** What the chat's file holds, in pieces, so that the page can colour and number a diff. */
function sectionsOf(approval: Approval, words: Words): Section[] {
  const patch = measuredFileOf(approval)?.patch === undefined ? 'excerpt' : 'file';
  return entriesOf(approval, words).map(({ label, name, text, string }) => ({
    title: [words.say(label), name && onOneLine(reveal(name)), string && words.say('text.string')]
      .filter(Boolean)
      .join(' '),
    text: reveal(text),
    diff: label === 'label.patch' ? patch : text.startsWith('*** Begin Patch') ? 'excerpt' : undefined,
  }));
}

/** The entry of a list of one, without what introduces the list. */
function entryOf(id: string, blocks: Block[]): Entry {
  return { id, blocks: blocks.slice(blocks.findIndex((block) => block.kind === 'line')) };
}

export function historyEntry({ views }: Drawing, record: ApprovalRecord): Entry {
  return entryOf(record.id, views.history([toApproval(record)], ON_A_PAGE.format).blocks);
}

export function sessionEntry({ views }: Drawing, session: LiveSession): Entry {
  return entryOf(keyOf(session.agent, session.id), views.sessions([session], ON_A_PAGE.format).blocks);
}

export function grantEntry({ views }: Drawing, grant: Grant): Entry {
  // In chat a number ties each grant to its button. Here the button stands beside it.
  const blocks = views
    .grants([grant], 0, ON_A_PAGE.format)
    .blocks.map((block) =>
      block.kind === 'line'
        ? { ...block, spans: block.spans.filter((span) => span.kind !== 'text' || span.text !== '(1)') }
        : block,
    );
  return entryOf(grant.id, blocks);
}
