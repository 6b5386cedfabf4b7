// The wording and layout of cards and replies, as messages that each adapter renders in its platform's format.

import { formatIdentity } from '../../base/identity.ts';
import type { Identity } from '../../base/types.ts';
import type { MenuEntry } from '../adapter.ts';
import type { Block } from '../message.ts';
import { endedReview, openReview } from './batch.ts';
import { cardOf } from './card.ts';
import { editPrompt, outdatedCard } from './edits.ts';
import { grantPage } from './grant-list.ts';
import type { Language } from './languages.ts';
import { historyOf, plainMessage, reminderOf, sentence } from './lists.ts';
import { Pen } from './pen.ts';
import { questionCardOf } from './question.ts';
import { reveal } from './reveal.ts';
import { sessionListOf } from './sessions.ts';
import { clock, heading, line, small, utc } from './spans.ts';
import { waitingList, waitingMessage } from './team.ts';
import type { Views } from './types.ts';
import { wordsIn } from './words.ts';

const ANYWHERE = ['pending', 'history', 'away', 'back', 'whoami', 'help'] as const;
const DIRECT_ONLY = ['status', 'grants', 'pause', 'resume', 'pair', 'console'] as const;

/** All that people read in chat, in one language. */
export function createViews(language: Language): Views {
  const words = wordsIn(language);
  const { around, say } = words;
  const idLine = (key: 'whoami.you' | 'whoami.chat', id: string): Block =>
    line(around(key, { id: new Pen(words, Infinity).inline(id) }));
  const youAre = (who: Identity): Block => idLine('whoami.you', formatIdentity(who));
  const menu = (): MenuEntry[] =>
    [...ANYWHERE, ...DIRECT_ONLY].map((name, index) => ({
      name,
      description: say(`menu.${name}`),
      directOnly: index >= ANYWHERE.length,
      ...(name === 'pair' && { argument: 'code' }),
      ...(name === 'away' && { argument: 'duration' }),
    }));

  return {
    language,
    say,
    card: (approval, options) => cardOf(approval, options, words),
    question: (record, options) => questionCardOf(record, options, words),
    answerPrompt: (id) => ({ id, title: say('question.prompt.title'), label: say('question.prompt.label') }),
    outdated: () => outdatedCard(words),
    editPrompt: (id, argument, value) => editPrompt(id, argument, value, words),
    review: (listed, options) => openReview(listed, options, words),
    endedReview: (listed, options) => endedReview(listed, options, words),
    reminder: (approval, mention, format) => reminderOf(approval, mention, format, words),
    history: (approvals, format) => historyOf(approvals, format, words),
    grants: (grants, start, format) => grantPage(grants, start, format, words),
    sessions: (sessions, format) => sessionListOf(sessions, format, words),
    menu,

    notice: (notice, spell) =>
      say(`notice.${notice}`, Object.fromEntries([...ANYWHERE, ...DIRECT_ONLY].map((name) => [name, spell(name)]))),

    notePrompt: (id) => ({ id, title: say('note.title'), label: say('note.label') }),

    pending(shown, total, elsewhere = []) {
      const key = total === Infinity ? 'pending.many' : shown < total ? 'pending.some' : 'pending.all';
      const text = say(total === 0 ? 'notice.nothing-pending' : key, { shown, total });
      if (elsewhere.length === 0) return sentence(text);
      const summary = say('waiting.yours', { count: elsewhere.length });
      return plainMessage(summary, [...(total > 0 ? [line(text)] : []), ...waitingList(elsewhere, words)]);
    },

    waiting: (request, format) => waitingMessage(request, format, words),

    awayUntil: (at, back) =>
      plainMessage(say('away.until', { time: utc(at), back }), [
        line(around('away.until', { time: [clock(at)], back })),
      ]),

    whoami: (who, chat) =>
      plainMessage(say('whoami.you', { id: reveal(formatIdentity(who)) }), [
        youAre(who),
        ...(chat ? [idLine('whoami.chat', chat)] : []),
      ]),

    help(who, { direct, owner, spell }) {
      // In a DM an owner needs every command but `pair`, and anyone else only that one.
      const usable = menu().filter(({ name, directOnly }) => !directOnly || (direct && owner !== (name === 'pair')));
      return plainMessage(say('help.title'), [
        heading(say('help.title')),
        line(say('help.about')),
        ...usable.map(({ name, description }) => line(`${spell(name)} – ${description}`)),
        youAre(who),
        ...(owner ? [] : [small(say('help.stranger'))]),
      ]);
    },

    // A live link would be opened by a preview or a scanner before its owner could use it.
    consoleLink: (url) =>
      plainMessage(say('console.title'), [
        heading(say('console.title')),
        { kind: 'code', text: reveal(url) },
        small(say('console.warning')),
      ]),
  };
}
