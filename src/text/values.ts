/** Free-form secrets, which only the words before them give away. */
import { NAME_HINT } from './looks.ts';
import { NamedValues } from './named-values.ts';
import {
  ENCLOSED,
  ENCLOSED_HINT,
  INTRODUCTIONS,
  INTRODUCTIONS_HINT,
  OPTIONS,
  OPTIONS_HINT,
  PLACE_HINT,
} from './places.ts';
import type { Usage } from './usage.ts';
import { eachMatch, type Value, ValueReader } from './value-reader.ts';

/** No value is introduced without one of these, and without one of the words below. */
const SEPARATOR = /[\s=:：是>,]/;
const VALUE_HINT = new RegExp(`${NAME_HINT}|${PLACE_HINT}`, 'i');

export function findValues(text: string, usage: () => Usage): Value[] {
  if (!SEPARATOR.test(text) || !VALUE_HINT.test(text)) return [];
  const reader = new ValueReader(text, usage);
  new NamedValues(reader).find();
  if (INTRODUCTIONS_HINT.test(text)) for (const [pattern, secrecy] of INTRODUCTIONS) reader.after(pattern, secrecy);
  for (const [statements, option, secrecy] of OPTIONS_HINT.test(text) ? OPTIONS : []) {
    eachMatch(statements, text, (statement) => reader.after(option, secrecy, statement[0], statement.index));
  }
  if (ENCLOSED_HINT.test(text)) for (const [pattern, secrecy] of ENCLOSED) reader.enclosed(pattern, secrecy);
  return reader.found;
}
