import { CountersignError } from '../base/errors.ts';

export type Path = readonly PropertyKey[];

/** Reports a mistake in one value. Whoever passes it in knows the place. */
export type Fail = (problem: string) => never;

export function badConfig(message: string): CountersignError {
  return new CountersignError('bad-config', message);
}

export function failAt(place: string): Fail {
  return (problem) => {
    throw badConfig(`${place}: ${problem}`);
  };
}

export function formatPath(path: Path): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${hideSecret(String(step))}`));
  return steps.join('').replace(/^\./, '') || 'settings';
}

/** People paste tokens into the wrong place, and a message about it must not repeat them. */
function hideSecret(text: string): string {
  const hasRandomRun = text.match(/[\w+=-]{20,}/g)?.some((run) => /\d/.test(run) && /[a-z]/i.test(run));
  return hasRandomRun || /xox[a-z]-|xapp-|^\d+:[\w-]{4}/.test(text) ? '(hidden: it looks like a token)' : text;
}

export function quote(text: string): string {
  return JSON.stringify(hideSecret(text).slice(0, 80));
}

/** The known word that `text` is probably a misspelling of. */
export function nearest(text: string, known: Iterable<string>): string | undefined {
  const limit = text.length > 4 ? 2 : 1;
  const scored = [...known]
    .filter((word) => Math.abs(word.length - text.length) <= limit)
    .map((word) => ({ word, distance: editDistance(word.toLowerCase(), text.toLowerCase()) }));
  return scored.filter(({ distance }) => distance <= limit).sort((a, b) => a.distance - b.distance)[0]?.word;
}

/** The fix for an unknown word: the nearest known one, or else all of them. */
export function suggest(text: string, known: readonly string[]): string {
  const word = nearest(text, known);
  return word ? `did you mean ${word}?` : `use one of ${known.join(', ')}`;
}

function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 0; row < a.length; row++) {
    const costs = [row + 1];
    for (let column = 0; column < b.length; column++) {
      const replace = (above[column] ?? 0) + Number(a[row] !== b[column]);
      costs.push(Math.min(replace, (above[column + 1] ?? 0) + 1, (costs[column] ?? 0) + 1));
    }
    above = costs;
  }
  return above[b.length] ?? 0;
}
