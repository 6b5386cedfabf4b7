// The terminal's answers that take a second line: an edit, and a review of all that wait.

import { plainText } from '../../chat-surface/views/plain.ts';
import type { Views } from '../../chat-surface/views/types.ts';
import type { Attendance } from '../../core/engine.ts';
import type { Approval } from '../../core/model/approval.ts';
import { sanitizeForCard } from '../../text/sanitize.ts';
import { refusalText, WHOLE_CARD } from './terminal-cards.ts';

export interface Dialog {
  /** Printed above the prompt. */
  text?: string;
  prompt: string;
  /** Typed for the person to change. */
  initial?: string;
  /** Resolves to what the person is told. */
  take(line: string): Promise<string>;
}

export function approvalPrompt({ say }: Views, { editable }: Approval): string {
  const edit = editable ? say('terminal.edit', { names: Object.keys(editable).join('|') }) : '';
  return say('terminal.approve', { edit });
}

/** The dialog that this line opens, or why it cannot be opened. Undefined if the line asks for none. */
export async function dialogFor(
  line: string,
  card: Approval,
  attendance: Attendance,
  views: Views,
): Promise<Dialog | string | undefined> {
  const edit = /^\s*(?:e|edit)(?:\s+(\S+))?\s*$/i.exec(line);
  if (edit) return editDialog(card, edit[1], attendance, views);
  return /^\s*(?:r|review)(?:\s+all)?\s*$/i.test(line)
    ? reviewDialog(await attendance.review(card.id), attendance, views)
    : undefined;
}

function editDialog(
  { id, contentHash, editable }: Approval,
  named: string | undefined,
  attendance: Attendance,
  views: Views,
): Dialog | string {
  const { say } = views;
  const all = Object.entries(editable ?? {});
  const chosen = named === undefined && all.length === 1 ? all[0] : all.find(([name]) => name === named);
  if (!chosen) {
    const choices = all.map(([name]) => `"edit ${name}"`).join(say('terminal.or'));
    return editable ? say('terminal.edit-which', { choices }) : say('terminal.edit-nothing');
  }
  const [argument, before] = chosen;
  // One line must hold the text, so one of several lines is typed as a JSON string.
  const asJson = before.includes('\n');
  const initial = asJson ? JSON.stringify(before) : before;
  return {
    text: asJson ? say('terminal.edit-quoted') : undefined,
    prompt: say('terminal.edit-value', { argument }),
    initial: sanitizeForCard(initial) === initial && !initial.includes('\t') ? initial : undefined,
    async take(line) {
      if (line === '') return say('terminal.back');
      const value = asJson ? parseString(line) : line;
      if (value === undefined) return say('terminal.edit-unquoted');
      const result = await attendance.edit({ approvalId: id, contentHash, argument, value });
      return result.ok ? say('terminal.changed') : refusalText(views, result);
    },
  };
}

function parseString(json: string): string | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === 'string' ? value : undefined;
  } catch {
    return undefined;
  }
}

function reviewDialog(batch: Approval[], attendance: Attendance, views: Views): Dialog | string {
  if (batch.length < 2) return views.notice('review-alone', String);
  const message = views.review(
    batch.map((approval) => ({ approval })),
    WHOLE_CARD,
  );
  if (!message) return views.notice('review-too-long', String);
  const listed = batch.map(({ id, contentHash }) => ({ approvalId: id, contentHash }));
  return {
    text: plainText(message),
    prompt: views.say('terminal.review'),
    async take(line) {
      const word = /^\s*(approve|deny)\s+all\s*$/i.exec(line)?.[1]?.toLowerCase();
      if (word !== 'approve' && word !== 'deny') return views.say('terminal.back');
      const results = await attendance.respondAll({ listed, decision: word });
      const refusals = results.flatMap((result, index) =>
        result.ok ? [] : `${index + 1}. ${refusalText(views, result)}`,
      );
      const done = views.say(`terminal.all.${word}`, { count: listed.length - refusals.length, total: listed.length });
      return [done, ...refusals].join('\n');
    },
  };
}
