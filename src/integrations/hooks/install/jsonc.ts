import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  type Node,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { isPlainObject } from '../../../base/canonical.ts';
import { CountersignError } from '../../../base/errors.ts';
import type { Json, JsonObject } from '../../../base/types.ts';

// Edits to JSON with comments that leave the rest of the text as it is.

export function parseSettings(text: string, file: string): JsonObject {
  const errors: ParseError[] = [];
  const settings: unknown = parse(blankMark(text), errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    throw badSettings(file, `is not valid JSON (${printParseErrorCode(error.error)} on line ${line})`);
  }
  if (settings !== undefined && !isPlainObject(settings)) throw badSettings(file, 'does not hold a JSON object');
  return (settings ?? {}) as JsonObject;
}

export function badSettings(file: string, problem: string): CountersignError {
  return new CountersignError('bad-config', `${file} ${problem}. It was left as it is: mend it and try again.`);
}

/** Adds a value, with what leads to it. An index of -1 appends to a list. The library's own edit reformats neighbours. */
export function add(text: string, path: JSONPath, value: Json): string {
  const root = parseTree(blankMark(text));
  if (!root) return add(`${text}\n{}\n`, path, value);
  const [within, key] = [path.slice(0, -1), path.at(-1)];
  const parent = findNodeAtLocation(root, within);
  if (!parent) return add(text, within, key === -1 ? [value] : { [String(key)]: value });

  const last = parent.children?.at(-1);
  const close = endOf(parent) - 1;
  const offset = text.slice(0, close).trimEnd().length;
  const hasComma = last && commaAfter(text, endOf(last)) !== undefined;
  const comma = last && !hasComma ? [{ offset: endOf(last), length: 0, content: ',' }] : [];
  const label = key === -1 ? '' : `${JSON.stringify(key)}: `;
  const endsOnItsOwnLine = text.slice(offset, close).includes('\n');
  let content = label + JSON.stringify(value);
  if (!last || endsOnItsOwnLine) {
    const step = /^([ \t]+)"/m.exec(text)?.[1] ?? '  ';
    const outer = (text.includes('\r\n') ? '\r\n' : '\n') + step.repeat(within.length);
    content =
      `\n${label}${JSON.stringify(value, null, step)}`.replaceAll('\n', outer + step) + (endsOnItsOwnLine ? '' : outer);
  }
  return applyEdits(text.slice(0, offset) + content + text.slice(offset), comma);
}

/** Removes a property or item with its comma. The library's own removal takes neighbouring comments along. */
export function remove(text: string, path: JSONPath): string {
  const root = parseTree(blankMark(text));
  const value = root && findNodeAtLocation(root, path);
  const node = value?.parent?.type === 'property' ? value.parent : value;
  if (!node) return text;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const end = endOf(node);
  const comma = commaAfter(text, end) ?? (previous && commaAfter(text, endOf(previous)));
  const before = text.slice(0, node.offset);
  // The line break before it goes too, unless it ends a comment and more follows on this line.
  const start = /^,?[ \t]*\r?\n/.test(text.slice(end)) ? before.trimEnd().length : node.offset;
  const cuts = [{ offset: start, length: end - start, content: '' }];
  if (comma !== undefined) cuts.push({ offset: comma, length: 1, content: '' });
  return applyEdits(text, cuts);
}

function commaAfter(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

/** A byte order mark is read as a space, so that it stays in the file and no offset moves. */
function blankMark(text: string): string {
  return text.replace(/^\uFEFF/, ' ');
}
