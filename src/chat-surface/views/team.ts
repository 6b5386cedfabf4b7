// Who asked, what their chat is told meanwhile, and the budget that made a call ask.

import { formatChat } from '../../base/identity.ts';
import type { Approval } from '../../core/model/approval.ts';
import type { Format } from '../adapter.ts';
import type { Block, Message, Span } from '../message.ts';
import { drawToFit, type Pen } from './pen.ts';
import { heading, joined, line, small } from './spans.ts';
import { expiryOf, personOf, spanOf, stateOf } from './status.ts';
import type { Words } from './words.ts';

const MOST_ASKERS = 3;
const MOST_LISTED = 10;

/** A request that is asked somewhere else. */
export interface Elsewhere {
  approval: Approval;
  ownerOnly: boolean;
}

function askersOf({ requester }: Approval, pen: Pen): Span[] {
  const people = requester?.people ?? [];
  const most = pen.limit < 60 ? 1 : MOST_ASKERS;
  const rest = people.length - most;
  const shown = people.slice(0, most).map(({ who, name }) => personOf(who, name, pen));
  return joined(', ', [...shown, rest > 0 && pen.words.say('text.more', { count: rest })]);
}

export function askedByLine(approval: Approval, pen: Pen): Block[] {
  const { requester } = approval;
  if (!requester) return [];
  const who = askersOf(approval, pen);
  const chat = requester.chatName ?? (requester.chat && formatChat(requester.chat));
  const { around } = pen.words;
  return [line(chat ? around('asked.in', { who, chat: pen.inline(chat) }) : around('asked.by', { who }))];
}

export function budgetLines({ usedUp = [] }: Approval, pen: Pen): Block[] {
  const { around } = pen.words;
  return usedUp.slice(0, 1).map(({ max, sum, perMs }) => {
    const per = spanOf(perMs, pen.words, 'period');
    return line(
      '💰 ',
      sum ? around('budget.sum', { max, sum: pen.inline(sum), per }) : around('budget.calls', { max, per }),
    );
  });
}

function waitingFor({ ownerOnly }: Elsewhere, { say }: Words): string {
  return say(ownerOnly ? 'waiting.owner' : 'waiting.approver');
}

/** It holds nothing of the call, and never says who answered. */
export function waitingMessage(request: Elsewhere, format: Format, words: Words): Message {
  const { approval } = request;
  const { state, requester } = approval;
  const summary = state === 'pending' ? waitingFor(request, words) : words.say(`state.${state}`);
  const draw = (pen: Pen): Message => ({
    summary,
    tone: 'neutral',
    blocks: [
      heading(state === 'pending' ? `⏳ ${summary}` : stateOf(state, words)),
      ...(requester ? [small(words.around('waiting.whose', { who: askersOf(approval, pen) }))] : []),
    ],
    buttons: [],
  });
  return drawToFit(words, draw, (message) => format.fits(message));
}

/** For `pending`. */
export function waitingList(requests: Elsewhere[], words: Words): Block[] {
  const entryOf = (request: Elsewhere): Block =>
    small('⏳ ', joined(' · ', [waitingFor(request, words), expiryOf(request.approval, words)]));
  return [line(words.say('waiting.yours', { count: requests.length })), ...requests.slice(0, MOST_LISTED).map(entryOf)];
}
