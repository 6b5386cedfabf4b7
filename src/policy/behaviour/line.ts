// The limits within which a line is walked.

import { LONGEST_LINE } from '../../base/limits.ts';
import { finishesWithin } from '../../base/time-limit.ts';
import { type Part, unreadPart } from './part.ts';
import type { Places } from './places.ts';
import { type Tasks, Walk } from './walk.ts';

const OPENER = /[(`]|\$[{[]|<</g;
const SHORT_TEXT = 4096;
const FEW_OPENERS = 12;
const LONGEST_WALK_MS = 200;

/** What a bash line does. What is not understood becomes an opaque part. */
export function partsOfLine(text: string, places: Places, tasks: Tasks): Part[] {
  const walk = new Walk(text, places, tasks);
  const run = (): void => void walk.line(text, { folders: [places.cwd], variables: new Map() }, {});
  try {
    if (text.length <= LONGEST_LINE) {
      // A kilobyte of openers that are never closed can keep the parser busy for seconds.
      const all = [text, ...[...tasks.values()].flatMap(Object.values)].join();
      const mayBeSlow = all.length > SHORT_TEXT || (all.match(OPENER)?.length ?? 0) > FEW_OPENERS;
      if (!mayBeSlow) run();
      if (!mayBeSlow || finishesWithin(LONGEST_WALK_MS, run)) {
        return walk.parts.length > 0 ? walk.parts : [{ does: ['unknown'], text, fixed: true }];
      }
    }
  } catch {
    // It ran out of steps, or deep nesting overflowed the stack.
  }
  return [unreadPart(text)];
}
