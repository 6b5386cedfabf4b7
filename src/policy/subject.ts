import type { Call, Json } from '../base/types.ts';
import { partsOf } from './behaviour/index.ts';
import type { Part } from './behaviour/part.ts';
import { quoteWords } from './behaviour/values.ts';
import { isAbsolute, resolvePath } from './paths.ts';
import type { ProtectedFiles } from './protected.ts';

const SANDBOX_SWITCH =
  /(disable|no|bypass|without)_?sandbox|unsandboxed|(escalated|additional|required|sandbox)_?permissions/i;

/** A call as rules look at it. What costs time is worked out when it is first needed. */
export class Subject {
  readonly call: Call;
  /** The argument that holds its shell line, if it has one or seems to. */
  readonly commandArgument: string;
  readonly commandText: string | undefined;
  readonly #protectedFiles: ProtectedFiles;
  #names: string[] | undefined;
  #base: string | undefined;
  #overridesSandbox: boolean | undefined;
  #parts: Part[] | undefined;
  #isProtected: boolean | undefined;

  constructor(call: Call, protectedFiles: ProtectedFiles) {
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

  /** Of its arguments. */
  get names(): string[] {
    this.#names ??= Object.keys(this.call.args);
    return this.#names;
  }

  /** What the call does, part by part. There is at least one. */
  get parts(): Part[] {
    this.#parts ??= partsOf(this, this.#protectedFiles.paths);
    return this.#parts;
  }

  /** The arguments by which a rule speaks of each file of the call. */
  get fileArguments(): string[] {
    const { display } = this.call;
    return display && 'path' in display ? [display.path] : ['path', 'file_path', 'paths'];
  }

  /** The call as if it named only this part's file, once for each name that the file has. */
  viewsOf(part: Part): Subject[] {
    const { args } = this.call;
    if (this.commandText !== undefined || !part.file) return [];
    const names = this.fileArguments;
    return part.file.map((path) => {
      const named = Object.fromEntries(names.map((name) => [name, path]));
      return new Subject({ ...this.call, args: { ...args, ...named }, canonicalArgs: undefined }, this.#protectedFiles);
    });
  }

  /** Variables are passed beside the line. */
  get passesVariables(): boolean {
    const env = this.argument('env');
    return typeof env === 'object' && isSet(env);
  }

  /** The folder that the call names as its own. */
  get cwd(): string | undefined {
    const { display } = this.call;
    return this.text((display?.kind === 'command' && display.cwd) || 'cwd') || undefined;
  }

  /** The project, where it is a folder and not just a name. */
  get project(): string | undefined {
    const { display, scope } = this.call;
    const project = (display?.worktree && this.text(display.worktree)) || scope.project;
    return project && isAbsolute(project) ? resolvePath(project) : undefined;
  }

  /** What relative paths start from, where that is known. */
  get base(): string | undefined {
    const { cwd, project } = this;
    this.#base ??= cwd ? resolvePath(cwd, project) : project;
    return this.#base && isAbsolute(this.#base) ? this.#base : undefined;
  }

  get overridesSandbox(): boolean {
    const { args } = this.call;
    this.#overridesSandbox ??= this.names.some(
      (name) => SANDBOX_SWITCH.test(name) && isSet(args[name]) && args[name] !== 'use_default',
    );
    return this.#overridesSandbox;
  }

  /** It touches a coding agent's settings or our own files. */
  get isProtected(): boolean {
    this.#isProtected ??= this.parts.some((part) => part.protected);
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
  return quoteWords(value);
}

function isSet(value: Json | undefined): boolean {
  return typeof value === 'object' && value ? Object.keys(value).length > 0 : Boolean(value);
}
