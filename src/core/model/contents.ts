// File contents are stored so that a person can be shown them. Of a call that nobody was shown, only sizes and digests are.

import { isPlainObject, sha256 } from '../../base/canonical.ts';
import type { Json, JsonObject } from '../../base/types.ts';
import { sidesOf } from '../../text/diff.ts';
import { FOLDED } from '../../text/fold.ts';
import type { Ask } from './format.ts';

// What the agents' editing tools and the file servers of MCP call their arguments.
const PATHS = ['path', 'paths', 'file_path', 'notebook_path', 'files', FOLDED];
const CONTENTS = [
  'content',
  'contents',
  'file_text',
  'patch',
  'edits',
  'old_string',
  'new_string',
  'old_str',
  'new_str',
  'insert_text',
  // It may hold any of the others.
  FOLDED,
];

function outline(value: Json): JsonObject {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return { bytes: Buffer.byteLength(text), digest: `sha256:${sha256(text)}` };
}

function withoutContent(file: Json): Json {
  return isPlainObject(file) && typeof file.content === 'string' ? { ...file, content: outline(file.content) } : file;
}

/** The same ask if it holds no contents. */
export function withoutContents(ask: Ask): Ask {
  const { facts, display } = ask;
  const { diff, params } = facts;
  const isAboutFiles = diff || display?.kind === 'patch' || PATHS.some((name) => name in params);
  if (!isAboutFiles && !ask.preview) return ask;
  const outlined = { ...params };
  for (const name of display?.kind === 'patch' ? [display.patch] : isAboutFiles ? CONTENTS : []) {
    if (params[name] !== undefined) outlined[name] = outline(params[name]);
  }
  if (Array.isArray(params.files)) outlined.files = params.files.map(withoutContent);
  if (diff && display?.kind === 'diff') {
    const { removed, added } = sidesOf(diff.patch);
    if (display.removed) outlined[display.removed] = outline(removed);
    if (display.added) outlined[display.added] = outline(added);
  }
  const kept = diff ? { ...facts, diff: { path: diff.path, patch: '' } } : facts;
  return { ...ask, preview: undefined, facts: { ...kept, params: outlined } };
}
