/** Secrets that their shape gives away, wherever they stand. */
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { looksLikePath, looksRandom } from './looks.ts';

export type Range = [start: number, end: number];

/** How the tokens that secretlint knows begin. */
const LINTED =
  'gh[pousr]_|github_pat_|glpat-|npm_|xox[abpor]-|xapp-|gsk_|hf_|lin_api_|ntn_|shp(?:pa|ca|at|ss)_|glc_|glsa_|ops_ey|' +
  'hv[sbr]\\.|vc[piark]_|dapi|dckr_pat_|figd_|AKIA|ASIA';
const CANDIDATE = new RegExp(`(?:${LINTED})[\\w.+/=-]{16,}`, 'g');
const WHOLE_TOKEN = new RegExp(`^(?:${LINTED})[\\w.+/=-]{16,}$`);
// These rules read files, take in a host or a whole line, or obey a `secretlint-disable` in the text.
const UNFIT = /-(?:gcp|basicauth|database-connection-string|privatekey|sendgrid|filter-comments)$/;

/** Not inside a word, though maybe after an escape such as `\n` or `%20`. */
const START = String.raw`(?<![\w-](?<!\\[nrt]|%[\dA-F]{2}))`;
const PREFIXED = [
  String.raw`sk-(?=[\w-]{0,40}[A-Z\d]|[a-z]{20}|(?:proj|ant|live|test)-)[\w-]{20,}`, // OpenAI, Anthropic and their like
  String.raw`(?:[sr]k_(?:live|test)|whsec)_\w{16,}`, // Stripe
  String.raw`AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{20,}`, // Google
  String.raw`(?:pypi-AgE|xai-|pplx-|sbp_|do[opr]_v1_|gl(?:rt|dt|ptt)-|AGE-SECRET-KEY-)[\w-]{30,}`,
  String.raw`(?:sntry[su]_|ATATT3|PMAK-|nvapi-|r8_|tvly-|sb_secret_|tskey-|dp\.(?:st|pt|sa)\.)[\w=-]{30,}`,
  String.raw`re_[A-Za-z\d]{8}_(?=[a-z]{0,20}[A-Z\d])[A-Za-z\d]{24}`, // Resend
  // Lengths and letters that secretlint does not expect.
  String.raw`(?:gh[pousr]|npm|hf)_[A-Za-z\d]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|hvs\.[\w-]{24,}`,
  String.raw`(?:xox[abprse]|xapp)-\d[A-Za-z\d-]{16,}|A[KS]IA[A-Z\d]{16}\b`,
  String.raw`SG\.[\w-]{22}\.[\w-]{43}`, // SendGrid
  String.raw`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{16,}`, // JWT
  String.raw`[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,}`, // Discord
];
const SHAPES = [
  new RegExp(`${START}(${PREFIXED.join('|')})`, 'g'),
  /(?<!%\d?)(\d{5,16}(?::|%3A)[\w-]{34,46})(?![\w-])/g, // Telegram, whose URLs put `bot` right before it
  /Bearer \d{1,12}\|([A-Za-z\d]{40,})/g, // Laravel
  /hooks\.slack\.com\/(?:services|workflows|triggers)\/\w{1,20}\/\w{1,20}\/(?:\d{1,20}\/)?(\w{16,})/g,
  /discord(?:app)?\.com\/api\/(?:v\d\d?\/)?webhooks\/\d{1,24}\/([\w-]{30,})/g,
];

const KEY_HEADER = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s{1,40}[A-Z][\w-]{1,20}: .{1,80}){0,4}/g;
const KEY_LINE = /((?:\s|\\{1,2}[rn]){0,80}-?)([A-Za-z\d+/]+={0,2}|=[A-Za-z\d+/]{4})/y;
const SHORTEST_KEY_LINE = 40;

/** Every shape has an unbroken stretch this long. */
const STRETCH = /(?<![\w+-])[\w+-]{16}|PRIVATE KEY/;
const ANY_SHAPE = new RegExp([CANDIDATE, ...SHAPES, KEY_HEADER].map(({ source }) => source).join('|'));

