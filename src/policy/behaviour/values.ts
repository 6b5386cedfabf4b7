// What only running a line would tell is marked inside a word by a control character, which no line that we follow holds.

/** Any text at all. */
export const ANYTHING = '\x01';
/** Names of files that hold no secret. One may look like an option. */
export const FILES = '\x02';
/** One harmless word, such as a commit's id. */
export const TOKEN = '\x03';
export const NUMBER = '\x04';

const MARK = new RegExp(`[${ANYTHING}-${NUMBER}]`);
const NUMERIC = new RegExp(`^-?[\\d${NUMBER}]+$`);

export function isKnown(word: string): boolean {
  return !MARK.test(word);
}

export function isNumeric(word: string | undefined): boolean {
  return word !== undefined && NUMERIC.test(word);
}

export function isOption(word: string | undefined): boolean {
  return word !== undefined && word.length > 1 && word.startsWith('-');
}

export function hasGlob(word: string): boolean {
  return /[*?[]/.test(word);
}

/** A word as people are shown it. */
export function shown(word: string): string {
  return word.split(MARK).join('…');
}

/** The name by which tables and rules know a program, however the line spells it. */
export function programName(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1).toLowerCase();
  return name.endsWith('.exe') ? name.slice(0, -4) : name;
}

export function quoteWords(words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
}

/** A pattern for any one of these space-separated patterns. */
export function oneOf(list: string): string {
  return `(?:${list.trim().split(/\s+/).join('|')})`;
}
