// How cards are drawn at the daemon's terminal, and how a typed line answers a question.

import { TERMINAL } from '../../base/identity.ts';
import { plainText } from '../../chat-surface/views/plain.ts';
import type { CardOptions, Views } from '../../chat-surface/views/types.ts';
import type { QuestionAnswer } from '../../core/model/answer.ts';
import type { QuestionRecord } from '../../core/model/question.ts';

const NUMBERS = /^\d+(?:[\s,]+\d+)*$/;

/** A terminal has room for any card, and no buttons. */
export const WHOLE_CARD: CardOptions = {
  format: { fits: () => true, alters: () => false },
  platform: TERMINAL.platform,
  dataOf: String,
  mention: [],
  ping: false,
};

export function wholeText({ message, files }: ReturnType<Views['card']>): string {
  const attached = files.map(({ content }) => ({ kind: 'code' as const, text: content }));
  return plainText({ ...message, blocks: [...attached, ...message.blocks] });
}

export function questionText(views: Views, record: QuestionRecord): string {
  return wholeText(views.question(record, WHOLE_CARD));
}

export function questionPrompt({ ask: { question } }: QuestionRecord): string {
  const choose = question.multiple ? 'Numbers, such as 1,3, or' : 'A number, or';
  return `${question.options.length > 0 ? `${choose} your own answer` : 'Your answer'} (Enter for later): `;
}

/** Where there are options, numbers choose among them. Anything else is the person's own words. */
export function typedAnswer({ id, ask }: QuestionRecord, line: string): QuestionAnswer {
  const text = line.trim();
  if (ask.question.options.length === 0 || !NUMBERS.test(text)) return { id, choices: [], text };
  return { id, choices: text.split(/[\s,]+/).map((number) => Number(number) - 1) };
}
