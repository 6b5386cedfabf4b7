import {
  applyEdits,
  createScanner,
  type FormattingOptions,
  findNodeAtLocation,
  type JSONPath,
  modify,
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
  const settings: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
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

/** Sets a value. An index of -1 appends to a list. */
export function set(text: string, path: JSONPath, value: Json): string {
  return applyEdits(text, modify(text, path, value, { formattingOptions: formatOf(text) }));
}

/** Removes a property or item with its comma. The library's own removal takes neighbouring comments along. */
export function remove(text: string, path: JSONPath): string {
  const root = parseTree(text);
  const value = root && findNodeAtLocation(root, path);
  const node = value?.parent?.type === 'property' ? value.parent : value;
  if (!node) return text;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const end = node.offset + node.length;
  const comma = commaAfter(text, end) ?? (previous && commaAfter(text, previous.offset + previous.length));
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

function formatOf(text: string): FormattingOptions {
  const indent = /^([ \t]+)"/m.exec(text)?.[1] ?? '  ';
  return { insertSpaces: !indent.includes('\t'), tabSize: indent.length, eol: text.includes('\r\n') ? '\r\n' : '\n' };
}
