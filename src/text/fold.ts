// Facts are read again at each step of a request, and a text is read far faster than the same data as separate values.

import type { Json, JsonObject } from '../base/types.ts';

const MOST_VALUES = 50_000;

/** The parameter that holds the arguments that were folded. */
export const FOLDED = '(more arguments, as JSON)';

function countValues(value: Json): number {
  if (typeof value !== 'object' || value === null) return 1;
  return Object.values(value).reduce<number>((count, inner) => count + countValues(inner), 1);
}

/** The same parameters if they are few. Otherwise the smallest stay as they are, and the others become one JSON text. */
export function foldParams(params: JsonObject): JsonObject {
  if (countValues(params) <= MOST_VALUES) return params;
  const entries = Object.entries(params);
  const sizes = entries.map(([name, value]) => ({ name, size: name === FOLDED ? Infinity : countValues(value) }));
  let room = MOST_VALUES / 5;
  const kept = new Set<string>();
  for (const { name, size } of sizes.sort((a, b) => a.size - b.size)) {
    room -= size;
    if (room >= 0) kept.add(name);
  }
  const folded = JSON.stringify(Object.fromEntries(entries.filter(([name]) => !kept.has(name))));
  return Object.fromEntries([...entries.filter(([name]) => kept.has(name)), [FOLDED, folded]]);
}
