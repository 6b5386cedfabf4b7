// How cards are drawn at the daemon's terminal, and how a typed line answers a question.

import { TERMINAL } from '../../base/identity.ts';
import { plainText } from '../../chat-surface/views/plain.ts';
import type { CardOptions, Views } from '../../chat-surface/views/types.ts';
import type { QuestionAnswer, Refused } from '../../core/model/answer.ts';
import type { QuestionRecord } from '../../core/model/question.ts';

const NUMBERS = /^\d+(?:[\s,，、]+\d+)*$/;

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

export function questionPrompt({ say }: Views, { ask: { question } }: QuestionRecord): string {
  if (question.options.length === 0) return say('terminal.answer.free');
  return say(question.multiple ? 'terminal.answer.several' : 'terminal.answer.one');
}

/** The first four have words of their own here: in chat they speak of cards and commands. */
export function refusalText({ say }: Views, { refusal }: Refused): string {
  switch (refusal) {
    case 'not-found':
    case 'approval-settled':
    case 'hash-mismatch':
    case 'not-offered':
      return say(`terminal.${refusal}`);
    default:
      return say(`notice.${refusal}`);
  }
}

/** Where there are options, numbers choose among them. Anything else is the person's own words. */
export function typedAnswer({ id, ask }: QuestionRecord, line: string): QuestionAnswer {
  const text = line.trim();
  if (ask.question.options.length === 0 || !NUMBERS.test(text)) return { id, choices: [], text };
  return { id, choices: text.split(/\D+/).map((number) => Number(number) - 1) };
}
