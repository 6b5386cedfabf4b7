import type { Call, Json } from '../base/types.ts';
import { partsOf } from './behaviour/index.ts';
import type { Part } from './behaviour/part.ts';
import { isAbsolute, resolvePath } from './paths.ts';
import { analyseLine, type ShellLine } from './shell/line.ts';

const SANDBOX_SWITCH =
  /(disable|no|bypass|without)_?sandbox|unsandboxed|(escalated|additional|required|sandbox)_?permissions/i;

interface Inspector {
  touchedBy(subject: Subject): boolean;
}

/** A call as rules look at it. What costs time is worked out when it is first needed. */
export class Subject {
  readonly call: Call;
  /** The argument that holds its shell line, if it has one or seems to. */
  readonly commandArgument: string;
  readonly commandText: string | undefined;
  readonly #protectedFiles: Inspector;
  #isProtected: boolean | undefined;
  #overridesSandbox: boolean | undefined;
  #parts: Part[] | undefined;
  #line: ShellLine | undefined;
  #tokens: Set<string> | undefined;

  constructor(call: Call, protectedFiles: Inspector) {
    this.call = call;
    this.#protectedFiles = protectedFiles;
    this.commandArgument = call.display?.kind === 'command' ? call.display.command : 'command';
    this.commandText = lineOf(this.argument(this.commandArgument));
  }

  /** The door vouches that this is a line for bash. */
  get isBash(): boolean {
    const { display } = this.call;
    return display?.kind === 'command' && display.syntax !== 'other' && this.text(display.command) !== undefined;
  }

  /** What the call does, part by part. There is at least one. */
  get parts(): Part[] {
    this.#parts ??= partsOf(this);
    return this.#parts;
  }

  get line(): ShellLine | undefined {
    if (this.commandText !== undefined) this.#line ??= analyseLine(this.commandText);
    return this.#line;
  }

  /** Nothing acts but the line's commands, not even variables that are passed beside it. */
  get isPlain(): boolean {
    const env = this.argument('env');
    return this.line?.plain === true && !(typeof env === 'object' && isSet(env));
  }

  /** Whatever could be a name or a path in the line, even inside another language's string. */
  get tokens(): Set<string> {
    if (!this.#tokens) {
      const words = this.line?.commands.flatMap((command) => command.words) ?? [];
      const whole = new Set([...words, ...(this.line?.redirects ?? [])]);
      const pieces = [this.commandText ?? '', ...whole].join(' ').split(/[\s'"`=,;|&<>()]+/);
      for (const piece of pieces) whole.add(piece);
      this.#tokens = whole;
    }
    return this.#tokens;
  }

  /** The folder that the call names as its own. */
  get cwd(): string | undefined {
    const { display } = this.call;
    return this.text((display?.kind === 'command' && display.cwd) || 'cwd') || undefined;
  }

  /** The project, where it is a folder and not just a name. */
  get project(): string | undefined {
    const { project } = this.call.scope;
    return project && isAbsolute(project) ? resolvePath(project) : undefined;
  }

  /** What relative paths start from, where that is known. */
  get base(): string | undefined {
    const { cwd, project } = this;
    const base = cwd ? resolvePath(cwd, project) : project;
    return base && isAbsolute(base) ? base : undefined;
  }

  get overridesSandbox(): boolean {
    const { args } = this.call;
    this.#overridesSandbox ??= Object.keys(args).some(
      (name) => SANDBOX_SWITCH.test(name) && isSet(args[name]) && args[name] !== 'use_default',
    );
    return this.#overridesSandbox;
  }

  /** It touches a coding agent's settings or our own files. */
  get isProtected(): boolean {
    this.#isProtected ??= this.#protectedFiles.touchedBy(this);
    return this.#isProtected;
  }

  /** An argument by its name, or a nested one by `outer.inner`. */
  argument(name: string): Json | undefined {
    const { args } = this.call;
    if (Object.hasOwn(args, name)) return args[name];
    if (!name.includes('.')) return undefined;
    let value: Json | undefined = args;
    for (const step of name.split('.')) {
      if (typeof value !== 'object' || !value || Array.isArray(value) || !Object.hasOwn(value, step)) return undefined;
      value = value[step];
    }
    return value;
  }

  text(name: string): string | undefined {
    const value = this.argument(name);
    return typeof value === 'string' ? value : undefined;
  }
}

function lineOf(value: Json | undefined): string | undefined {
  if (typeof value === 'string') return value;
  if (!Array.isArray(value) || !value.every((word) => typeof word === 'string')) return undefined;
  return value.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
}

function isSet(value: Json | undefined): boolean {
  return typeof value === 'object' && value ? Object.keys(value).length > 0 : Boolean(value);
}
