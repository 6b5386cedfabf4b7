import { CountersignError } from '../base/errors.ts';
import type { Display, Facts, JsonObject } from '../base/types.ts';
import { maskSecrets } from './mask.ts';
import { ArgumentMasker } from './mask-arguments.ts';

/** What a person is shown of a call: every argument once, arranged by the tool's `display`, with secrets masked. */
export function factsOf(args: JsonObject, display?: Display, masker = new ArgumentMasker(args)): Facts {
  return arrange(args, display, masker);
}

const AS_IT_IS: Pick<ArgumentMasker, 'text' | 'object'> = { text: (text) => text, object: (object) => object };

/** Without a masker, for arguments that have been masked. */
export function arrange(args: JsonObject, display?: Display, masker = AS_IT_IS): Facts {
  if (!display) return { params: masker.object(args) };
  const shown = new Set<string>();
  const take = (name: string): string => {
    const value = Object.hasOwn(args, name) ? args[name] : undefined;
    if (typeof value !== 'string') throw badDisplay(name, value === undefined ? 'is missing' : 'is not a string');
    if (shown.has(name)) throw badDisplay(name, 'it has already named');
    shown.add(name);
    return masker.text(value);
  };
  const action = actionOf(display, take);
  const rest = Object.fromEntries(Object.entries(args).filter(([name]) => !shown.has(name)));
  return { ...action, params: masker.object(rest) };
}

/** Reads the arguments back from the facts, masked as they are there. */
export function argsOf({ command = '', cwd = '', diff, params }: Facts, display?: Display): JsonObject {
  const args: JsonObject = { ...params };
  if (display?.kind === 'command') {
    args[display.command] = command;
    if (display.cwd) args[display.cwd] = cwd;
  } else if (display?.kind === 'diff' && diff) {
    args[display.path] = diff.path;
    if (display.removed) args[display.removed] = sideOf(diff.patch, '-');
    if (display.added) args[display.added] = sideOf(diff.patch, '+');
  }
  return args;
}

function sideOf(patch: string, sign: '-' | '+'): string {
  const lines = patch.split('\n').filter((line) => line.startsWith(sign));
  return lines.map((line) => line.slice(1)).join('\n');
}

function actionOf(display: Display, take: (name: string) => string): Omit<Facts, 'params'> {
  if (display.kind === 'command') {
    const command = take(display.command);
    return display.cwd === undefined ? { command } : { command, cwd: take(display.cwd) };
  }
  if (display.kind !== 'diff') return {};
  const path = take(display.path);
  const removed = display.removed === undefined ? '' : take(display.removed);
  const added = display.added === undefined ? '' : take(display.added);
  return { diff: { path, patch: patchOf(removed, added) } };
}

/** A final newline shows as a last, empty line, so both texts can be read back from the patch exactly. */
function patchOf(removed: string, added: string): string {
  return [signed('-', removed), signed('+', added)].filter(Boolean).join('\n');
}

function signed(sign: string, text: string): string {
  return text && sign + text.split('\n').join(`\n${sign}`);
}

function badDisplay(name: string, fault: string): CountersignError {
  const quoted = JSON.stringify(maskSecrets(name).slice(0, 100));
  return new CountersignError(
    'bad-request',
    `display names the argument ${quoted}, which ${fault}. Name each string argument at most once, or leave display out.`,
  );
}
