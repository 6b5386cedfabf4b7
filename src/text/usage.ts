// What a text does with its own words. A value that its line runs is code, whatever it is called.

const SHELL = String.raw`(?:\S{0,20}/)?(?:(?:ba|da|z|k|fi)?sh|python[\d.]{0,5}|node|perl|ruby|php|pwsh|xargs|iex)\b`;
const INTO_SHELL = new RegExp(String.raw`\|&?\s{0,8}(?:(?:sudo|env|exec)(?: -\w{1,8})? )?${SHELL}`);
const DECODER = /\bbase(?:32|64|nc) +-{1,2}[a-z]?[dD]|\bxxd +-|\bopenssl +(?:enc|base64)|\btr +\S|\brev\b/;
const EVALUATOR =
  /\beval\b|\b(?:declare|typeset|local) -n|\b(?:exec|system|popen|spawn|run|call|Function)(?:Sync|File)?\s?\(|\biex\b/;
const STARTERS = 'eval|exec|sudo|doas|do|then|else|env|command|nohup|time|xargs|source|(?:ba|z)?sh|git|systemctl';
/** The next word is a program. After a name, as in SQL's `VALUES ($1)`, a bracket starts none. */
const COMMAND_START = String.raw`(?:^|(?<!\\)\n|[;|{\x60]|&[& ]|(?<!\w ?)\(|\b(?:${STARTERS}|ssh \S{1,40}) | -[a-z]?c )[ \t]{0,8}["']?`;
const AT_COMMAND = new RegExp(`${COMMAND_START}(?:\\w{1,40}=\\S{0,40} )?$`);
/** Runs a part of some variable or of the environment: there is no telling which value. */
const RUNS_ANYTHING = new RegExp(
  String.raw`\$\{!|${COMMAND_START}\$(?:\{\w{1,40}(?:[#%/]|:\d)|\((?:env|printenv|set|cut|sed|awk)\b)`,
);
const RUNS_AN_ARGUMENT = new RegExp(String.raw`${COMMAND_START}\$[_\d@*](?!\w)`);
const DUMPS_ENVIRONMENT = /\b(?:env|printenv|set|export -p) ?\|/;
const RUNS_OUTPUT = new RegExp(String.raw`${COMMAND_START}(?:\$\(|\x60) ?$|<\( ?$`);

const EXPANSION = /(?:\$(?:\{#?|env:(?!\w{1,64} ?=)|\({1,2} ?)?|\bprintenv |%(?=\w{1,64}%))([A-Za-z_]\w*)/g;
const MENTION = /(?<![\w-])\w{3,}(?![\w-]|["']?\]? ?[=:])/g;
/** A pipeline that starts from text written in the line itself. */
const PIPELINE = /(?:\b(?:echo|printf|yes)\b|<<<)(?:[^;&\n'"]+|'[^'\n]*'|"[^"\n]*"|(?<=[>|])&)*/g;
const HEREDOC = /<<-? ?["']?(\w+)/;
/** These take no secrets: what looks like one is a file to remove, or a command. */
const OPERANDS =
  /(?<![\w-])(?:rm|rmdir|mv|cp|ln|shred|unlink|chmod|chown|p?kill|killall|tee|truncate|alias) [^\n;|&]*/g;
/** A variable right after these, and not after an option, names what is acted on. */
const AT_TARGET =
  /(?:\b(?:delete|destroy|drop|dropdb|wipe|purge|push|checkout|cd|database|table)(?: -\w{1,2}| \w[\w-]*){0,3} |> ?)["']?$/i;
/** A variable right after these is a host or a file. */
const AT_PLACE =
  /(?:\/\/|@|< ?|\b(?:curl|wget|ssh|scp|rsync|nc|cat|clone|(?:ba|z)?sh)(?: -[a-tv-zA-GI-Z]+)* | (?:-h|--host)[ =])["']?$/;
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

/** `run`: as a program, or as the thing that is acted on. `evaluated`: named on a line that runs text. `place`: as a host or a file. */
type Use = 'run' | 'evaluated' | 'place';

export class Usage {
  readonly #text: string;
  readonly #zones: Uint8Array;
  /** Each use of a variable, as `use name` and as `use name line`. */
  readonly #uses = new Set<string>();
  readonly #lineStarts: number[] = [];
  #assigned?: Set<string>;

  constructor(text: string) {
    this.#text = text;
    this.#zones = new Uint8Array(text.length);
    for (const { 0: match, index } of text.matchAll(OPERANDS)) this.#mark(OPERAND, index, index + match.length);
    for (const { 0: match, index } of text.matchAll(WRAPPED)) this.#mark(PROGRAM, index, index + match.length);
    this.#readLines();
    this.#findPipelines();
    this.#findExpansions();
    this.#findQuotes();
  }

  /** What starts here may be a program, or a thing that is acted on. */
  mayRun(at: number): boolean {
    if (this.#has(OPERAND | RUN, at)) return true;
    return this.#has(PROGRAM, at) && /\s["']?$/.test(this.#text.slice(Math.max(0, at - 2), at));
  }

  /** The text here is decoded and then run, so that even a token of a known shape could carry code. */
  isDecoded(at: number): boolean {
    return this.#has(DECODED, at);
  }

  /** A shell would open a quotation here, and not close one. */
  opensQuote(at: number): boolean {
    return this.#has(OPENS_QUOTE, at);
  }

  /** Whether the variable is used so on the line that holds `at`, or without it, anywhere. */
  is(use: Use, name: string, at?: number): boolean {
    return this.#uses.has(at === undefined ? `${use} ${name}` : `${use} ${name} ${this.#lineOf(at)}`);
  }

  /** Whether the text gives a shell variable of this name a value. */
  assigns(name: string): boolean {
    this.#assigned ??= new Set(this.#text.match(/\b\w+(?==| in )/g));
    return this.#assigned.has(name);
  }

  #note(use: Use, name: string, at: number): void {
    this.#uses.add(`${use} ${name}`).add(`${use} ${name} ${this.#lineOf(at)}`);
  }

  #lineOf(at: number): number {
    let [low, high] = [0, this.#lineStarts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.#lineStarts[middle] ?? 0) <= at) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** What a line runs bears on that line alone, and on its here-document. */
  #readLines(): void {
    let start = 0;
    let heredoc: { end: string; zone: number } | undefined;
    for (const line of this.#text.split('\n')) {
      this.#lineStarts.push(start);
      if (line.trim() === heredoc?.end) heredoc = undefined;
      let zone = heredoc?.zone ?? 0;
      const pipes = INTO_SHELL.test(line);
      const expands = line.includes('$');
      if ((expands && RUNS_ANYTHING.test(line)) || (pipes && DUMPS_ENVIRONMENT.test(line))) zone |= RUN;
      if (expands && RUNS_AN_ARGUMENT.test(line)) zone |= PROGRAM;
      const end = pipes && HEREDOC.exec(line)?.[1];
      if (end && DECODER.test(line)) heredoc = { end, zone: RUN | DECODED };
      else if (end && /\b(?:cut|sed|awk|grep) /.test(line)) heredoc = { end, zone: RUN };
      if (zone) this.#mark(zone, start, start + line.length);
      if (EVALUATOR.test(line)) for (const [name] of line.matchAll(MENTION)) this.#note('evaluated', name, start);
      start += line.length + 1;
    }
  }

  #findPipelines(): void {
    let done = 0;
    for (const { 0: pipeline, index } of this.#text.matchAll(PIPELINE)) {
      if (!INTO_SHELL.test(pipeline) && !this.#follows(RUNS_OUTPUT, index)) continue;
      const zone = DECODER.test(pipeline) ? RUN | DECODED : RUN;
      // What it decodes may be a variable from earlier in the line.
      const start = zone & DECODED && pipeline.includes('$') ? (this.#lineStarts[this.#lineOf(index)] ?? 0) : index;
      this.#mark(zone, Math.max(start, done), index + pipeline.length);
      if (zone & DECODED) done = index + pipeline.length;
    }
  }

  #findExpansions(): void {
    for (const { 1: name = '', index } of this.#text.matchAll(EXPANSION)) {
      const runs = this.#has(OPERAND | DECODED, index) || this.#follows(AT_COMMAND, index);
      if (runs || this.#follows(AT_TARGET, index)) this.#note('run', name, index);
      else if (this.#has(RUN, index)) this.#note('evaluated', name, index);
      if (this.#follows(AT_PLACE, index)) this.#note('place', name, index);
    }
  }

  /** After a doubt, such as an apostrophe in a comment, the next line starts afresh. */
  #findQuotes(): void {
    const text = this.#text;
    for (let at = 0; at >= 0 && at < text.length; ) {
      PLAIN_QUOTING.lastIndex = at;
      const character = text[at] ?? '';
      const isQuote = character === "'" || character === '"';
      if (PLAIN_QUOTING.test(text)) {
        if (isQuote) this.#mark(OPENS_QUOTE, at, at + 1);
        at = PLAIN_QUOTING.lastIndex;
      } else {
        const closing = isQuote && text[at - 1] === ' ' ? text.indexOf(character, at + 1) : -1;
        at = text.indexOf('\n', Math.max(at, closing));
      }
    }
  }

  #follows(pattern: RegExp, at: number): boolean {
    // Where the text is cut, nothing starts.
    return pattern.test(at > 60 ? `_${this.#text.slice(at - 60, at)}` : this.#text.slice(0, at));
  }

  #mark(zone: number, start: number, end: number): void {
    for (let at = start; at < end; at++) this.#zones[at] = (this.#zones[at] ?? 0) | zone;
  }

  #has(zone: number, at: number): boolean {
    return ((this.#zones[at] ?? 0) & zone) !== 0;
  }
}
