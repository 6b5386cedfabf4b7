import { toApproval } from '../../core/model/approval.ts';
import type { LiveSession } from '../../core/model/session.ts';
import type { Format } from '../adapter.ts';
import type { Block, Message } from '../message.ts';
import { gistOf } from './action.ts';
import { plainMessage, sentence } from './lists.ts';
import { drawToFit, type Pen } from './pen.ts';
import { clock, heading, joined, line, type Part, small } from './spans.ts';
import type { Words } from './words.ts';

const MOST_LISTED = 12;
const LONGEST_TEXT = 100;
const ICONS = { working: '⚙️', waiting: '⏳', stuck: '⌨️', idle: '💤' };

/** The answer to `status`. */
export function sessionListOf(sessions: LiveSession[], format: Format, words: Words): Message {
  if (sessions.length === 0) return sentence(words.say('sessions.none'));
  const title = words.say('sessions.title');
  const draw = (pen: Pen): Message => {
    const shown = sessions.slice(0, Math.min(MOST_LISTED, Math.ceil(pen.limit / 4)));
    const rest = sessions.length - shown.length;
    const more = rest > 0 ? [small(words.say('text.more', { count: rest }))] : [];
    return plainMessage(title, [heading(title), ...shown.flatMap((session) => entryOf(session, pen)), ...more]);
  };
  return drawToFit(words, draw, (message) => format.fits(message), LONGEST_TEXT);
}

function entryOf(session: LiveSession, pen: Pen): Block[] {
  const { id, title, state, since, project } = session;
  return [
    line(`${ICONS[state]} `, pen.inline(title ?? id), ': ', stateOf(session, pen)),
    small(
      joined(' · ', [project && pen.inline(project), pen.words.around('sessions.since', { time: [clock(since)] })]),
    ),
  ];
}

function stateOf({ state, waitsFor }: LiveSession, pen: Pen): Part {
  const { around, say } = pen.words;
  if (!waitsFor) return state !== 'waiting' && say(`sessions.${state}`);
  const { question } = waitsFor.ask;
  if (!question) return around('sessions.approval', { what: pen.inline(gistOf(toApproval(waitsFor))) });
  if (question.kind === 'notice') return say('sessions.notice');
  return around('sessions.question', { what: pen.inline(question.text) });
}
