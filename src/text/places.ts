/** Places where a secret stands without a telling name. */
import type { Secrecy } from './looks.ts';

/** Each place below holds one of these, or a name's hint. */
export const PLACE_HINT =
  'bearer |identified by|密[码钥]|@|curl |mysql|mariadb|login |mongo|sqlcmd|zip |redis-cli|sudo -S| -a ';

/** Each finds where a value starts. */
export const INTRODUCTIONS: [RegExp, Secrecy][] = [
  [/\bbearer +(?![a-z]{1,15}\b(?![\w-]))/gi, 'token'],
  [/(?:\bpassword(?: is |：)|密[码钥][:：是] ?)(?=[!-~]{0,40}\d)/gi, 'password'],
  [/ -pass(?:in|out) pass:/g, 'password'],
  [/\bidentified by +(?=["'])/gi, 'password'],
];
/** Each finds a whole value, as its last group. */
export const ENCLOSED: [RegExp, Secrecy][] = [
  [/:\/\/[\w.%+@-]{0,128}:((?:[\w!%*+,.:=@^~-]|\$\$){1,256})(?=@[\w[$])/g, 'password'],
  [/:\/\/([\w-]{20,256})(?=:?@[\w[])/g, 'maybe'],
  [/ (?:-u|--user) ["']?([\w-]{20,256})(?=:[xX]?["' ])/g, 'maybe'],
  [/\becho ["']?[\w.-]{1,32}:([\w!#%+=@^.-]{1,256})(?=["']? ?\| ?(?:sudo )?chpasswd)/g, 'password'],
  [/[?&]key=([\w-]+)/g, 'maybe'],
  [/<(password|secret|token|apikey)>([\w!#%+/=@^.-]{1,256})(?=<\/\1>)/gi, 'password'],
  [
    /\becho (?:-n )?["']?([\w!#%+/=@^.-]{1,256})(?=["']? ?\|[^\n;|&]{0,100}(?:-stdin|--with-token|sudo -S))/g,
    'password',
  ],
];
const CURL = /\bcurl [^\n;|&]*(?:(?<=\\)\n[^\n;|&]*)*/g;
/** Options that carry a secret only for certain programs: the statement, then the option within it. */
export const OPTIONS: [RegExp, RegExp, Secrecy][] = [
  [CURL, / (?:-[a-zA-Z]{0,4}u ?|--(?:proxy-)?user[ =])["']?[\w.@+-]{0,128}:/g, 'password'],
  [CURL, / -b ["']?[\w.-]{1,64}=/g, 'maybe'],
  [/\b(?:https?|xh) [^\n;|&]*/g, / -a ["']?[\w.@+-]{1,128}:/g, 'password'],
  [/\b(?:sqlcmd|unzip|zip) [^\n;|&]*/g, / -P /g, 'password'],
  [/\b(?:mysql|mariadb)[a-z-]{0,8} [^\n;|&]*/g, / -p(?=\S)/g, 'password'],
  [
    /\b(?:sshpass|mongo(?:sh|dump|restore)?|(?:docker|podman|az|oc|registry) login) (?:(?!\bssh )[^\n;|&])*/g,
    / -p ?/g,
    'password',
  ],
  [/\bgh secret set [^\n;|&]*/g, / (?:-b|--body)[ =]/g, 'password'],
  [/\bredis-cli [^\n;|&]*/g, / -a /g, 'password'],
  [/\bcookie: [^\n"']*/gi, /=/g, 'maybe'],
];
