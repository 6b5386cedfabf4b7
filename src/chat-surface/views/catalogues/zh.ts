import type { Catalogue } from './en.ts';
import { card } from './zh/card.ts';
import { chat } from './zh/chat.ts';
import { grants } from './zh/grants.ts';
import { questions } from './zh/questions.ts';
import { status } from './zh/status.ts';

export const zh: Catalogue = {
  ...card,
  ...chat,
  ...grants,
  ...questions,
  ...status,
};
