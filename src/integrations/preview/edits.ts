// What an edit does to the file as it is now.

import { isUtf8 } from 'node:buffer';
import { MAX_PATCH_CHARS } from '../../base/limits.ts';
import type { Consequence, Preview } from '../../base/preview.ts';
import type { Display, Json, JsonObject } from '../../base/types.ts';
import { countLines, diffTexts } from '../../text/diff.ts';
import { maskSecrets } from '../../text/mask.ts';
import { maskPatch } from '../../text/mask-preview.ts';
import { holdsCredentials } from '../credentials.ts';
import { giveUp, LARGEST_FILE, type Look, lstatOf, MOST_NAMES, sealOf } from './look.ts';

const WHOLE_CONTENT = /^(contents?|file_text)$/;
/** A hunk from the middle of a key has nothing by which a mask would know it. */
const PRIVATE_KEY = /PRIVATE KEY(?: BLOCK)?-----/;
const SETTING = /^[ \t]*(?:export )?["']?([A-Za-z_][\w.-]{0,63})["']? ?[=:](?!=)(.+)$/gm;

/** A file before the call. Without `text` it is binary or huge. */
interface Before {
  size: number;
  text?: string;
}

export function fileAt(path: string, look: Look): Before | undefined {
  const stats = lstatOf(path);
  if (!stats) return undefined;
  const bytes = look.bytes(path, stats.size > LARGEST_FILE ? 0 : LARGEST_FILE);
  const isText = bytes?.length === stats.size && isUtf8(bytes) && !bytes.includes(0);
  return { size: stats.size, text: isText ? bytes.toString() : undefined };
}

export function measureEdit(
  tool: string,
  args: JsonObject,
  display: Extract<Display, { kind: 'diff' }>,
  look: Look,
): Preview {
  const path = String(args[display.path]);
  const isDeletion = /^delete/i.test(tool);
  const real = isDeletion ? look.entry(path, '/') : look.target(path, '/');
  const content = display.added && WHOLE_CONTENT.test(display.added) ? String(args[display.added]) : undefined;
  const pair = display.removed &&
    display.added && { ...args, old_string: args[display.removed], new_string: args[display.added] };
  const edits = pair ? [pair as JsonObject] : !display.added && args.edits;
  if (!isDeletion && content === undefined && !Array.isArray(edits)) return [];

  const before = fileAt(real, look);
  const old = before ? before.text : '';
  if (isDeletion && !before) giveUp();
  const after = isDeletion ? '' : (content ?? (edits as Json[]).reduce(edited, old ?? giveUp()));
  const change = isDeletion ? 'deleted' : !before ? 'created' : content === undefined ? 'edited' : 'replaced';
  const bytes = { before: before?.size, after: isDeletion ? undefined : Buffer.byteLength(after) };
  const holdsSecret = holdsCredentials(real) || (change !== 'edited' && !!old && maskSecrets(old) !== old);
  const file: Consequence = { kind: 'file', path, change, bytes, seal: look.seal(real, holdsSecret) };
  if (old === undefined || after.length > LARGEST_FILE) return [file];

  const patch = diffTexts(old, after, { numbered: true });
  const isSecret = holdsCredentials(real) || holdsCredentials(path) || PRIVATE_KEY.test(old);
  const isShown = !isSecret && JSON.stringify(patch).length <= MAX_PATCH_CHARS;
  const altered = isSecret ? alteredSettings(old, after) : undefined;
  // An edit does the same whatever happens elsewhere in the file, as when several edits of it wait their turn.
  const changed = (): unknown =>
    isSecret
      ? [altered, countLines(patch)]
      : maskPatch(patch)
          .match(/^[+-].*/gm)
          ?.sort();
  const seal = change === 'edited' ? sealOf(changed()) : file.seal;
  return [{ ...file, lines: countLines(patch), patch: isShown ? patch : undefined, altered, seal }];
}

function alteredSettings(before: string, after: string): string[] | undefined {
  const [old, fresh] = [before, after].map(
    (text) => new Map([...text.matchAll(SETTING)].map(([, name = '', value]) => [name, value])),
  );
  const names = [...(fresh ?? [])].flatMap(([name, value]) => (old?.has(name) && old.get(name) !== value ? name : []));
  return names.length > 0 ? names.slice(0, MOST_NAMES) : undefined;
}

function edited(text: string, edit: Json): string {
  const { old_string: old, new_string: fresh, replace_all, allow_multiple, expected_replacements } = edit as JsonObject;
  if (typeof old !== 'string' || typeof fresh !== 'string') giveUp();
  if (old === '') return text === '' ? fresh : giveUp();
  // Agents write a bare newline, and keep the file's own.
  const asInFile = (part: string): string => (text.includes('\r\n') ? part.replace(/\r?\n/g, '\r\n') : part);
  const pieces = text.split(asInFile(old));
  const isEverywhere = replace_all || allow_multiple || expected_replacements === pieces.length - 1;
  if (pieces.length < 2 || (pieces.length > 2 && !isEverywhere) || pieces.length * fresh.length > 4 * LARGEST_FILE)
    giveUp();
  return pieces.join(asInFile(fresh));
}
