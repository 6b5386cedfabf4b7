import type { Catalogue } from './en.ts';
import { card } from './zh/card.ts';
import { chat } from './zh/chat.ts';
import { edits } from './zh/edits.ts';
import { grants } from './zh/grants.ts';
import { page } from './zh/page.ts';
import { preview } from './zh/preview.ts';
import { questions } from './zh/questions.ts';
import { sessions } from './zh/sessions.ts';
import { status } from './zh/status.ts';
import { team } from './zh/team.ts';
import { terminal } from './zh/terminal.ts';

export const zh: Catalogue = {
  ...card,
  ...chat,
  ...edits,
  ...grants,
  ...page,
  ...questions,
  ...preview,
  ...sessions,
  ...status,
  ...team,
  ...terminal,
};
