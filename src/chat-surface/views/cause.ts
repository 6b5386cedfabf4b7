// Why a call asked, and which part of it did.

import type { Cause } from '../../base/types.ts';
import type { Approval } from '../../core/model/approval.ts';
import type { Block, Span } from '../message.ts';
import type { Pen } from './pen.ts';
import { glimpse } from './reveal.ts';
import { line, literal, spansOf } from './spans.ts';

const LONGEST_PART = 100;
const LONGEST_DETAIL = 48;
/** With less room than this for each text, the call itself needs it all. */
const LEAST_ROOM = 16;

/** The part that asked, where the line has more than that. */
export function askingPartOf({ facts: { command }, cause }: Approval): string | undefined {
  const part = cause?.text.trim();
  return command !== undefined && part && part !== command.trim() && command.length > 50 ? part : undefined;
}

/** A pointer only: the text itself is shown in full below, so cutting it here needs no file. */
const pointer = (text: string, most: number, pen: Pen): Span[] => [
  literal(glimpse(text, Math.min(most, pen.limit)).trim() || '␣'),
];

export function askingPartLine(approval: Approval, pen: Pen): Block[] {
  const part = askingPartOf(approval);
  return part && pen.limit >= LEAST_ROOM
    ? [line('👉 ', pen.words.around('why.part', { part: pointer(part, LONGEST_PART, pen) }))]
    : [];
}

function reasonOf({ does, why, detail }: Cause, pen: Pen): Span[] {
  const { around, say } = pen.words;
  const effect = say(`why.${does}`);
  if (why === 'option' || why === 'variable' || why === 'task') {
    return detail ? around(`why.${why}`, { effect, detail: pointer(detail, LONGEST_DETAIL, pen) }) : spansOf(effect);
  }
  const said = why === undefined || (why === 'outside' && does !== 'system') ? effect : say(`why.${why}`);
  return spansOf(said, !!detail && spansOf(' (', pointer(detail, LONGEST_DETAIL, pen), ')'));
}

/** Nothing for a plain edit or tool, where the first line and the rule's name say as much. */
export function whyOf({ cause, rule, facts }: Approval, pen: Pen): Span[] {
  if (!cause || pen.limit < LEAST_ROOM) return [];
  const isPlain = facts.command === undefined && (cause.does === 'edit' || cause.does === 'unknown');
  const onlyByRule = cause.does === 'unknown' && rule !== undefined;
  // Where there are no rules everything asks, and reading is not the reason.
  const forWantOfRules = cause.does === 'read' && rule === undefined;
  return !cause.why && (isPlain || onlyByRule || forWantOfRules)
    ? []
    : pen.words.around('why.line', { reason: reasonOf(cause, pen) });
}
