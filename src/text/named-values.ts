/** Values that their name gives away: `NAME=value`, `"name": "value"`, `--name value` and their like. */
import {
  looksLikeCode,
  looksLikePassphrase,
  looksLikeSlug,
  looksRandom,
  NAME_HINT,
  SCHEMES,
  type Secrecy,
  SHORTEST_SECRET,
  secrecyOf,
} from './looks.ts';
import { BARE_PIECE, eachMatch, matchAt, OPENING, QUOTED_PIECE, type ValueReader } from './value-reader.ts';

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
const PHRASE = /[^"'\n]{1,200}(?=["'])/y;
/** Commands whose next words say what is acted on. */
const PICKS_TARGET = /\b(?:delete|destroy|checkout|switch|branch|cat) [^\n;|&<>]*$/;
/** For these, `--password` only asks for a prompt: the next word is the database. */
const PROMPTS = /\b(?:psql|pg_\w+|(?:create|drop|vacuum|reindex|cluster)(?:db|user)|mysql(?:admin|dump)) [^\n;|&]*$/;
/** So it is for these. They take one database: before a second word, a password was given by mistake. */
const MYSQL = /\b(?:mysql|mariadb)[a-z-]{0,8} (?:[^\n;|&]* )?$/;
const ONLY_DATABASE = /["']?[a-z][a-z\d_-]*["']?(?=\s*$|[ \t]*[\n;|&<>)]| +(?:-|\d>))/y;
/** Commands that set a variable with no `=`. */
const SETS = /(?:\b(?:setx(?: \/[mM])?|setenv|set -[gxU]{1,3}|(?:config|configure|env) set|ENV) +(?:\S{1,50}:)?)$/;
/** A field of an object, and no group of settings. */
const FIELD = /^(?!(?:db|database|jdbc|mail|smtp|redis|ldap|proxy|ssl|admin)\.)\w+\.\w+$|^(?:this|self)\./;
/** What code calls a password that it has worked on or been given. */
const VARIABLE =
  /^(?:(?:new|old|pw|password)_?)?(?:[hH]ash(?:ed)?|digest|encrypted|encoded|value|input|arg|param)(?:[_A-Z][A-Za-z]*)?\d?$/;
/** A dot or a slash as no property or quotient has it. */
const UNLIKE_CODE = /\.(?:com|net|org|cn|co|uk|de|ru)$|^\w+[!#@^%].*\.|^[A-Z][a-z]+\d+\.|\d.*\/|\/.*\d|^\w+\/\w+$/;
/** A property that holds a password, or a type. */
const NAMES_A_VALUE = new RegExp(
  String.raw`${NAME_HINT}|^(?:this|self|process|env|os|req|request|args|opts|options|config|settings|var|local|data|params|props|t|z|typing)\.`,
  'i',
);
const ADDRESS = /\d+(?:\.\d+){3}(?=["'\s;]|$)/y;
const PROSE = /\b(?:the|and|or) $/;
const CHOICE = /\? ["']$/;
const LINE_START = /(?:^|\n)[ \t]*(?:- )?$/;
const STATEMENT_START = /(?:^|[\n;&{,])[ \t]*(?:- |export )?["']?$/;

const isUnlikeCode = (value: string): boolean => UNLIKE_CODE.test(value.slice(0, 128));
const lettersOf = (text: string): string => text.replace(/[_-]/g, '').toLowerCase();

export class NamedValues {
  readonly #reader: ValueReader;
  readonly #text: string;
  readonly #secrecies = new Map<string, Secrecy | undefined>();

  constructor(reader: ValueReader) {
    this.#reader = reader;
    this.#text = reader.text;
  }

  find(): void {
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
    // A test's `pass` is followed by a sentence.
    if (quote && secrecy === 'password' && assigns && name !== 'pass') {
      const phrase = matchAt(PHRASE, text, at + quote.length);
      if (
        looksLikePassphrase(phrase) &&
        this.#follows(STATEMENT_START, nameStart) &&
        this.#reader.usage().opensQuote(at)
      ) {
        this.#reader.found.push({ range: [at + 1, at + 1 + phrase.length], name: variable });
        return at + phrase.length;
      }
    }
    const bare = quote ? '' : matchAt(BARE_PIECE, text, at);
    const end = at + bare.length;
    if (!quote && bare.length < SHORTEST_SECRET) return end;

    const isLine = secrecy === 'password' && bare.includes('.') && this.#isLine(nameStart, separator, bare, end);
    if (!isLine && this.#isSource(name, nameStart, separator, at + quote.length, bare)) return end;

    let sure: boolean;
    if (name[0] === '-' || (assigns && AUTHORIZATION.test(name))) {
      // `--secret` mostly takes the name of a stored secret.
      const picks = bare.startsWith('id=') || looksLikeSlug(bare || matchAt(BARE_PIECE, text, at + quote.length));
      if (name === '--secret') sure = !picks && !this.#follows(PICKS_TARGET, nameStart);
      else sure = name !== '--password' || separator === '=' || !this.#prompts(nameStart, at);
    } else if (assigns) {
      sure = this.#isSetting(name, nameStart, separator, bare, end, secrecy);
    } else {
      // With only a blank between them, this is mostly prose.
      if (!BLANK.test(separator[0] ?? '') || secrecy === 'maybe' || HOLDS_ASSIGNMENT.test(bare)) return at;
      const telling =
        secrecy === 'password' && (quote ? name === 'PASSWORD' : /\d/.test(bare) && /[A-Za-z]/.test(bare));
      sure =
        (telling || this.#follows(SETS, nameStart)) &&
        !/^pass(?:wd)?$/.test(name) &&
        !this.#follows(PICKS_TARGET, nameStart);
    }
    const isPassword = sure && assigns && secrecy === 'password' && name[0] !== '-';
    // After an option, an address may be the host that a prompt is for.
    const address = isPassword ? matchAt(ADDRESS, text, at + quote.length) : '';
    if (address)
      this.#reader.found.push({ range: [at + quote.length, at + quote.length + address.length], name: variable });
    const isShell =
      name[0] === '-' || (separator === '=' && name === name.toUpperCase() && !/[,)]/.test(text[end] ?? ''));
    const isLiteral = quote !== '' || isShell || (assigns && isUnlikeCode(bare)) || isLine;
    return Math.max(end, this.#reader.value(at, sure ? secrecy : 'maybe', variable, isLiteral));
  }

  /** Whether this is a whole line of a settings file. Code has the same form, but names what it passes on. */
  #isLine(nameStart: number, separator: string, bare: string, end: number): boolean {
    const isWhole = /[\r\n]/.test(this.#text[end] ?? '\n') && this.#follows(LINE_START, nameStart);
    return isWhole && /^(?:: +|=)$/.test(separator) && !NAMES_A_VALUE.test(bare);
  }

  /** Whether this `--password` only asks for a prompt, so that the word after it is the database. */
  #prompts(nameStart: number, at: number): boolean {
    if (this.#follows(PROMPTS, nameStart, 200)) return true;
    return this.#follows(MYSQL, nameStart, 200) && matchAt(ONLY_DATABASE, this.#text, at) !== '';
  }

  /** Whether this is only how code and manuals speak of secrets: a variable, a name for itself, or a choice of names. */
  #isSource(name: string, nameStart: number, separator: string, at: number, bare: string): boolean {
    if (BLANK.test(separator) && ((looksLikeCode(bare) && !isUnlikeCode(bare)) || name.endsWith(`.${bare}`)))
      return true;
    if (name[0] === '-') return /^[a-z]+\.?$/.test(bare) && this.#follows(PROSE, nameStart);
    if (bare) return false;
    const quoted = matchAt(QUOTED_PIECE, this.#text, at);
    const isType = separator === ': ' && quoted[0] === '_' && looksLikeCode(quoted);
    return (
      isType ||
      lettersOf(quoted) === lettersOf(name.replace(/.*\./, '')) ||
      (/^["'] :/.test(separator) && this.#follows(CHOICE, nameStart))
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
    const isVariable = VARIABLE.test(bare) || (/^(?:this|self)\./.test(name) && /^[a-z]\w*$/.test(bare));
    if (separator.includes(' =') && isVariable && !looksRandom(bare)) return false;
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
}
