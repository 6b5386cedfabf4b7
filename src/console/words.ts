import type { Language } from '../chat-surface/views/languages.ts';
import { type Words, wordsIn } from '../chat-surface/views/words.ts';
import type { Refused } from '../core/model/answer.ts';

const root = document.documentElement;
let words = wordsIn(root.lang as Language);

export const say: Words['say'] = (key, values) => words.say(key, values);
export const around: Words['around'] = (key, values) => words.around(key, values);
export const language = (): string => root.lang;

/** The daemon serves the page in its language, which a reload of its settings may change. */
export function speak(next: Language): void {
  if (next === root.lang) return;
  root.lang = next;
  words = wordsIn(next);
}

export function whyRefused({ refusal, state, atTerminal }: Refused): string {
  if (atTerminal) return say('notice.already-at-terminal');
  if (refusal === 'hash-mismatch') return say('page.edited-since');
  if (refusal !== 'approval-settled' && refusal !== 'not-found') return say(`notice.${refusal}`);
  return say(state && state !== 'pending' ? `notice.already-${state}` : 'page.not-found');
}
