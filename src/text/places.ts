/** Places where a secret stands without a telling name. */
import type { Secrecy } from './looks.ts';

/** The rest of a command, over continued lines too. */
const REST = String.raw` [^\n;|&]*(?:(?<=\\)\n[^\n;|&]*)*`;
const WORD = String.raw`[^\s;|&]{1,200}`;

/** Options that carry a secret only for certain programs: the program, then what comes just before the value. */
const BY_PROGRAM: [program: string, before: RegExp, Secrecy][] = [
  ['curl', / (?:-[a-zA-Z]{0,4}u ?|--(?:proxy-)?user[ =])["']?[\w.@+-]{0,128}:/g, 'password'],
  ['curl', / -b ["']?[\w.-]{1,64}=/g, 'maybe'],
  ['https?|xh', / -a ["']?[\w.@+-]{1,128}:/g, 'password'],
  ['sqlcmd|bcp|unzip|zip|mosquitto_[ps]ub|ipmitool', / -P /g, 'password'],
  ['(?:mysql|mariadb)[a-z-]{0,8}|7z|unrar', / -p(?=\S)/g, 'password'],
  ['mongo(?:sh|dump|restore|export|import)?|twine|cqlsh|cypher-shell|poetry publish', / -p ?/g, 'password'],
  ['(?:docker|podman|buildah|skopeo|oras|az|oc|cf|registry) login', / -p ?/g, 'password'],
  ['sshpass', /^sshpass -p ?/g, 'password'],
  ['(?:redis|valkey)-cli', / -a /g, 'password'],
  ['ldap[a-z]{3,6}|add-(?:generic|internet)-password', / -w /g, 'password'],
  ['smbclient', / -U ["']?[\w./-]{1,64}%/g, 'password'],
  ['ssh-keygen', / -[NP] /g, 'password'],
  ['openssl', / -k | -pass(?:in|out|word)? pass:/g, 'password'],
  [
    'htpasswd',
    new RegExp(String.raw`^htpasswd (?=.{0,20}?-[a-zA-Z]{0,4}b)(?:${WORD} ){2,7}?(?=[^\s>]+ ?(?:$|>))`, 'g'),
    'password',
  ],
  ['rabbitmqctl', / (?:add_user|change_password) \S{1,64} /g, 'password'],
  ['net user', /^net user \S{1,64} /g, 'password'],
  ['ConvertTo-SecureString', /^\S+ (?:-String )?/g, 'password'],
  ['(?:vault|bao) login', / login /g, 'token'],
  ['gh secret set', / (?:-b|--body)[ =]/g, 'password'],
  [
    'ssm put-parameter(?![^;|&]{0,400}?--type[ =]String)|ssm put-parameter(?=[^;|&]{0,400}?(?:pass|secret|token|key))|keyvault secret set',
    / --value[ =]/g,
    'password',
  ],
  ['ssm put-parameter', / --value[ =]/g, 'maybe'],
  [
    '(?:vault|bao) kv (?:put|patch)|secrets set',
    / (?!user|host|port|name|env|region)[A-Za-z_][\w-]{0,63}=/g,
    'password',
  ],
  ['create secret', / --from-literal[ =]["']?(?!user|host|port|name)[\w.-]{1,64}=/g, 'password'],
];

/** The statement, then what comes just before the value within it. */
export const OPTIONS: [RegExp, RegExp, Secrecy][] = [
  ...BY_PROGRAM.map(([program, before, secrecy]): [RegExp, RegExp, Secrecy] => [
    new RegExp(String.raw`\b(?:${program})${REST}`, 'g'),
    before,
    secrecy,
  ]),
  [/["'](?:mysql|mariadb)[a-z-]{0,8}["'],[^\n\]]*/g, /["']-p(?=[^"'])/g, 'password'],
  [/\bcookie: [^\n"']*/gi, /=/g, 'maybe'],
];

/** Each finds where a value starts. */
export const INTRODUCTIONS: [RegExp, Secrecy][] = [
  [/\bbearer +(?![a-z]{1,15}\b(?![\w-]))/gi, 'token'],
  [/(?:\bpassword(?: is |：)|密[码钥][:：是] ?)(?=[!-~]{0,40}\d)/gi, 'password'],
  [/\bidentified (?:with \w{1,40} )?by +(?=["'])/gi, 'password'],
  [/\b(?:with|encrypted|login|(?:user|role) \S{1,64}) password +(?=\\?["'])/gi, 'password'],
  [/\bset password for \S{1,100} ?= ?(?:password\()?(?=["'])/gi, 'password'],
  // What stands in for a missing variable.
  [/\$\{\w{0,40}(?:PASSWORD|PASSWD|SECRET|TOKEN|API_KEY):?[-=]/g, 'password'],
  [/(?:PASSWORD|SECRET|TOKEN|API_KEY)(?:["']\])? (?:\|\||\?\?) (?=["'])/g, 'password'],
  [/(?:password|secret|token|apikey)" value=(?=")/gi, 'password'],
  // Typed into a browser's password field.
  [/\b(?:fill|type)[( ]["'][^\n ]{0,40}passw(?:or)?d[^\n ,]{0,20},? (?=["'])/gi, 'password'],
  [/passw(?:or)?d[^\n ()]{0,20}\)\.(?:fill|type|send_?keys)\((?=["'])/gi, 'password'],
];

/** Each finds a whole value, as its last group. */
export const ENCLOSED: [RegExp, Secrecy][] = [
  // A manual's `user:password@` is none. After a port, `#` or `?` would end the host.
  [
    /:\/\/(?!user(?:name)?:(?:pass(?:word|wd)?|PASS(?:WORD)?)@)[\w.%+@-]{0,128}:((?:[a-zA-Z][\w!%*+,.:=@^~$&#?-]{0,255}|[\w!%*+,.:=@^~$&-]{1,256}))(?=@[\w[$])/g,
    'password',
  ],
  // With a slash or a bracket in it, unless it follows a host or a drive, or starts as a port does.
  [
    /:\/\/(?![A-Za-z]:\/|(?:(?:local)?host|[\w.-]{1,128}\.(?:com|org|net|io|dev)):)[\w.%+-]{0,128}:(?!\d+[/?#]|port\/)(?=[^\s@]{0,255}[/()])((?:[\w!%*+,.:=@^~&#?/()-]|\$(?!\()){1,256})(?=@(?!sha\d)[\w[$])/g,
    'password',
  ],
  [
    /(?<![^\s"'=])[a-z_][\w-]{0,31}:((?=[^\s@]{0,40}(?:\d[^\s@]{0,40}[!$%^*A-Z]|[A-Z][^\s@]{0,40}\d|@tcp\())\w[\w!%*+=^~$-]{2,63})(?=@(?!sha\d)[a-z])/g,
    'password',
  ],
  [/:\/\/([\w-]{20,256})(?=:?@[\w[])/g, 'maybe'],
  [/ (?:-u|--user) ["']?([\w-]{20,256})(?=:[xX]?["' ])/g, 'maybe'],
  [/\becho ["']?[\w.-]{1,32}:([\w!#%+=@^.$-]{1,256})(?=["']? ?\| ?(?:sudo )?chpasswd)/g, 'password'],
  [/[?&]key=([\w-]+)/g, 'maybe'],
  [/<(password|secret|token|apikey)>([\w!#%+/=@^.$-]{1,256})(?=<\/\1>)/gi, 'password'],
  [
    /\b(?:echo (?:-n )?|printf (?:["']?%s["']? )?)["']?([\w!#%+/=@^.$-]{1,256})(?=["']? ?\|[^\n;|&]{0,100}(?:-stdin|--with-token|sudo -S|secrets? (?:put|set|create|versions add)))/g,
    'password',
  ],
];

const PROGRAM = String.raw`mysql|mariadb|\b(?:${BY_PROGRAM.map(([program]) => program).join('|')}) `;

/** Each place above holds one of these, or a name's hint. */
export const PLACE_HINT = `bearer |identified |密[码钥]|@|sudo -S|-stdin|${PROGRAM}`;

// Each pattern of a table holds its table's hint, so most prose is spared the table.
export const OPTIONS_HINT = new RegExp(`cookie: |${PROGRAM}`, 'i');
export const INTRODUCTIONS_HINT = /bearer |identified |密|passw|secret|token|api_?key/i;
export const ENCLOSED_HINT = /[@<|]|key=| -(?:u|-user) /;
