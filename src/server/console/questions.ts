import { sessionsOf } from '../../chat-surface/views/context.ts';
import { reveal } from '../../chat-surface/views/reveal.ts';
import { toApproval } from '../../core/model/approval.ts';
import { isQuestion, onlyTells, type QuestionRecord } from '../../core/model/question.ts';
import { EVERYWHERE } from '../../core/model/seats.ts';
import { PAGE_ITEMS } from './history.ts';
import type { Drawing } from './items.ts';

/** A question or a notice for the page. Its foreign text is whole and sanitised. */
function questionItem({ engine, seat }: Drawing, record: QuestionRecord): object {
  const { agent, createdAt, question } = record.ask;
  return {
    id: record.id,
    kind: question.kind,
    agent: reveal(agent),
    sessions: sessionsOf(toApproval(record)).map(reveal),
    text: reveal(question.text),
    options: question.options.map(({ label, description }) => ({
      label: reveal(label),
      description: description && reveal(description),
    })),
    multiple: question.multiple === true,
    takesAnswer: !onlyTells(record),
    mayAnswer: engine.isAudience(record, seat),
    createdAt,
    expiresAt: record.status.expiresAt,
  };
}

/** The newest open questions and notices. */
export async function openQuestions(drawing: Drawing, before = Infinity): Promise<{ items: object[]; next?: number }> {
  const records: QuestionRecord[] = [];
  for await (const record of drawing.engine.cards.at(EVERYWHERE, 'open')) {
    if (isQuestion(record) && record.seq < before && records.push(record) > PAGE_ITEMS) break;
  }
  const page = records.slice(0, PAGE_ITEMS);
  const items = page.map((record) => questionItem(drawing, record));
  return { items, next: records.length > page.length ? page.at(-1)?.seq : undefined };
}
