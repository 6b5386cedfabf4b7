import type { ParameterExpansionPart, ParsedScript, SyntaxNode, Word, WordPart } from 'unbash';
import type { Findings } from './findings.ts';
import { ANYTHING, hasGlob, isKnown, isNumeric, NUMBER, TOKEN } from './values.ts';
import { isSecretName } from './variables.ts';

/** What expanding a word needs of the walk. */
export interface Scope {
  variables: Map<string, string>;
  /** Judges a substitution, and returns what is known of its output. */
  substitute(script: ParsedScript): string;
  /** Finds the commands inside syntax that we do not follow. */
  search(node: SyntaxNode): void;
}

const MOST_CHOICES = 32;
const LONGEST_VALUE = 65_536;
const ENVIRONMENT: Record<string, string> = {
  PATH: '/usr/bin',
  TMPDIR: '/tmp',
  USER: TOKEN,
  RANDOM: NUMBER,
  UID: NUMBER,
};

/** Works out the values of one command's words, as far as the line tells them. */
export class Expansion {
  /** The words that the shell will expand to file names. */
  readonly globs: string[] = [];
  /** Nothing but quoting and globs was met. */
  plain = true;
  /** The secret variables that were used. */
  readonly secrets: string[] = [];
  readonly #findings: Findings;
  readonly #scope: Scope;

  constructor(findings: Findings, scope: Scope) {
    this.#findings = findings;
    this.#scope = scope;
  }

