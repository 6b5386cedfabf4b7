import { stringify } from 'csv-stringify/sync';
import { clipForCard } from '../../text/sanitize.ts';
import type { DetailedEntry } from './details.ts';

const COLUMNS = [
  'tenant',
  'agent',
  'tool',
  'kind',
  'rule',
  'state',
  'source',
  'decision',
  'outcome',
  'actor',
  'requester',
  'subject',
  'surface',
  'registrant',
  'grantId',
  'digest',
  'checkpoint',
];
const DETAILS = ['command', 'facts', 'question', 'answer', 'reason', 'note', 'voters'];

/** A spreadsheet's cell holds 32,767 characters, and what is left over would start a row of its own. */
const CELL_CHARS = 32_000;
/** An escaped character takes up to ten. */
const CLIPPED_CHARS = 3000;
/** Whatever else a cell starts with may make it a formula, a number, a date or a truth value. */
const STAYS_TEXT = /^(?!(true|false|(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*[\d\s.,/-]+)$)([\p{L}{]|$)/iu;
/** Where lists are written with semicolons, a spreadsheet starts a cell at each and at each line, quoted or not. */
const INNER_FORMULA = /[;\n](?=(?:[^\S\n]|")*[=+@-])/g;

function cell(value: unknown): string {
  if (value === undefined) return '';
  const text = Array.isArray(value) ? value.join() : typeof value === 'string' ? value : JSON.stringify(value);
  const whole = clipForCard(text, CELL_CHARS);
  const fits = whole.omitted === 0 && whole.head.length <= CELL_CHARS;
  const { head, omitted, tail } = fits ? whole : clipForCard(text, CLIPPED_CHARS);
  const shown = (omitted > 0 ? `${head}… ${omitted} more …${tail}` : head).replace(INNER_FORMULA, "$&'");
  return STAYS_TEXT.test(shown) ? shown : `'${shown}`;
}

export function csvFormat(hasDetails: boolean): { header: string; lineOf(entry: DetailedEntry): string } {
  const columns = hasDetails ? [...COLUMNS, ...DETAILS] : COLUMNS;
  const line = (cells: unknown[]): string => stringify([cells], { escape_formulas: true, quoted_match: /[;\t\n]/ });
  return {
    header: line(['seq', 'at', 'event', 'approvalId', ...columns]),
    lineOf(entry) {
      const { seq, at, event, approvalId, facts } = entry;
      const values: Record<string, unknown> = { ...entry, command: facts?.command };
      return line([seq, new Date(at).toJSON(), event, approvalId, ...columns.map((name) => cell(values[name]))]);
    },
  };
}
