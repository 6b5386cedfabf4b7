// What names and values look like. Nothing here knows the text around them.

/** `password`: any value is a secret. `token`: any of some length. `maybe`: only one that looks random. */
export type Secrecy = 'password' | 'token' | 'maybe';

/** Every secret-looking name holds one of these. */
export const NAME_HINT = 'pass|pwd|_pw\\b|secret|token|key|auth|cred|cookie|sig|jwt|_pat\\b';

/** What an `Authorization` header puts before its token. */
export const SCHEMES = 'bearer|basic|token|bot|api-?key|key|oauth|ssws|splunk|negotiate|ntlm';

/** Names of targets: an object, a page, a coin, an upstream. */
const NOT_SECRET = new RegExp(
  `bypass$|(?:^|_)(?:${[
    '(?:object|s3|file|partition|sort|row|issue|project|public|pub|idempotency|cache|primary|foreign|host)_key',
    '(?:from|to|buy|sell|input|output|base|quote|source|src|target|dest|dst|page|next|continuation|max|progress|cancellation|lock)_tokens?',
    '(?:proxy|fastcgi|uwsgi|scgi|grpc|memcached|render|first|second|single|multi|last|next)_pass',
  ].join('|')})$`,
);
/** Names of switches, such as `ALLOW_EMPTY_PASSWORD`. */
const SWITCH = /^_*(?:no|alias|ask|use|with|has|is|show|prompt|skip|enable|disable|require)_|(?:^|_)(?:allow|empty)_/;
const SECRECIES: [Secrecy, RegExp][] = [
  ['password', /(?:password|passwd|passphrase|passcode|(?:^|_|ssh|store|key|require|db)pass|_pwd|_pw)(?:_?\d)?$/],
  ['token', /(?:secret|token|authorization)(?:_?\d|_value|_string)?$|secret_key_base$|rediscli_auth$/],
  ['token', /(?:api|access|secret|private|signing|encryption|master|license|account|auth|subscription)_?key(?:_?\d)?$/],
  ['maybe', /(?:^|_)(?:auth|jwt|pat|credentials?|cookie|sig|signature|pwd|secrets|tokens|passwords|api_keys)$|_key$/],
];

