import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { CountersignError, messageOf } from '../../../base/errors.ts';
import { realPath } from '../../binding.ts';

/** A settings file's text, which is empty if there is no such file. Bytes that could not be written back are an error. */
export function readSettings(file: string): string {
  try {
    return existsSync(file)
      ? new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(file))
      : '';
  } catch (error) {
    throw new CountersignError('bad-config', `Cannot read ${file} (${messageOf(error)}).`);
  }
}

/** Replaces the file in one step, since agents reload it as it changes. It keeps its mode, and a link stays a link. */
export function writeSettings(file: string, text: string): void {
  const target = realPath(file);
  const draft = `${target}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(target), { recursive: true });
    const { mode, nlink = 1 } = statSync(target, { throwIfNoEntry: false }) ?? {};
    // A new file would leave its other names with the old text.
    if (nlink > 1) {
      writeFileSync(target, text, { flush: true });
      return;
    }
    writeFileSync(draft, text, { mode, flush: true });
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, target);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw new CountersignError('bad-config', `Cannot write ${file} (${messageOf(error)}). It was left as it is.`);
  }
}
