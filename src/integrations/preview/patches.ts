// An `apply_patch` text: a line for each file, and the patch's own hunks.

import { resolve } from 'node:path';
import { MAX_PATCH_CHARS } from '../../base/limits.ts';
import type { Consequence, Preview } from '../../base/preview.ts';
import { countLines, linesOf } from '../../text/diff.ts';
import { pathWithin } from '../binding.ts';
import { fileAt } from './edits.ts';
import { giveUp, type Look } from './look.ts';

const HEADER = /^[ \t]*\*\*\* (Add|Update|Delete) File: (.+)$/m;
const MOVE = /^[ \t]*\*\*\* Move to: (.+)$/m;

/** `withHunks`: the card does not show the patch itself. */
export function measurePatch(patch: string, cwd: string, withHunks: boolean, look: Look): Preview {
  const [, ...sections] = patch.split(HEADER);
  const preview: Preview = [];
  for (let part = 0; part * 3 < sections.length; part++) {
    const [action = '', name = '', body = ''] = sections.slice(part * 3, part * 3 + 3);
    try {
      preview.push({ ...changeOf(action, name.trim(), body), part });
    } catch {
      preview.push({ kind: 'unmeasured', text: name.trim(), part });
    }
  }
  return preview;

  function changeOf(action: string, name: string, body: string): Consequence {
    const shown = (word: string): string => pathWithin(cwd, resolve(cwd, word)) ?? resolve(cwd, word);
    const hunks = body
      .split('\n')
      .filter((line) => !line.trim().startsWith('*** '))
      .join('\n')
      .replace(/^\n+(@@\n)?|\n+$/g, '');
    const own = withHunks && hunks.length <= MAX_PATCH_CHARS / 2 ? hunks : undefined;
    const file = { kind: 'file', path: shown(name), lines: countLines(hunks), patch: own } as const;
    const to = MOVE.exec(body)?.[1]?.trim();
    if (action === 'Update' && to === undefined) return { ...file, change: 'edited' };

    // Each of the others writes over, or removes, whatever is there.
    const path = look.target(to ?? name, cwd);
    const before = fileAt(path, look);
    const seal = look.seal(path);
    if (to !== undefined) return { ...file, change: 'renamed', to: shown(to), bytes: { before: before?.size }, seal };
    if (!before) return action === 'Add' ? { ...file, change: 'created', seal } : giveUp();
    const lines = before.text === undefined ? undefined : { ...file.lines, removed: linesOf(before.text).length };
    return { ...file, change: action === 'Add' ? 'replaced' : 'deleted', lines, bytes: { before: before.size }, seal };
  }
}
