import { spawnSync } from 'node:child_process';
import { appendFileSync, chmodSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'dotenv';
import { messageOf } from '../../base/errors.ts';
import { readText } from '../../config/environment.ts';
import { badConfig } from '../../config/mistakes.ts';
import { writeSettings } from '../../integrations/hooks/install/settings-file.ts';

/** The text of a `.env` with one variable set. Every other line stays as it is. */
export function withVariable(text: string, name: string, value: string): string {
  const written = /^[\w@%+=:,./-]*$/.test(value) ? value : `'${value}'`;
  const assignment = new RegExp(`^([ \\t]*(?:export[ \\t]+)?${name}[ \\t]*=)[^\\r\\n#]*?([ \\t]+#.*|[ \\t]*)$`, 'gm');
  const replaced = text.replace(assignment, (_line, start, comment) => start + written + comment);
  // What looked like its line may have been part of another variable's value.
  if (isDeepStrictEqual(parse(replaced), { ...parse(text), [name]: value })) return replaced;
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  return `${text}${text === '' || text.endsWith('\n') ? '' : newline}${name}=${written}${newline}`;
}

/** Sets these variables in one step. The file is private before it holds them. */
export function saveVariables(file: string, values: [name: string, value: string][]): void {
  const text = values.reduce((before, [name, value]) => withVariable(before, name, value), readText(file) ?? '');
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    appendFileSync(file, '', { mode: 0o600 });
    chmodSync(file, 0o600);
  } catch (error) {
    throw badConfig(`Cannot write ${file} (${messageOf(error)}).`);
  }
  if (values.length > 0) writeSettings(file, text);
}

/** The file is in a Git checkout that does not ignore it. */
export function couldBeCommitted(file: string): boolean {
  return spawnSync('git', ['check-ignore', '--quiet', file], { cwd: dirname(file) }).status === 1;
}
