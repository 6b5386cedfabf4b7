import { isPlainObject } from '../base/canonical.ts';
import type { Preview } from '../base/preview.ts';
import type { Facts, Json } from '../base/types.ts';
import { secrecyOf } from './looks.ts';
import { cover, findSecrets, MASK, maskSecrets } from './mask.ts';
import type { MaskedCall } from './mask-call.ts';
import type { Range } from './tokens.ts';

const OUR_OWN_WORDS = new Set(['kind', 'change']);
/** A word that is alone on its line, and assigns nothing. */
const LONE_WORD = /(?<=^[+-]?["']?)[^\s"'=:⟨+-][^\s"'=:⟨]{2,256}={0,2}(?=["']?$)/gm;
const SHORTEST_PART = 6;
/** Each takes a pass over the edit. */
const MOST_SEARCHED = 20;

/** A copy with the secrets masked in each text that came from a file, a repository or a caller. */
export function maskPreview(preview: Preview, hidden = new Set<string>()): Preview {
  return JSON.parse(JSON.stringify(preview), (key, value: unknown) => {
    if (typeof value !== 'string' || OUR_OWN_WORDS.has(key) || key === 'seal') return value;
    return key === 'patch' ? maskPatch(value, hidden) : maskSecrets(value);
  });
}

/** Masks a call's preview, and in its facts what only the file gives away: an edit may name just a password's value. */
export function withPreview(call: MaskedCall, measured: Preview): MaskedCall {
  const hidden = new Set<string>();
  const preview = maskPreview(measured, hidden);
  const file = preview.find((each) => each.kind === 'file');
  const { diff, params } = call.facts;
  if (!diff || !file) return { ...call, facts: withoutTellingDigests(call.facts, preview), preview };

  const altersSecret = file.change === 'edited' && !!file.altered?.some(secrecyOf);
  const searched = [...hidden].filter((secret) => secret.length <= 256).slice(0, MOST_SEARCHED);
  const isPart = (word: string): boolean =>
    word.length >= SHORTEST_PART && searched.some((secret) => secret.includes(word));
  const hideWord = (word: string): string => (altersSecret || hidden.has(word) || isPart(word) ? MASK : word);
  const hide = (text: string): string =>
    searched.reduce(
      (rest, secret) =>
        rest
          .split(MASK)
          .map((piece) => piece.replaceAll(secret, MASK))
          .join(MASK),
      text.replace(LONE_WORD, hideWord),
    );
  const edits: Json | undefined =
    params.edits &&
    JSON.parse(JSON.stringify(params.edits), (_, value) => (typeof value === 'string' ? hide(value) : value));
  return {
    facts: { ...call.facts, diff: { ...diff, patch: hide(diff.patch) }, params: edits ? { ...params, edits } : params },
    // The card counts the masks of the patch that it shows.
    distinctSecrets: file.patch === undefined ? call.distinctSecrets : hidden.size > 1 ? hidden.size : undefined,
    preview,
  };
}

/** Beside all of a script but its secret, its digest would let a reader test guesses. */
function withoutTellingDigests(facts: Facts, preview: Preview): Facts {
  const { scripts } = facts.params;
  const telling = preview.flatMap((each) =>
    each.kind === 'script' && !each.more && each.text.includes(MASK) ? each.name : [],
  );
  if (telling.length === 0 || !isPlainObject(scripts)) return facts;
  const shown = Object.entries(scripts).map(([name, sum]) => [name, telling.includes(name) ? MASK : sum]);
  return { ...facts, params: { ...facts.params, scripts: Object.fromEntries(shown) } };
}

/** Each side is read as the file has it: with a sign or the other side's lines between, a secret is not recognised. */
export function maskPatch(patch: string, hidden = new Set<string>()): string {
  const lines = patch.split('\n');
  const shown = [...lines];
  for (const other of ['+', '-']) {
    const own = [...lines.entries()].filter(([, line]) => line[0] !== other);
    const text = own.map(([, line]) => line.slice(1)).join('\n');
    const ranges = findSecrets(text);
    // A secret of several lines is masked on each, so that they keep their places.
    const pieces = ranges.flatMap(([start, end]) =>
      [...text.slice(start, end).matchAll(/[^\n]+/g)].map(
        ({ 0: piece, index }): Range => [start + index, start + index + piece.length],
      ),
    );
    for (const range of ranges) hidden.add(text.slice(...range));
    const masked = cover(text, pieces).split('\n');
    for (const [at, [index, line]] of own.entries()) {
      if (shown[index] === line) shown[index] = line.slice(0, 1) + masked[at];
    }
  }
  return shown.join('\n');
}
