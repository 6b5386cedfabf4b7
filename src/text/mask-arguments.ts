import type { Json, JsonObject } from '../base/types.ts';
import { looksLikePassphrase, looksRandom, looksSecret, NAME_HINT, SCHEMES, secrecyOf } from './looks.ts';
import { isUsed, MASK, maskBeside } from './mask.ts';
import { Usage } from './usage.ts';

const HINT = new RegExp(NAME_HINT, 'i');
const SCHEME = new RegExp(`^(?:${SCHEMES}) `, 'i');
const COOKIE = 'cookie: ';
const BEFORE_OPERATOR = /^[^\s`$;|&<>]+(?=[;|&<>])/;
/** A blank, a substitution, a mask, or an operator before what could be a program. */
const NO_SINGLE_TOKEN = /[\s`⟨]|\$[({]|[;|&<>][a-z]+(?:$|[;|&<>])/;

/** Masks the arguments of one call. Each may be a variable that another one runs, so they are read together. */
export class ArgumentMasker {
  readonly #args: JsonObject;
  #known?: Usage;

  constructor(args: JsonObject) {
    this.#args = args;
  }

  readonly #usage = (): Usage => {
    this.#known ??= new Usage(JSON.stringify(this.#args).replace(/\\[nt]/g, ' '));
    return this.#known;
  };

  text(text: string): string {
    return maskBeside(text, this.#usage);
  }

  object(object: JsonObject): JsonObject {
    // Lists of headers and variables are often written `{ name, value }`.
    const label = object.name ?? object.key ?? object.Name ?? object.Key;
    let repeats = 1;
    const shown: JsonObject = {};
    for (const key of Object.keys(object)) {
      const masked = this.text(key);
      let unique = masked;
      while (masked !== key && (Object.hasOwn(shown, unique) || Object.hasOwn(object, unique)))
        unique = `${masked} (${++repeats})`;
      const value = this.#value(object[key] as Json, typeof label === 'string' && /^value$/i.test(key) ? label : key);
      // Assigning to `__proto__` would drop the argument from sight.
      if (unique === '__proto__')
        Object.defineProperty(shown, unique, { value, enumerable: true, writable: true, configurable: true });
      else shown[unique] = value;
    }
    return shown;
  }

  #value(value: Json, name: string): Json {
    if (Array.isArray(value)) {
      return value.map((item, index) => {
        const before = value[index - 1];
        return this.#value(item, typeof before === 'string' && /^--[\w-]+$/.test(before) ? before : name);
      });
    }
    if (typeof value === 'number')
      return HINT.test(name.slice(-64)) && this.#isSecret(String(value), name, true) ? MASK : value;
    if (typeof value !== 'string') return value && typeof value === 'object' ? this.object(value) : value;
    if (!HINT.test(name.slice(-64))) return this.text(value);
    const scheme = SCHEME.exec(value)?.[0] ?? '';
    if (/^cookie$/i.test(name) && value.includes('=')) return this.text(COOKIE + value).slice(COOKIE.length);
    if (this.#isSecret(value.slice(scheme.length).trimEnd(), name)) return scheme + MASK;
    // As in a command line, an operator inside a password stays in sight, with what follows it.
    const head = BEFORE_OPERATOR.exec(value)?.[0];
    return head && this.#isSecret(head, name, true) ? MASK + this.text(value.slice(head.length)) : this.text(value);
  }

  #isSecret(value: string, name: string, onlyPassword = false): boolean {
    const secrecy = secrecyOf(name);
    if (!secrecy || (onlyPassword && secrecy !== 'password')) return false;
    const secret = NO_SINGLE_TOKEN.test(value)
      ? secrecy === 'password' && looksLikePassphrase(value)
      : looksSecret(value, secrecy);
    if (!secret || !isUsed(name, this.#usage())) return secret;
    return looksRandom(value) && !value.includes(' ') && !this.#usage().isDecoded(0);
  }
}
