import type { Json, JsonObject } from '../base/types.ts';
import {
  looksLikePassphrase,
  looksLikePlace,
  looksLikeSlug,
  looksRandom,
  looksSecret,
  NAME_HINT,
  SCHEMES,
  secrecyOf,
} from './looks.ts';
import { cover, findSecrets, MASK } from './mask.ts';
import type { Range } from './tokens.ts';
import { Usage } from './usage.ts';

const HINT = new RegExp(NAME_HINT, 'i');
const SCHEME = new RegExp(`^(?:${SCHEMES}) `, 'i');
const COOKIE = 'cookie: ';
const BEFORE_OPERATOR = /^[^\s`$;|&<>]+(?=[;|&<>])/;
/** A blank, a substitution, a mask, or an operator before what could be a program. */
const NO_SINGLE_TOKEN = /[\s`⟨]|\$[({]|[;|&<>][a-z]+(?:$|[;|&<>])/;
/** Arguments that hold what is typed or stored, and those that say where it goes. */
const CONTENT = /^(?:value|text|keys|input)$/i;
const LABEL = /^(?:name|key|element|selector|locator|label|field|placeholder|target|type|id)$/i;
const PASSWORD_FIELD = /passw(?:or)?d|passphrase|passcode|\bpwd\b|[#=]pass\b|密码/i;
const ABOUT_A_PASSWORD = /hint|policy|length|reset|forgot|e-?mail|user.?name|\//i;
/** Such a tool is told which secret, and never its value. */
const PICKS_A_SECRET = /(?:delete|destroy|remove|get|read|describe|access|restore)[_-]?secret/i;

/** Every text of the arguments, a line each. A list is one line, as it is mostly a command's words. */
function linesOf(value: Json): string {
  if (value === null || typeof value !== 'object') return String(value);
  return Object.values(value)
    .map(linesOf)
    .join(Array.isArray(value) ? ' ' : '\n');
}

/** The name that the other arguments give to `value` or `text`: `{ name, value }`, or a field of a web page. */
function labelOf(object: JsonObject): string | undefined {
  const labels = Object.keys(object)
    .filter((key) => LABEL.test(key))
    .map((key) => object[key])
    .filter((value): value is string => typeof value === 'string' && value.length <= 200);
  const isPassword = labels.some((label) => PASSWORD_FIELD.test(label) && !ABOUT_A_PASSWORD.test(label));
  return isPassword ? 'password' : labels.find(secrecyOf);
}

/** Masks the arguments of one call. Each may be a variable that another one runs, so they are read together. */
export class ArgumentMasker {
  readonly #args: JsonObject;
  readonly #tool: string;
  readonly #hidden = new Set<string>();
  #known?: Usage;

  constructor(args: JsonObject, tool = '') {
    this.#args = args;
    this.#tool = tool;
  }

  /** How many different values it has masked so far. */
  get distinct(): number {
    return this.#hidden.size;
  }

  readonly #usage = (): Usage => {
    this.#known ??= new Usage(linesOf(this.#args));
    return this.#known;
  };

  text(text: string): string {
    return this.#cover(text, findSecrets(text, this.#usage));
  }

  object(object: JsonObject): JsonObject {
    let label: string | undefined;
    const nameOf = (key: string): string => {
      if (!CONTENT.test(key)) return this.#namesTarget(key, object) ? '' : key;
      label ??= labelOf(object) ?? '';
      return label;
    };
    let repeats = 1;
    const shown: JsonObject = {};
    for (const key of Object.keys(object)) {
      const masked = this.text(key);
      let unique = masked;
      while (masked !== key && (Object.hasOwn(shown, unique) || Object.hasOwn(object, unique)))
        unique = `${masked} (${++repeats})`;
      const value = this.#value(object[key] as Json, nameOf(key), object.command);
      // Assigning to `__proto__` would drop the argument from sight.
      if (unique === '__proto__')
        Object.defineProperty(shown, unique, { value, enumerable: true, writable: true, configurable: true });
      else shown[unique] = value;
    }
    return shown;
  }

  /** Whether a telling name says what is acted on here: a stored secret, or the coin of a payment. */
  #namesTarget(key: string, object: JsonObject): boolean {
    const value = object[key];
    if (key === 'token')
      return Object.hasOwn(object, 'amount') && /^[1-9A-HJ-NP-Za-km-z]{43,44}$|^[A-Z\d]{2,10}$/.test(String(value));
    if (key !== 'secret' || typeof value !== 'string' || looksRandom(value)) return false;
    return looksLikeSlug(value) || PICKS_A_SECRET.test(this.#tool);
  }

  #cover(text: string, ranges: Range[]): string {
    for (const range of ranges) this.#hidden.add(text.slice(...range));
    return cover(text, ranges);
  }

  #hide(value: string): string {
    this.#hidden.add(value);
    return MASK;
  }

  /** A list of strings may be a command's words, so it is also read as one line, after its `program` if it has one. */
  #list(items: Json[], name: string, program: Json | undefined): Json[] {
    const start = typeof program === 'string' && program.length <= 200 ? `${program} ` : '';
    const isLine = items.length > 1 || start !== '';
    const words = isLine && items.every((item) => typeof item === 'string') ? items : [];
    const secrets = findSecrets(start + words.join(' '), this.#usage);
    let [at, next] = [start.length, 0];
    return items.map((item, index) => {
      const before = items[index - 1];
      const option = typeof before === 'string' && /^--[\w-]+$/.test(before) ? before : undefined;
      const word = words[index];
      if (word === undefined) return this.#value(item, option ?? name);
      const ranges: Range[] = [];
      for (let range = secrets[next]; range && range[0] < at + word.length; range = secrets[++next]) {
        if (range[0] >= at) ranges.push([range[0] - at, Math.min(range[1] - at, word.length)]);
      }
      at += word.length + 1;
      // Only the line knows whether a plain word after an option is its value.
      const alone = this.#value(word, option && !/^\w[\w-]*$/.test(word) ? option : name);
      return alone === word ? this.#cover(word, ranges) : alone;
    });
  }

  #value(value: Json, name: string, program?: Json): Json {
    if (Array.isArray(value)) return this.#list(value, name, program);
    if (typeof value === 'number')
      return HINT.test(name.slice(-64)) && this.#isSecret(String(value), name, true)
        ? this.#hide(String(value))
        : value;
    if (typeof value !== 'string') return value && typeof value === 'object' ? this.object(value) : value;
    if (!HINT.test(name.slice(-64))) return this.text(value);
    const scheme = SCHEME.exec(value)?.[0] ?? '';
    if (/^cookie$/i.test(name) && value.includes('=')) return this.text(COOKIE + value).slice(COOKIE.length);
    if (this.#isSecret(value.slice(scheme.length).trimEnd(), name))
      return scheme + this.#hide(value.slice(scheme.length).trimEnd());
    // As in a command line, an operator inside a password stays in sight, with what follows it.
    const head = BEFORE_OPERATOR.exec(value)?.[0];
    return head && this.#isSecret(head, name, true)
      ? this.#hide(head) + this.text(value.slice(head.length))
      : this.text(value);
  }

  #isSecret(value: string, name: string, onlyPassword = false): boolean {
    const secrecy = secrecyOf(name);
    if (!secrecy || (onlyPassword && secrecy !== 'password')) return false;
    const secret = NO_SINGLE_TOKEN.test(value)
      ? secrecy === 'password' && looksLikePassphrase(value)
      : looksSecret(value, secrecy);
    if (secret && looksLikePlace(value) && this.#usage().is('place', name)) return false;
    if (!secret || !(this.#usage().is('run', name) || this.#usage().is('evaluated', name))) return secret;
    return looksRandom(value) && !value.includes(' ') && !this.#usage().isDecoded(0);
  }
}
