/** Free-form secrets, which only the words before them give away. */
import {
  looksLikeCode,
  looksLikePassphrase,
  looksLikeSlug,
  looksRandom,
  looksSecret,
  NAME_HINT,
  SCHEMES,
  type Secrecy,
  SHORTEST_SECRET,
  secrecyOf,
} from './looks.ts';
import { ENCLOSED, INTRODUCTIONS, OPTIONS, PLACE_HINT } from './places.ts';
import type { Range } from './tokens.ts';
import type { Usage } from './usage.ts';

export interface Value {
  range: Range;
  /** The variable that holds it. */
  name?: string;
}

/** No value is introduced without one of these, and without one of the words below. */
const SEPARATOR = /[\s=:：是>,]/;
const VALUE_HINT = new RegExp(`${NAME_HINT}|${PLACE_HINT}`, 'i');

/** Between a name and its value: a type, the comma of `setenv("NAME", "value")`, or YAML's `value:` on the next line. */
const INDIRECT = String.raw`: ?&?(?:str|string|String) ?= ?|(?<=\( ?["'][A-Z_\d]{1,48}|["']--[a-z-]{1,48})["'], {0,16}(?=["'])|["']?\n[ +]{1,24}value: `;
const NAMED = new RegExp(
  String.raw`(?:${NAME_HINT})[\w-]{0,16}(?=(${INDIRECT}|(?:\\?["']\]?)?(?:[ \t]{0,8}(?::=|=>|[=:])[ \t]{0,8}|[ \t]{1,8}(?:\\\n[ \t]{0,16})?)))`,
  'gi',
);
const NAME_CHARACTER = /[\w.-]/;
const LONGEST_NAME = 48;
const BLANK = /\s/;
const ASSIGNS = /[=:,]/;
const HOLDS_ASSIGNMENT = /=[^=]/;
const AUTHORIZATION = /authorization$/i;
const IDENTIFIER = /^[A-Za-z_]{1,24}[.!:]?$/;
const SCHEME = new RegExp(`(?:${SCHEMES}) +`, 'iy');
const OPENING = /\\?["']/y;
// No piece holds a blank, a quote or an operator: even inside quotes, `ssh` and `sh -c` would act on those.
const BARE_PIECE = /(?:[\w!#%+./:=@^~-]|\$(?=[\w$!#%^]))+/y;
const QUOTED_PIECE = /(?:[^\s"'`$\\;|&<>()]|\$(?=[\w$!#%^]))+/y;
const LITERAL_PIECE = /(?:[^\s"'`$\\;|&<>()]|\$(?![({]|IFS))+/y;
const PHRASE = /[^"'\n]{1,200}(?=["'])/y;
/** No program is called this. */
const UNLIKE_A_NAME = /[!#%^@]|\d.*[A-Z]|[A-Z].*\d|^\d+$/;
/** Commands whose next words say what is acted on. */
const PICKS_TARGET = /\b(?:delete|destroy|checkout|switch|branch|cat) [^\n;|&<>]*$/;
/** For these, `--password` only asks for a prompt: the next word is the database. */
const PROMPTS = /\b(?:psql|pg_\w+|(?:create|drop|vacuum|reindex|cluster)(?:db|user)|mysql(?:admin|dump)) [^\n;|&]*$/;
/** Commands that set a variable with no `=`. */
const SETS = /(?:\b(?:setx(?: \/[mM])?|setenv|set -[gxU]{1,3}|(?:config|configure|env) set|ENV) +(?:\S{1,50}:)?)$/;
/** A field of an object, and no group of settings. */
const FIELD = /^(?!(?:db|database|jdbc|mail|smtp|redis|ldap|proxy|ssl|admin)\.)\w+\.\w+$|^(?:this|self)\./;
const PROSE = /\b(?:the|and|or) $/;
const CHOICE = /\? ["']$/;
const STATEMENT_START = /(?:^|[\n;&{,])[ \t]*(?:- |export )?["']?$/;

const lettersOf = (text: string): string => text.replace(/[_-]/g, '').toLowerCase();

function matchAt(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.test(text) ? text.slice(at, pattern.lastIndex) : '';
}

/** As `matchAll`, which would copy the pattern for each of many short texts. No pattern here matches an empty text. */
function eachMatch(pattern: RegExp, text: string, visit: (match: RegExpExecArray) => void): void {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) visit(match);
}

/** Finds the free-form values of one text. */
class Finder {
  readonly found: Value[] = [];
  readonly #text: string;
  readonly #usage: () => Usage;
  readonly #secrecies = new Map<string, Secrecy | undefined>();

  constructor(text: string, usage: () => Usage) {
    this.#text = text;
    this.#usage = usage;
  }

  /** `NAME=value`, `"name": "value"`, `--name value` and their like. */
  named(): void {
    const text = this.#text;
    let done = 0;
    eachMatch(NAMED, text, ({ 0: ending, 1: separator = '', index }) => {
      // After `TOKEN= ` comes the command.
      if (index < done || (separator[0] === '=' && BLANK.test(separator[1] ?? ''))) return;
      const nameEnd = index + ending.length;
      let nameStart = index;
      while (index - nameStart < LONGEST_NAME && NAME_CHARACTER.test(text[nameStart - 1] ?? '')) nameStart--;
      const name = text.slice(nameStart, nameEnd);
      if (!this.#secrecies.has(name)) this.#secrecies.set(name, secrecyOf(name));
      const secrecy = this.#secrecies.get(name);
      if (!secrecy) return;
      const at = nameEnd + separator.length;
      const end = this.#assigned(name, nameStart, separator, at + matchAt(SCHEME, text, at).length, secrecy);
      // The next word may be no value, but an assignment of its own.
      if (!BLANK.test(separator)) done = end;
    });
  }

  #assigned(name: string, nameStart: number, separator: string, at: number, secrecy: Secrecy): number {
    const text = this.#text;
    const quote = matchAt(OPENING, text, at);
    const assigns = ASSIGNS.test(separator);
    // `$name = …` is how other languages set a variable, so there `$name` is no sign of a shell's expansion.
    const variable = text[nameStart - 1] === '$' ? `$${name}` : name;
    if (quote && secrecy === 'password' && assigns) {
      const phrase = matchAt(PHRASE, text, at + quote.length);
      if (looksLikePassphrase(phrase) && this.#follows(STATEMENT_START, nameStart) && this.#usage().opensQuote(at)) {
        this.found.push({ range: [at + 1, at + 1 + phrase.length], name: variable });
        return at + phrase.length;
      }
    }
    const bare = quote ? '' : matchAt(BARE_PIECE, text, at);
    const end = at + bare.length;
    if (!quote && bare.length < SHORTEST_SECRET) return end;

    if (this.#isSource(name, nameStart, separator, at + quote.length, bare)) return end;

    let sure: boolean;
    if (name[0] === '-' || (assigns && AUTHORIZATION.test(name))) {
      // `--secret` mostly takes the name of a stored secret.
      const picks = bare.startsWith('id=') || looksLikeSlug(bare || matchAt(BARE_PIECE, text, at + quote.length));
      if (name === '--secret') sure = !picks && !this.#follows(PICKS_TARGET, nameStart);
      else sure = name !== '--password' || separator === '=' || !this.#follows(PROMPTS, nameStart, 200);
    } else if (assigns) {
      sure = this.#isSetting(name, nameStart, separator, bare, end, secrecy);
    } else {
      // With only a blank between them, this is mostly prose.
      if (!BLANK.test(separator[0] ?? '') || secrecy === 'maybe' || HOLDS_ASSIGNMENT.test(bare)) return at;
      const telling =
        secrecy === 'password' && (quote ? name === 'PASSWORD' : /\d/.test(bare) && /[A-Za-z]/.test(bare));
      sure =
        (telling || this.#follows(SETS, nameStart)) && name !== 'passwd' && !this.#follows(PICKS_TARGET, nameStart);
    }
    return Math.max(end, this.value(at, sure ? secrecy : 'maybe', variable));
  }

  /** Whether this is only how code and manuals speak of secrets: a variable, a name for itself, or a choice of names. */
  #isSource(name: string, nameStart: number, separator: string, at: number, bare: string): boolean {
    if (BLANK.test(separator) && (looksLikeCode(bare) || name.endsWith(`.${bare}`))) return true;
    if (name[0] === '-') return /^[a-z]+\.?$/.test(bare) && this.#follows(PROSE, nameStart);
    if (bare) return false;
    const quoted = matchAt(QUOTED_PIECE, this.#text, at);
    const isType = separator === ': ' && quoted[0] === '_' && looksLikeCode(quoted);
    return (
      isType || lettersOf(quoted) === lettersOf(name) || (/^["'] :/.test(separator) && this.#follows(CHOICE, nameStart))
    );
  }

  /** Whether `name=value` or `name: value` surely sets a secret. `bare` is empty for a quoted value. */
  #isSetting(name: string, nameStart: number, separator: string, bare: string, end: number, secrecy: Secrecy): boolean {
    const before = this.#text[nameStart - 1] ?? '';
    const next = this.#text[end] ?? '\n';
    // `host:folder`, `image:tag` and `folder/token=1` name things.
    if (before === '/' || (separator === ':' && bare && !/["']/.test(before))) return false;
    // Only a constant's name is followed by its value: other strings in a row are just a list.
    if (separator.includes(',')) return name === name.toUpperCase();
    if (!IDENTIFIER.test(bare) || looksRandom(bare)) return true;
    // Source code passes variables under such names. Only a line of a settings file is taken for a secret.
    if (separator === '=') return next !== ',' && next !== ')';
    if (separator.includes('=') && (FIELD.test(name) || this.#follows(/, $/, nameStart))) return false;
    const word = secrecy === 'password' || !/[a-z]/.test(name) ? /^(?:[A-Z][A-Za-z]+|[a-z]+)$/ : /^[a-z]+$/;
    return /[\r\n]/.test(next) && word.test(bare) && this.#follows(STATEMENT_START, nameStart);
  }

  #follows(pattern: RegExp, at: number, reach = 60): boolean {
    return pattern.test(this.#text.slice(Math.max(0, at - reach), at));
  }

  /** Takes the value that starts here, maybe with a quote. Returns where the search can go on. */
  value(at: number, secrecy: Secrecy, name?: string): number {
    const text = this.#text;
    const quote = matchAt(OPENING, text, at);
    const literal = quote === "'" && this.#usage().opensQuote(at);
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
    if (looksSecret(first, secrecy)) this.found.push({ range: [start, end], name });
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
      if (index === 0 || /^[A-Z_]{3,}\d?$/.test(name) || this.#usage().assigns(name)) return piece.slice(0, index);
    }
    return piece;
  }

  /** Takes the value that is each match's last group. */
  enclosed(pattern: RegExp, secrecy: Secrecy): void {
    eachMatch(pattern, this.#text, (match) => {
      const whole = match.at(-1) ?? '';
      let start = match.index + match[0].length - whole.length;
      for (const [index, piece] of this.#beforeExpansion(whole).split('&').entries()) {
        // Between `user:` and `@host` a dot is no sign of a host.
        if (!(index > 0 ? UNLIKE_A_NAME.test(piece) : looksSecret(piece.replaceAll('.', '_'), secrecy))) break;
        this.found.push({ range: [start, start + piece.length] });
        start += piece.length + 1;
      }
    });
  }

  /** Takes the value after each match of a pattern within a part of the text. */
  after(pattern: RegExp, secrecy: Secrecy, part = this.#text, offset = 0): void {
    let done = 0;
    eachMatch(pattern, part, ({ 0: match, index }) => {
      const at = offset + index + match.length;
      if (at > done) done = this.value(at, secrecy);
    });
  }
}

export function findValues(text: string, usage: () => Usage): Value[] {
  if (!VALUE_HINT.test(text) || !SEPARATOR.test(text)) return [];
  const finder = new Finder(text, usage);
  finder.named();
  for (const [pattern, secrecy] of INTRODUCTIONS) finder.after(pattern, secrecy);
  for (const [statements, option, secrecy] of OPTIONS) {
    eachMatch(statements, text, (statement) => finder.after(option, secrecy, statement[0], statement.index));
  }
  for (const [pattern, secrecy] of ENCLOSED) finder.enclosed(pattern, secrecy);
  return finder.found;
}
