import { formatIdentity, sameIdentity } from '../../base/identity.ts';
import { UNITS_MS } from '../../base/time-units.ts';
import type { CallOutcome, Identity, Settlement } from '../../base/types.ts';
import type { Approval } from '../../core/model/approval.ts';
import type { Block, Span } from '../message.ts';
import { gistOf } from './action.ts';
import { baseName } from './base-name.ts';
import { askingPartOf } from './cause.ts';
import { driftOf } from './consequences.ts';
import { DEFAULT_AGENT, quoted } from './context.ts';
import { headlineOf } from './headline.ts';
import type { Pen } from './pen.ts';
import { glimpse } from './reveal.ts';
import { joined, line, type Part, small, spansOf, utc } from './spans.ts';
import type { Mention } from './types.ts';
import type { Words } from './words.ts';

const LONGEST_NAME = 130;
const LONGEST_ID = 48;
const STATE_ICONS = { approved: '✅', denied: '🚫', expired: '⌛', cancelled: '↩️' };
const OUTCOME_ICONS: Partial<Record<CallOutcome, string>> = { failed: '⚠️', 'never-ran': '⚠️', unknown: '❓' };

export function stateOf(state: Settlement['state'], { say }: Words): string {
  return `${STATE_ICONS[state]} ${say(`state.${state}`)}`;
}

/** How it ended, and how its call did. Undefined while it is open. */
export function resultOf({ state, outcome, atTerminal }: Approval, { say }: Words): string | undefined {
  if (state === 'pending') return undefined;
  return `${say(`state.${atTerminal ? 'at-terminal' : state}`)}${outcome ? ` · ${say(`outcome.${outcome}`)}` : ''}`;
}

/** The first line of an ended card, and of its entry in the history. */
export function titleOf(approval: Approval, words: Words): string {
  const { state, outcome, atTerminal } = approval;
  if (state === 'pending') return `🔐 ${words.say('reminder.title')}`;
  const icon = atTerminal ? '⌨️' : ((outcome && OUTCOME_ICONS[outcome]) ?? STATE_ICONS[state]);
  return `${icon} ${resultOf(approval, words)}`;
}

/** The notification line: what the call does, in which project, and the part of it that asked. */
export function summaryOf(approval: Approval, words: Words): string {
  const { project, agent, tool } = approval;
  const state = approval.atTerminal ? 'at-terminal' : approval.state;
  const gist = askingPartOf(approval) ?? gistOf(approval);
  const what = glimpse(gist, 80);
  if (state !== 'pending') return words.say('summary.ended', { state: words.say(`state.${state}`), what });
  const details = [project && glimpse(baseName(project), 24), gist !== tool && what].filter(Boolean).join(': ');
  const asker = agent !== DEFAULT_AGENT && words.say('summary.agent', { agent: glimpse(agent, 24) });
  const headline = headlineOf(approval, words).map((span) => ('text' in span ? span.text : ''));
  return [headline.join(''), details, asker].filter(Boolean).join(' ');
}

/** A name is anybody's to choose, so the id always stands beside it. */
export function personOf(who: Identity, name: string | undefined, pen: Pen): Span[] {
  const id = pen.unsqueezed().inline(formatIdentity(who), LONGEST_ID);
  return name && pen.limit >= 8 ? spansOf(pen.inline(name, LONGEST_NAME), ' (', id, ')') : id;
}

/** As many as there is room for, and a count of the rest. */
function several<T>(items: T[], pen: Pen, draw: (item: T) => Part, separator: string): Span[] {
  const shown = items.slice(0, Math.ceil(pen.limit / 2));
  const rest = items.length - shown.length;
  return joined(separator, [...shown.map(draw), rest > 0 && pen.words.say('text.more', { count: rest })]);
}

