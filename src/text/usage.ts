/** What a text does with its own words. A value that it runs is code, whatever it is called. */

const SHELL = String.raw`(?:\S{0,20}/)?(?:(?:ba|da|z|k|fi)?sh|python[\d.]{0,5}|node|perl|ruby|php|pwsh|xargs|iex)\b`;
const INTO_SHELL = new RegExp(String.raw`\|&?\s{0,8}(?:(?:sudo|env|exec)(?: -\w{1,8})? )?${SHELL}`);
const DECODER = /\bbase(?:32|64|nc) +-{1,2}[a-z]?[dD]|\bxxd +-|\bopenssl +(?:enc|base64)|\btr +\S|\brev\b/;
const EVALUATOR =
  /\beval\b|\b(?:declare|typeset|local) -n|\b(?:exec|system|popen|spawn|run|call|Function)(?:Sync|File)?\s?\(|\biex\b/;
const COMMAND_START = String.raw`(?:^|[\n;|&(]|\b(?:eval|exec|sudo|do|then) | -c )[ \t]{0,8}["']?`;
/** Runs a part of some variable, an argument or the environment: there is no telling which value. */
const RUNS_ANYTHING = new RegExp(
  String.raw`\$\{!|${COMMAND_START}\$(?:\{\w{1,40}(?:[#%/]|:\d)|[_\d@*](?!\w)|\((?:env|printenv|set|cut|sed|awk)\b)`,
);
const DUMPS_ENVIRONMENT = /\b(?:env|printenv|set|export -p) ?\|/;
const RUNS_OUTPUT = new RegExp(String.raw`${COMMAND_START}(?:\$\(|\x60) ?$|<\( ?$`);

const EXPANSION = /(?:\$(?:\{#?|env:(?!\w{1,64} ?=)|\({1,2} ?)?|\bprintenv |%(?=\w{1,64}%))([A-Za-z_]\w*)|\n/g;
/** A pipeline that starts from text written in the line itself. */
const PIPELINE = /(?:\b(?:echo|printf|yes)\b|<<<)(?:[^;&\n'"]+|'[^']*'|"[^"]*"|(?<=[>|])&)*/g;
const HEREDOC_LINE = /^.*<<.*$/gm;
/** These take no secrets: what looks like one is a file to remove, or a command. */
const OPERANDS =
  /(?<![\w-])(?:rm|rmdir|mv|cp|ln|shred|unlink|chmod|chown|p?kill|killall|tee|truncate|alias) [^\n;|&]*/g;
/** Here the word after `--token` or `token:` can be the program to start. */
const WRAPPED =
  /\b(?:ssh|sudo|doas|env|exec|xargs|nice|nohup|time|timeout|watch|flock)(?: +-\S*(?: +[^\s-]\S*)?)+ +\S+/g;
/** One stretch of text whose quoting leaves no doubt. */
const PLAIN_QUOTING = /[^'"`\\#]+|\\\n|#[^'"`\n]*|'[^'\n\\]*'|"(?:[^"\n`\\$]|\$(?![({]))*"/y;

const OPERAND = 1;
const RUN = 2;
const DECODED = 4;
const OPENS_QUOTE = 8;
const PROGRAM = 16;

export class Usage {
  readonly #text: string;
  readonly #zones: Uint8Array;
  /** For each variable, the numbers of the lines that expand it. */
  readonly #expansions = new Map<string, Set<number>>();
  readonly #lineStarts = [0];
  readonly #evaluates: boolean;
  #mentions?: Map<string, number>;

  constructor(text: string) {
    this.#text = text;
    this.#zones = new Uint8Array(text.length);
    this.#evaluates = EVALUATOR.test(text);
    this.#findExpansions();
    this.#findRuns();
    for (const { 0: match, index } of text.matchAll(OPERANDS)) this.#mark(OPERAND, index, index + match.length);
    for (const { 0: match, index } of text.matchAll(WRAPPED)) this.#mark(PROGRAM, index, index + match.length);
    PLAIN_QUOTING.lastIndex = 0;
    for (let match = PLAIN_QUOTING.exec(text); match; match = PLAIN_QUOTING.exec(text)) {
      if (/^['"]/.test(match[0])) this.#mark(OPENS_QUOTE, match.index, match.index + 1);
    }
  }

  /** What starts here is a program, or a thing that is acted on. */
  isOperand(at: number): boolean {
    if (this.#has(OPERAND, at)) return true;
    return this.#has(PROGRAM, at) && /\s["']?$/.test(this.#text.slice(Math.max(0, at - 2), at));
  }

  /** The text here is handed to an interpreter. */
  isRun(at: number): boolean {
    return this.#has(RUN, at);
  }

  /** The text here is decoded and then run, so that even a token of a known shape could carry code. */
  isDecoded(at: number): boolean {
    return this.#has(DECODED, at);
  }

  /** A shell would certainly open a quotation here, and not close one. */
  opensQuote(at: number): boolean {
    return this.#has(OPENS_QUOTE, at);
  }

  expands(name: string): boolean {
    return this.#expansions.has(name);
  }

  expandsOnLine(name: string, at: number): boolean {
    const lines = this.#expansions.get(name);
    if (!lines) return false;
    let [low, high] = [0, this.#lineStarts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.#lineStarts[middle] ?? 0) <= at) low = middle;
      else high = middle - 1;
    }
    return lines.has(low);
  }

  /** Whether the text evaluates something, and names this variable more often than it sets it. */
  mayEvaluate(name: string): boolean {
    if (!this.#evaluates) return false;
    if (!this.#mentions) {
      this.#mentions = new Map();
      for (const [word] of this.#text.matchAll(/\w{3,}/g))
        this.#mentions.set(word, (this.#mentions.get(word) ?? 0) + 1);
    }
    return (this.#mentions.get(name) ?? 0) > 1;
  }

  #findExpansions(): void {
    for (const { 1: name, index } of this.#text.matchAll(EXPANSION)) {
      if (name === undefined) this.#lineStarts.push(index + 1);
      else this.#expansions.set(name, (this.#expansions.get(name) ?? new Set()).add(this.#lineStarts.length - 1));
    }
  }

  #findRuns(): void {
    const text = this.#text;
    const pipes = INTO_SHELL.test(text);
    let everywhere = RUNS_ANYTHING.test(text) || (pipes && DUMPS_ENVIRONMENT.test(text)) ? RUN : 0;
    for (const { 0: pipeline, index } of text.matchAll(PIPELINE)) {
      if (!INTO_SHELL.test(pipeline) && !RUNS_OUTPUT.test(text.slice(Math.max(0, index - 24), index))) continue;
      const zone = DECODER.test(pipeline) ? RUN | DECODED : RUN;
      this.#mark(zone, index, index + pipeline.length);
      if (zone & DECODED && pipeline.includes('$')) everywhere |= zone;
    }
    for (const [line] of pipes ? text.matchAll(HEREDOC_LINE) : []) {
      if (!INTO_SHELL.test(line)) continue;
      if (DECODER.test(line)) everywhere |= RUN | DECODED;
      else if (/\b(?:cut|sed|awk|grep) /.test(line)) everywhere |= RUN;
    }
    if (everywhere) this.#mark(everywhere, 0, text.length);
  }

  #mark(zone: number, start: number, end: number): void {
    for (let at = start; at < end; at++) this.#zones[at] = (this.#zones[at] ?? 0) | zone;
  }

  #has(zone: number, at: number): boolean {
    return ((this.#zones[at] ?? 0) & zone) !== 0;
  }
}