let reported: Range[] = [];
let scanners: ((content: string) => void)[] | undefined;

/** The rules are called directly: secretlint's own runner is asynchronous, and keeps a timing mark for every call. */
function lint(content: string): Range[] {
  const context = {
    report: ({ range }: { range: Range }) => reported.push(range),
    createTranslator: () => () => ({}),
    sharedOptions: {},
  };
  scanners ??= rules
    .filter((rule) => !UNFIT.test(rule.meta.id))
    .map((rule) => rule.create(context as never, { enableIDScanRule: true }))
    .map((rule) => (text) => rule.file?.({ content: text, filePath: '', ext: '', contentType: 'text' } as never));
  reported = [];
  for (const scan of scanners) scan(content);
  return reported.sort(([a], [b]) => a - b);
}

/** secretlint sees the candidates alone, so that no letter just before a token hides it. */
function linted(text: string): Range[] {
  const candidates = [...text.matchAll(CANDIDATE)];
  if (candidates.length === 0) return [];
  const content = candidates.map(([candidate]) => candidate).join('\n');
  const found: Range[] = [];
  let [current, offset] = [0, 0];
  for (const [start, end] of lint(content)) {
    if (!WHOLE_TOKEN.test(content.slice(start, end))) continue;
    let candidate = candidates[current];
    while (candidate && start > offset + candidate[0].length) {
      offset += candidate[0].length + 1;
      candidate = candidates[++current];
    }
    if (candidate) found.push([candidate.index + start - offset, candidate.index + end - offset]);
  }
  return found;
}

function privateKeys(text: string): Range[] {
  const found: Range[] = [];
  for (const header of text.matchAll(KEY_HEADER)) {
    let range: Range | undefined;
    KEY_LINE.lastIndex = header.index + header[0].length;
    for (let match = KEY_LINE.exec(text); match; match = KEY_LINE.exec(text)) {
      const [, gap = '', line = ''] = match;
      // Pasted into a shell, `reboot` or `/sbin/reboot` between the markers would run.
      const ending = range !== undefined && /^=|=$|[A-Z].*[a-z\d]|[a-z\d].*[A-Z]/.test(line.slice(0, 80));
      if (looksLikePath(line) || !(line.length >= SHORTEST_KEY_LINE || ending || looksRandom(line))) break;
      range = [range?.[0] ?? match.index + gap.length, KEY_LINE.lastIndex];
      if (line.length < SHORTEST_KEY_LINE && !/^(?:\s|\\n){1,4}=/.test(text.slice(range[1], range[1] + 9))) break;
    }
    if (range) found.push(range);
  }
  return found;
}

/** A name can be registered in a token's shape. An underscore rules that out. */
function isHost(text: string, [start, end]: Range): boolean {
  const lastLabel = text.slice(start, end).split('.').at(-1) ?? '';
  if (!/^[A-Za-z\d-]{1,63}$/.test(lastLabel)) return false;
  const after = text.slice(end, end + 16);
  return /^\.[a-z]{2,12}(?![\w-])/.test(after) || (text.endsWith('://', start) && !/^[@:]/.test(after));
}

/** Short words in lower case after a slash, such as `sk-learn-experiments-2027`, name a file or a folder. */
function isFileName(text: string, [start, end]: Range): boolean {
  const parts = text[start - 1] === '/' ? text.slice(start, end).split(/[-_]/) : [];
  const words = parts.filter((part) => /^[a-z]{4,}$/.test(part) && /[g-z]/.test(part));
  return words.length >= 2 && parts.every((part) => /^[a-z\d]{0,15}$/.test(part));
}

export function findTokens(text: string): Range[] {
  if (!STRETCH.test(text) || !ANY_SHAPE.test(text)) return [];
  const shaped = SHAPES.flatMap((shape) =>
    Array.from(text.matchAll(shape), ({ 0: match, 1: token = '', index }): Range => {
      const end = index + match.length;
      return [end - token.length, end];
    }),
  );
  return [...linted(text), ...shaped, ...privateKeys(text)].filter(
    (range) => !isHost(text, range) && !isFileName(text, range),
  );
}
