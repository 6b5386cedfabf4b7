/** Reads a free-form value from where it starts, and keeps what it takes for secrets. */
import { looksRandom, looksSecret, type Secrecy } from './looks.ts';
import type { Range } from './tokens.ts';
import type { Usage } from './usage.ts';

export interface Value {
  range: Range;
  /** The variable that holds it. */
  name?: string;
}

export const OPENING = /\\?["']/y;
// No piece holds a blank, a quote or an operator: even inside quotes, `ssh` and `sh -c` would act on those.
export const BARE_PIECE = /(?:[\w!#%+./:=@^~-]|\$(?=[\w$!#%^]))+/y;
export const QUOTED_PIECE = /(?:[^\s"'`$\\;|&<>()]|\$(?=[\w$!#%^]))+/y;
const LITERAL_PIECE = /(?:[^\s"'`$\\;|&<>()]|\$(?![({]|IFS))+/y;
/** No program is called this. */
const UNLIKE_A_NAME = /[!#%^@]|\d.*[A-Z]|[A-Z].*\d|^\d+$/;

export function matchAt(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.test(text) ? text.slice(at, pattern.lastIndex) : '';
}

/** As `matchAll`, which would copy the pattern for each of many short texts. No pattern here matches an empty text. */
export function eachMatch(pattern: RegExp, text: string, visit: (match: RegExpExecArray) => void): void {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) visit(match);
}

export class ValueReader {
  readonly found: Value[] = [];
  readonly text: string;
  readonly usage: () => Usage;

  constructor(text: string, usage: () => Usage) {
    this.text = text;
    this.usage = usage;
  }

  /** Takes the value that starts here, maybe with a quote. Returns where the search can go on. */
  value(at: number, secrecy: Secrecy, name?: string, isLiteral = true): number {
    const text = this.text;
    const quote = matchAt(OPENING, text, at);
    const literal = quote === "'" && this.usage().opensQuote(at);
    const pattern = literal ? LITERAL_PIECE : quote ? QUOTED_PIECE : BARE_PIECE;
    const start = at + quote.length;
    const pieceAt = (from: number): string => {
      const piece = matchAt(pattern, text, from);
      return literal ? piece : this.#beforeExpansion(piece);
    };
    const first = pieceAt(start);
    let end = start + first.length;
    const next = text[end] ?? '';
    // A call, an index, or the first word of a sentence or a command.
    if (quote ? next === ' ' && !looksRandom(first) : next === '(' || next === '[') return end;
    if (looksSecret(first, secrecy, isLiteral)) this.found.push({ range: [start, end], name });
    else if (!literal || secrecy !== 'password' || !/^\w{0,2}$/.test(first)) return end;
    // An operator inside a password stays in sight, and so does whatever after it could be a program.
    while ((quote ? ';|&()<>' : '*?,').includes(text[end] ?? ' ')) {
      const piece = pieceAt(end + 1);
      if (!(quote ? UNLIKE_A_NAME : /[\d!#%^@]/).test(piece.slice(0, 64)) || /[/.]/.test(piece) || text[end] === '>')
        break;
      this.found.push({ range: [end + 1, end + 1 + piece.length], name });
      end += 1 + piece.length;
    }
    return end;
  }

  /** In `Tr0ub$4dor` the dollar is a letter. Before a variable of the environment or of this text, it is syntax. */
  #beforeExpansion(piece: string): string {
    if (!piece.includes('$')) return piece;
    for (const { 1: name = '', index } of piece.matchAll(/\$([A-Za-z_]\w*)/g)) {
      if (index === 0 || /^[A-Z_]{3,}\d?$/.test(name) || this.usage().assigns(name)) return piece.slice(0, index);
    }
    return piece;
  }

  /** Takes the value that is each match's last group. */
  enclosed(pattern: RegExp, secrecy: Secrecy): void {
    eachMatch(pattern, this.text, (match) => {
      const whole = match.at(-1) ?? '';
      let start = match.index + match[0].length - whole.length;
      for (const [index, piece] of this.#beforeExpansion(whole).split('&').entries()) {
        // Between `user:` and `@host` a dot is no sign of a host, and a first word and a slash none of a folder.
        const isSecret =
          index > 0
            ? UNLIKE_A_NAME.test(piece) && !/[/(]/.test(piece)
            : looksSecret(piece.replaceAll('.', '_').replace(/^(\w+)\//, '$1_'), secrecy);
        if (!isSecret) break;
        // Brackets stay in sight. In the middle of a word they start no command.
        for (const { 0: part, index: at } of piece.matchAll(/[^()]+/g)) {
          this.found.push({ range: [start + at, start + at + part.length] });
        }
        start += piece.length + 1;
      }
    });
  }

  /** Takes the value after each match of a pattern within a part of the text. */
  after(pattern: RegExp, secrecy: Secrecy, part = this.text, offset = 0): void {
    let done = 0;
    eachMatch(pattern, part, ({ 0: match, index }) => {
      const at = offset + index + match.length;
      if (at > done) done = this.value(at, secrecy);
    });
  }
}
