import type { Subject } from '../subject.ts';
import type { Part } from './part.ts';

/** What a call does, part by part. */
export function partsOf({ call, line }: Subject): Part[] {
  if (!line?.commands.length) return [{ does: ['unknown'], text: call.tool, fixed: !line }];
  return line.commands.map(({ words }) => ({ does: ['unknown'], text: words.join(' '), words, fixed: line.fixed }));
}