  /** The arguments that one word becomes. */
  fields(word: Word): string[] {
    if (!word.parts) return [word.value];
    let choices = [''];
    let isGlob = false;
    let splits = false;
    for (const part of word.parts) {
      const pieces = part.type === 'BraceExpansion' ? this.#braces(part) : [this.#piece(part)];
      const isBare = /Expansion$/.test(part.type);
      isGlob ||=
        part.type === 'Glob' || (part.type !== 'SingleQuoted' && /[${]/.test(part.text) && pieces.some(hasGlob));
      splits ||= isBare && pieces.some((piece) => /\s/.test(piece) || piece.includes(ANYTHING) || piece === '');
      choices = choices.flatMap((start) => pieces.map((piece) => start + piece));
      if (choices.length > MOST_CHOICES) choices = [this.#giveUp(word.text)];
    }
    // What is unknown may be several words.
    if (splits)
      choices = choices.flatMap((choice) => choice.replaceAll(ANYTHING, `${ANYTHING} ${ANYTHING}`).match(/\S+/g) ?? []);
    if (isGlob) this.globs.push(...choices);
    return choices;
  }

  /** The value of text that is not split: an assignment's, or a here-document's. */
  text(parts: readonly WordPart[]): string {
    const value = parts
      .map((part) => (part.type === 'BraceExpansion' && !part.parts ? part.text : this.#piece(part)))
      .join('');
    return value.length > LONGEST_VALUE ? ANYTHING : value;
  }

  value(word: Word): string {
    return word.parts ? this.text(word.parts) : word.value;
  }

  /** Bash evaluates a variable's value in arithmetic, and with it any substitution in an index there. */
  isArithmetic(text: string): boolean {
    const names = text.match(/[a-z_]\w*/gi) ?? [];
    return (
      /^[\w\s$()+*/%<>-]*$/.test(text) &&
      !/\$[(\d*-]/.test(text) &&
      names.every((name) => isNumeric(this.#variable(name)))
    );
  }

  #piece(part: WordPart): string {
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
        return part.value;
      case 'Glob':
        return part.parts?.some(({ type }) => /Expansion$/.test(type)) ? this.#unknown(part) : part.value;
      case 'DoubleQuoted':
        return this.text(part.parts);
      case 'CommandExpansion': {
        const written = part.script && writtenText(part.script);
        if (written !== undefined) return written;
        this.plain = false;
        return part.script ? this.#scope.substitute(part.script) : this.#unknown(part);
      }
    }
    this.plain = false;
    if (part.type === 'AnsiCQuoted')
      return isKnown(part.value) && !/\\(0|x0|u0|U0|c)/.test(part.text) ? part.value : this.#unknown(part);
    if (part.type === 'SimpleExpansion') return this.#variable(part.text.slice(1));
    if (part.type === 'ParameterExpansion') return this.#parameter(part);
    if (part.type === 'ArithmeticExpansion' && this.isArithmetic(part.text.slice(3, -2))) return NUMBER;
    if (part.type !== 'ProcessSubstitution' || !part.script || part.operator !== '<') return this.#unknown(part);
    this.#scope.substitute(part.script);
    return '/dev/fd/63';
  }

  #variable(name: string): string {
    const { places, folders } = this.#findings;
    const set = this.#scope.variables.get(name);
    if (set !== undefined && set !== ANYTHING) return set;
    if (set === undefined) {
      if (name === 'HOME') return places.home;
      if (name === 'PWD' && folders.length === 1) return folders[0] ?? ANYTHING;
      if (/^[?$!#]$/.test(name)) return NUMBER;
      if (Object.hasOwn(ENVIRONMENT, name)) return ENVIRONMENT[name] ?? ANYTHING;
    }
    if (isSecretName(name) && (set === undefined || name === name.toUpperCase())) this.secrets.push(name);
    return ANYTHING;
  }

  #parameter(part: ParameterExpansionPart): string {
    const { parameter, operation, text } = part;
    if (/^\$\{(#\w+|PIPESTATUS\[\d\])\}$/.test(text)) return NUMBER;
    if (text === `\${${parameter}}`) return this.#variable(parameter);
    if (!/^\$\{\w+[:#%/+^,-]/.test(text) || !operation) return this.#unknown(part);
    if (operation.type === 'Default' && !operation.operator.includes('=')) {
      const other = this.value(operation.operand);
      if (operation.operator.includes('+')) return /^\w*$/.test(other) ? TOKEN : ANYTHING;
      return this.#variable(parameter) || other;
    }
    // Trimming and replacing can make any name of another.
    if (/[$`]/.test(text.slice(1)) || !/^(Remove|Replace|CaseModification)$|^Slice$/.test(operation.type))
      return this.#unknown(part);
    if (operation.type === 'Slice' && !/^\$\{\w+(: ?-?\d+){1,2}\}$/.test(text)) return this.#unknown(part);
    this.#variable(parameter);
    return ANYTHING;
  }

  #braces(part: Extract<WordPart, { type: 'BraceExpansion' }>): string[] {
    this.plain = false;
    const inner = part.text.slice(1, -1);
    if (/^\d+\.\.\d+$/.test(inner)) return [NUMBER];
    return /^[\w.,/*@:=+-]*$/.test(inner) && inner.includes(',') ? inner.split(',') : [this.#unknown(part)];
  }

  #unknown(part: WordPart): string {
    this.#scope.search(part);
    return this.#giveUp(part.text);
  }

  #giveUp(text: string): string {
    this.plain = false;
    this.#findings.giveUp(text);
    return ANYTHING;
  }
}

/** `$(cat <<'EOF' … EOF)` is how agents quote a long text. */
function writtenText({ commands, errors }: ParsedScript): string | undefined {
  const command = commands[0]?.command;
  if (errors?.length || commands.length !== 1 || command?.type !== 'Command' || command.name?.text !== 'cat')
    return undefined;
  const [document, ...others] = [...command.prefix, ...command.suffix];
  if (document?.type !== 'HereDoc' || others.length > 0 || document.descriptor || !document.closing) return undefined;
  const { text } = document.body;
  if (!document.delimiter?.quoted && /[$`\\]/.test(text)) return undefined;
  // Inside a substitution bash also ends the document at a line such as `EOF)`.
  const endsEarly = text
    .split('\n')
    .some((line) => line.trimStart().startsWith(document.delimiter?.value ?? '') && line.includes(')'));
  return endsEarly ? undefined : (document.operator === '<<-' ? text.replace(/^\t+/gm, '') : text).trimEnd();
}
