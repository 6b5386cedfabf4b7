import { card } from './en/card.ts';
import { chat } from './en/chat.ts';
import { edits } from './en/edits.ts';
import { grants } from './en/grants.ts';
import { page } from './en/page.ts';
import { preview } from './en/preview.ts';
import { questions } from './en/questions.ts';
import { sessions } from './en/sessions.ts';
import { status } from './en/status.ts';
import { team } from './en/team.ts';
import { terminal } from './en/terminal.ts';

/** ICU messages, one file a topic. An open card uses none of the words of `state.*` and `outcome.*`. */
export const en = {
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

export type Catalogue = typeof en;