export function mentionsOf(people: Mention[], pen: Pen): Block[] {
  if (people.length === 0) return [];
  const { say } = pen.words;
  const labelOf = (person: Mention): string => {
    if (person.name) return glimpse(person.name, 24);
    return people.length > 1 ? `${say('open.approver')} ${people.indexOf(person) + 1}` : say('open.approver');
  };
  const mentions = several(
    people,
    pen,
    (person) => ({ kind: 'mention', userId: person.userId, label: labelOf(person) }),
    ', ',
  );
  return [line(`👤 ${say('open.approvers')} `, mentions)];
}

function approversOf({ votes }: Approval, pen: Pen): Span[] {
  const approving = votes.filter((vote) => vote.decision !== 'deny');
  return several(approving, pen, (vote) => personOf(vote.who, vote.name, pen), ', ');
}

/** The largest unit that says the length closely enough, never rounding up by much. */
export function spanOf(lengthMs: number, { say }: Words, as: 'limit' | 'period'): string {
  for (const [unit, unitMs] of UNITS_MS) {
    const count = Math.floor(lengthMs / unitMs + 0.02);
    if (count * unitMs >= lengthMs * 0.9) return say(`${as}.${unit}`, { count });
  }
  return say(`${as}.second`, { count: Math.max(1, Math.round(lengthMs / 1000)) });
}

export function expiryOf({ expiresAt: at, createdAt }: Approval, { around, say }: Words): Span[] {
  if (at === undefined) return [];
  const fallback = say('open.at', { time: utc(at, createdAt) });
  return around('open.expires', { time: [{ kind: 'time', at, style: 'relative', fallback }] });
}

/** The votes so far and the time left. Not every client counts down, so the length of the whole wait stands beside it. */
export function progressOf(approval: Approval, pen: Pen): Block[] {
  const { say } = pen.words;
  const { pushedAt, expiresAt: at, quorum, votes, escalated } = approval;
  const blocks: Block[] = [];
  if (quorum > 1) {
    const count = say('open.votes', { count: votes.length, quorum });
    blocks.push(line('🗳️ ', joined(': ', [count, approversOf(approval, pen)])));
  }
  if (at !== undefined) {
    const limit = pushedAt !== undefined && spanOf(at - pushedAt, pen.words, 'limit');
    blocks.push(
      small('⏳ ', joined(' · ', [expiryOf(approval, pen.words), limit, !!escalated && say('open.escalated')])),
    );
  }
  return blocks;
}

/** Who ended it, or what did. */
export function causeOf(approval: Approval, { by, source, state }: Settlement, pen: Pen): Span[] {
  const { around, say } = pen.words;
  if (approval.atTerminal) {
    return by ? around('keyboard.too-late', { who: personOf(by, undefined, pen) }) : spansOf(say('source.terminal'));
  }
  if (source !== 'answer') return joined(' ', [say(`source.${source}`), by && personOf(by, undefined, pen)]);
  const name = approval.votes.findLast((vote) => by && sameIdentity(vote.who, by))?.name;
  const together = state === 'approved' && approval.votes.length > 1;
  const who = together ? approversOf(approval, pen) : by && personOf(by, name, pen);
  return who ? around('state.by', { state: say(`state.${state}`), who }) : spansOf(say(`state.${state}`));
}

export function endingOf(approval: Approval, coverage: Span[] | undefined, pen: Pen): Block[] {
  const { settlement, votes } = approval;
  const decision = votes.at(-1)?.decision;
  const blocks = settlement ? [line(causeOf(approval, settlement, pen))] : [];
  if (approval.mayHaveLost) blocks.push(line('⌨️ ', pen.words.say('keyboard.may-be-first')));
  if (coverage && !approval.atTerminal && (decision === 'allow-hour' || decision === 'allow-always')) {
    blocks.push(small('🔓 ', pen.words.around(`granted.${decision}`, { what: coverage })));
  }
  return [...blocks, ...driftOf(approval, pen), ...quoted(pen, 'label.note', approval.note)];
}
