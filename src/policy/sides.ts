// A line whose parts are for different approvers.

import type { Asked } from './judge.ts';
import type { Entry } from './rulebook.ts';
import type { TermsBook } from './terms.ts';

/** A part that only reads needs nobody's approval, unless a rule asks about that very command or behaviour. */
function counts({ part, entry }: Asked): boolean {
  const isNamed = !!entry && (entry.prefixes.length > 0 || entry.does !== undefined || entry.args.length > 0);
  return isNamed || part.protected === true || part.does.some((does) => does !== 'read');
}

/** The rules whose approvers must agree to the call, and whether no one group of people can answer for all its parts. */
export function sidesOf(book: TermsBook, asked: Asked[]): { entries: (Entry | undefined)[]; isSplit: boolean } {
  const counted = asked.filter(counts);
  // By place in the line, since what a task runs cannot be taken out of it.
  const byPart = new Map<unknown, Set<Entry | undefined>>();
  for (const { part, entry } of counted) {
    const key = part.span?.join() ?? part;
    byPart.set(key, (byPart.get(key) ?? new Set<Entry | undefined>()).add(entry));
  }
  const sides = new Set([...byPart.values()].map((entries) => book.approversKey(book.strictest([...entries]))));
  // Members may approve only what an allow rule would let through, so for them a read counts too.
  const keepsReads = counted.length === 0 || sides.has('participants');
  return { entries: [...new Set((keepsReads ? asked : counted).map(({ entry }) => entry))], isSplit: sides.size > 1 };
}