export const SHORTEST_SECRET = 3;
const REFERENCE = /^(?:[$~.%*{[=]|--|!\$|![a-z]+\.[a-z]|:?\*+$|[xX]+$|your[-_]|urn:)/;
/** A password that only starts as a reference does. */
const SIGN_FIRST = /^[$%*](?=.{0,64}[a-z])(?=.{0,64}[A-Z])(?=.{0,64}\d)(?!env:)[\w!#$@^]+$/;
const KEYWORD =
  /^(?:true|false|yes|off|enabled|disabled|null|none|nil|undefined|str|string|number|boolean|passphrase|hashed|required|optional|include|write|read|prompt|inherit)$/i;
const HOST_OR_FILE = /^[^/]*\w\.(?:[a-z]{2,12}|[A-Z]{2,12})(?::\d+)?$|^(?:.*@)?(?:localhost|\d+(?:\.\d+){3})(?::\d+)?$/;
const PROPERTY = /^[a-z_]{2,16}(?:\.[A-Za-z_]{1,40}){1,8}$/;
const ACCOUNT_ADDRESS = /^0x[\da-f]{40}$/i;
const BASE64 = /^[A-Za-z0-9+/_-]{20,}={0,2}$/;
const FOLDER_NAME = /^\/?(?:etc|home|root|usr|var|tmp|opt|srv|dev|mnt|s?bin|keys|data|Users|Volumes)\/|^\/[a-z]{5,}\//;
/** A URL, an address, a path from the root, or the file that holds the secret. */
const SURE_PLACE =
  /:\/|^(?:localhost|\d+(?:\.\d+){3})(?::\d+)?$|^\/[a-z.][a-z_.-]*(?:\/|$)|\.(?:txt|json|ya?ml|pem|key|env|conf|html?|php|[cm]?js|py|sh)$/;
/** How a secret store names what it holds. */
const STORED_ELSEWHERE = /:|(?:^|\/)[a-z_-]{3,}\//;

/** How every telling name ends. Most names that hold a hint fail here, at little cost. */
const TELLING_END =
  /(?:word|wd|pw|phrase|code|pass|secret|token|authorization|value|string|base|auth|jwt|pat|credential|cookie|sig|signature|.key)s?[-_. ]?\d?$/i;

export function secrecyOf(name: string): Secrecy | undefined {
  // In lower case, a `key` is mostly the name of an object or a row.
  if (name === 'KEY') return 'maybe';
  if (!TELLING_END.test(name.slice(-20))) return undefined;
  const words = name
    .slice(-64)
    .replace(/([a-z])(?=[A-Z])|[.\- ]/g, '$1_')
    .toLowerCase();
  const secrecy = NOT_SECRET.test(words) ? undefined : SECRECIES.find(([, pattern]) => pattern.test(words))?.[0];
  return secrecy && SWITCH.test(words) ? 'maybe' : secrecy;
}

/** Long, and no word or number that a person would choose. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || !/[A-Za-z]/.test(value)) return false;
  return /\d[A-Za-z]+\d/.test(value) || (shareOf(/[^A-Z]+/g, value) >= 0.25 && shareOf(/[^a-z]+/g, value) >= 0.15);
}

/** Words in lower case, joined as in `prod-db-password`: how people name a stored secret. */
export function looksLikeSlug(value: string): boolean {
  return /^[a-z]{2,20}\d?(?:[-_](?:[a-z]{1,20}\d?|\d{1,4})){1,8}$/.test(value);
}

/** A constant, a type or a property, as in `Keyword.Type`. Random letters fall into much shorter words. */
export function looksLikeCode(value: string): boolean {
  if (!/^[A-Za-z_][\w.#]{0,100}$/.test(value) || !/\.\D.*\D$|^\D*_\D*$/.test(value)) return false;
  return value.replace(/\d/g, '').length >= 3.5 * (value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g)?.length ?? 0);
}

/** Base64 holds slashes too, but is about two-fifths capitals. */
export function looksLikePath(value: string): boolean {
  return value.includes('/') && shareOf(/[^A-Z]+/g, value) < 0.15;
}

function looksLikeBase64(value: string): boolean {
  return BASE64.test(value) && !FOLDER_NAME.test(value) && (!looksLikePath(value) || /^[^/].*=$/.test(value));
}

/** A host, a file or a property, by its form alone. */
export function looksLikePlace(value: string): boolean {
  return HOST_OR_FILE.test(value) || PROPERTY.test(value) || (value.includes('/') && !looksLikeBase64(value));
}

/** A password can have any form, so only a sure path or URL is none. Hosts and folders are mostly in lower case. */
function onlyResemblesPlace(value: string, secrecy: Secrecy): boolean {
  if (secrecy === 'maybe' || FOLDER_NAME.test(value) || SURE_PLACE.test(value)) return false;
  return secrecy === 'password' || (/[A-Z]/.test(value) && /[a-z]/.test(value) && !STORED_ELSEWHERE.test(value));
}

/**
 * Whether one token under a name of this secrecy is a secret, and no path, host, option or reference. Unless it
 * `isLiteral`, it may be a piece of code or of prose.
 */
export function looksSecret(value: string, secrecy: Secrecy, isLiteral = true): boolean {
  const shortest = secrecy === 'password' ? SHORTEST_SECRET : /\d/.test(value) ? 6 : 8;
  if (value.length < shortest || KEYWORD.test(value) || ACCOUNT_ADDRESS.test(value)) return false;
  if (REFERENCE.test(value) && !SIGN_FIRST.test(value)) return false;
  if (looksLikePlace(value) && !(isLiteral && onlyResemblesPlace(value, secrecy))) return false;
  return (secrecy !== 'maybe' && !value.startsWith('-')) || looksRandom(value);
}

/** Three or more plain words, or two and a digit, with nothing of a command's options, paths or operators. */
export function looksLikePassphrase(value: string): boolean {
  if (value.length > 200 || !/^[\p{L}\d]+(?: [\p{L}\d]+)+[.!]?$/u.test(value)) return false;
  return /\d| .* /.test(value);
}

function shareOf(others: RegExp, value: string): number {
  const sample = value.slice(0, 128);
  return sample.replace(others, '').length / sample.length;
}
